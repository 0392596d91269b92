body:
  unknown_charset: "nội dung khai báo bảng mã {{.Charset}} mà Motlan không biết, và không phải UTF-8; hãy cho hệ thống bên kia gửi UTF-8"
  json_charset: "nội dung khai báo bảng mã {{.Charset}} và không phải UTF-8, trong khi JSON phải là UTF-8; hãy cho hệ thống bên kia gửi UTF-8"
  unreadable: "không đọc được nội dung: {{.Cause}}"
  too_many_fields: "biểu mẫu có hơn {{.Limit}} trường; hãy gửi ít hơn, hoặc gửi JSON"
  bad_multipart: "biểu mẫu multipart bị cắt cụt, có phần không có tên, hoặc không dùng đúng boundary ghi trong Content-Type"
  other_store: >-
    chữ ký đúng, nhưng {{.Place}} không phải là `store` của nguồn này, {{.Store}}; hãy cho mỗi cửa hàng dùng URL của
    nguồn riêng, hoặc sửa `store`
  woo_error: >-
    WooCommerce gửi lỗi {{.Code}} thay cho bản ghi, và sẽ không gửi lại bản ghi đó. Thường là do người tạo webhook đã bị
    xóa hoặc không có quyền xem đơn: hãy tạo lại webhook bằng tài khoản quản trị, chạy `motlan reconcile` để tìm các đơn,
    rồi bỏ qua mục này
  garbled_key: >-
    bản Motlan trước đã bỏ qua bảng mã của biểu mẫu này, và có một lượt chạy mang khóa bị lỗi chữ, {{.Run}}, có thể là của
    bản ghi này hoặc của bản ghi khác. Hãy xem ở hệ thống đích: nếu bản ghi này đã có thì bỏ qua lượt chạy này, nếu chưa thì chạy lại
