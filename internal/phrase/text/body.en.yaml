body:
  unknown_charset: "it declares the charset {{.Charset}}, which Motlan does not know, and it is not UTF-8; have the other system send UTF-8"
  json_charset: "it declares the charset {{.Charset}} and is not UTF-8, which JSON must be; have the other system send UTF-8"
