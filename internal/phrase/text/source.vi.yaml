source:
  shared_secret: "nguồn {{.Source}} dùng chung khóa bí mật với {{.Other}} mà không có `store`, nên sẽ nhận cả webhook của cửa hàng kia"
  shared_secret_hint: "hãy thêm `store: ID` cho từng nguồn, với mã hoặc tên miền mà nền tảng gửi trong {{.Place}}; hoặc cho mỗi nguồn một khóa bí mật riêng"
  woo_secret: "WooCommerce tự đổi các ký tự & < > ' \" trong khóa bí mật, nên chữ ký có thể không khớp với khóa này"
  woo_secret_hint: "hãy chọn khóa bí mật chỉ gồm chữ và số, ở đây và trong WooCommerce"
  woo_resend: "WooCommerce không bao giờ gửi lại webhook, mà luồng {{.Flow}} không có `reconcile`, nên đơn đến lúc hệ thống ngừng sẽ bị mất"
  woo_resend_hint: "hãy thêm `reconcile: {}` vào luồng, và `api: {url: ..., key: ..., secret: ...}` vào nguồn"
