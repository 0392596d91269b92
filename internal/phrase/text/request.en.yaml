request:
  one_body: "`body` sends JSON, `form` sends form fields and `raw` sends text; keep one"
  fields_list: "`{{.Key}}` must be a mapping, but is a list"
  fields_list_hint: "write {{.Key}}: {order: .id}"
  not_fields: "it must give an object, such as {order: .id}"
  bracket_in_name: >-
    an object under a name that ends in [] has a field whose name is empty or holds [ or ], which a form cannot
    spell; choose the fields, as in '[.line_items[] | {sku, quantity}]'
  null_in_query: >-
    `{{.Name}}` is null; correct it, or end it with `// empty` to leave the parameter out, or with `// ""` to send it empty
  null_hole: "is null; correct it, or give it a default with //"
  empty_segment: "is empty, which would name another path"
  list_hole: >-
    is a list, which a URL cannot hold; to repeat a parameter write query: {sku: '[.line_items[].sku]'}, or end the
    hole with `| join(",")` or `| tojson`
  list_in_path: "the hole {{.Hole}} gives a list, which a URL cannot hold"
  list_hint: >-
    to repeat a parameter write query: {sku: '[.line_items[].sku]'}, or end the hole with `| join(",")` or `| tojson`
  uri: "the hole {{.Hole}} uses @uri, so its value would be percent-encoded twice"
  uri_hint: "remove @uri: Motlan encodes each hole of a `path` itself"
  uri_in_query: "`query` uses @uri, so a value would be percent-encoded twice; remove @uri, since Motlan encodes each value itself"
  lookup_target: "`lookup` needs `path` or `query`"
  lookup_target_hint: "write lookup: {path: /slips, query: {order: .id}, found: .slips}"
  empty_lookup_hole: >-
    is null or empty, so the lookup could find another order's write; correct the record, or ask by a value that
    every record has, such as \($key)
  empty_lookup_value: >-
    `{{.Expression}}` is null or empty, so the lookup could find another order's write; correct the record, or ask by
    a value that every record has, such as $key
  text_body: >-
    `body` is sent as JSON, with text in quotes, but the Content-Type is not JSON; for XML or text write
    raw: '<order>\(.id)</order>' in its place, and for a form, form: {order: .id}
  raw_get: "a GET has no `raw`"
  raw_get_hint: "put the values in `query`, or write `method: POST`"
  raw_untyped: "this `raw` looks like XML or JSON, but with no Content-Type it is plain text, in which nothing is escaped"
  raw_untyped_hint: "add headers: {Content-Type: application/xml}, or for JSON use `body`"
  raw_json: "`raw` cannot have holes under a Content-Type of JSON; write body: {order: .id} in its place"
  raw_form: "`raw` cannot have holes under the Content-Type of a form; write form: {order: .id} in its place"
  raw_type: >-
    `raw` has holes, and Motlan cannot escape them for this Content-Type; write headers: {Content-Type: application/xml},
    or text/plain, text/csv or text/html
  raw_charset: "`raw` is sent in UTF-8, but another charset is declared for it; declare utf-8"
