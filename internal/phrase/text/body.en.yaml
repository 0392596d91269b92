body:
  unknown_charset: "it declares the charset {{.Charset}}, which Motlan does not know, and it is not UTF-8; have the other system send UTF-8"
  json_charset: "it declares the charset {{.Charset}} and is not UTF-8, which JSON must be; have the other system send UTF-8"
  unreadable: "the body cannot be read: {{.Cause}}"
  too_many_fields: "the form has more than {{.Limit}} fields; send fewer, or send JSON"
  bad_multipart: "its multipart form is cut short, has a part with no name, or does not use the boundary that its Content-Type names"
  other_store: >-
    the signature is right, but {{.Place}} does not name this source's `store`, {{.Store}}; give each store its own
    source's URL, or correct `store`
  woo_error: >-
    WooCommerce sent its error {{.Code}} in place of the record, and will not send the record again. Usually the user who
    made the webhook is gone or may not read orders: make the webhook again as an administrator, then run
    `motlan reconcile` to find the orders, and dismiss this
  garbled_key: >-
    an earlier Motlan ignored this form's charset, and has a run under the garbled key, {{.Run}}, which may be this
    record's or another's. Look in the destination: if this record is there, dismiss this run, and if not, replay it
