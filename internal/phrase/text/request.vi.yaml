request:
  one_body: "`body` gửi JSON, `form` gửi biểu mẫu, `raw` gửi văn bản; chỉ giữ một khóa"
  fields_list: "`{{.Key}}` phải là các cặp tên và giá trị, nhưng đang là một danh sách"
  fields_list_hint: "hãy viết {{.Key}}: {order: .id}"
  not_fields: "kết quả phải là một đối tượng, ví dụ {order: .id}"
  bracket_in_name: >-
    một đối tượng dưới tên kết thúc bằng [] có trường mà tên bị trống hoặc chứa [ hay ], biểu mẫu không gửi được tên
    đó; hãy chọn các trường cần gửi, ví dụ '[.line_items[] | {sku, quantity}]'
  null_in_query: >-
    `{{.Name}}` là null; hãy sửa lại, hoặc thêm `// empty` vào cuối để bỏ tham số này, hoặc `// ""` để gửi giá trị trống
  null_hole: "là null; hãy sửa lại, hoặc đặt giá trị mặc định bằng //"
  empty_segment: "bị trống, nên đường dẫn sẽ trỏ sang chỗ khác"
  list_hole: >-
    là một danh sách, URL không chứa được; để lặp lại một tham số hãy viết query: {sku: '[.line_items[].sku]'}, hoặc
    thêm `| join(",")` hay `| tojson` vào cuối
  list_in_path: "chỗ điền {{.Hole}} cho ra một danh sách, URL không chứa được"
  list_hint: >-
    để lặp lại một tham số hãy viết query: {sku: '[.line_items[].sku]'}, hoặc thêm `| join(",")` hay `| tojson` vào cuối
  uri: "chỗ điền {{.Hole}} dùng @uri, nên giá trị sẽ bị mã hóa URL hai lần"
  uri_hint: "hãy bỏ @uri: Motlan tự mã hóa từng chỗ điền trong `path`"
  uri_in_query: "`query` dùng @uri, nên giá trị sẽ bị mã hóa URL hai lần; hãy bỏ @uri, vì Motlan tự mã hóa từng giá trị"
  lookup_target: "`lookup` cần có `path` hoặc `query`"
  lookup_target_hint: "hãy viết lookup: {path: /slips, query: {order: .id}, found: .slips}"
  empty_lookup_hole: >-
    là null hoặc bị trống, nên bước tra cứu có thể tìm ra phiếu của đơn khác; hãy sửa bản ghi, hoặc tra theo giá trị mà
    bản ghi nào cũng có, ví dụ \($key)
  empty_lookup_value: >-
    `{{.Expression}}` là null hoặc bị trống, nên bước tra cứu có thể tìm ra phiếu của đơn khác; hãy sửa bản ghi, hoặc
    tra theo giá trị mà bản ghi nào cũng có, ví dụ $key
  text_body: >-
    `body` được gửi dưới dạng JSON, văn bản nằm trong dấu nháy, nhưng Content-Type không phải JSON; với XML hoặc văn
    bản hãy thay bằng raw: '<order>\(.id)</order>', với biểu mẫu thì dùng form: {order: .id}
  raw_get: "lệnh GET không có `raw`"
  raw_get_hint: "hãy đưa các giá trị vào `query`, hoặc viết `method: POST`"
  raw_untyped: "`raw` này trông như XML hoặc JSON, nhưng thiếu Content-Type nên được gửi như văn bản thường, không thoát ký tự nào"
  raw_untyped_hint: "hãy thêm headers: {Content-Type: application/xml}, còn JSON thì dùng `body`"
  raw_json: "`raw` không được có chỗ điền khi Content-Type là JSON; hãy thay bằng body: {order: .id}"
  raw_form: "`raw` không được có chỗ điền khi Content-Type là biểu mẫu; hãy thay bằng form: {order: .id}"
  raw_type: >-
    `raw` có chỗ điền, mà Motlan không biết cách thoát ký tự cho Content-Type này; hãy viết
    headers: {Content-Type: application/xml}, hoặc text/plain, text/csv, text/html
  raw_charset: "`raw` được gửi bằng UTF-8, nhưng lại khai báo bảng mã khác; hãy khai báo utf-8"
