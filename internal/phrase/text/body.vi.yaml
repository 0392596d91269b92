body:
  unknown_charset: "nội dung khai báo bảng mã {{.Charset}} mà Motlan không biết, và không phải UTF-8; hãy cho hệ thống bên kia gửi UTF-8"
  json_charset: "nội dung khai báo bảng mã {{.Charset}} và không phải UTF-8, trong khi JSON phải là UTF-8; hãy cho hệ thống bên kia gửi UTF-8"
