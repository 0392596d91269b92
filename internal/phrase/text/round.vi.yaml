trouble:
  auth: Mật khẩu hoặc khoá bị từ chối
  rejected: "Webhook gửi đến “{{.About}}” bị từ chối"
  breaker: "“{{.About}}” lỗi liên tục"
  hold: "“{{.About}}” yêu cầu chờ"
  budget: "“{{.About}}” đã hết hạn mức hôm nay"
  pause: "“{{.About}}” đang tạm dừng"
  shop_pause: Cả cửa hàng đang tạm dừng
history:
  start: Motlan khởi động với cấu hình mới
  sighup: Cấu hình được nạp lại bằng SIGHUP
  reload: "{{.By}} nạp lại cấu hình"
  force_reload: "{{.By}} buộc nạp lại cấu hình"
  pause: "{{.By}} tạm dừng “{{.About}}”"
  resume: "{{.By}} cho “{{.About}}” chạy tiếp"
  pause_shop: "{{.By}} tạm dừng cả cửa hàng"
  resume_shop: "{{.By}} cho cả cửa hàng chạy tiếp"
  resume_all: "{{.By}} cho tất cả chạy tiếp"
  reverify: "{{.By}} kiểm tra lại các yêu cầu bị từ chối của “{{.About}}”. Đã nhận: {{.Count}}"
  discard: "{{.By}} xoá các yêu cầu bị từ chối của “{{.About}}”: {{.Count}}"
  search: "{{.By}} tìm theo số điện thoại hoặc email của khách. Tìm thấy: {{.Count}}"
  erase: "{{.By}} xoá dữ liệu của khách. Số đơn: {{.Count}}"
  add_user: "{{.By}} thêm người dùng {{.About}}"
  set_user: "{{.By}} đặt vai trò và cửa hàng cho {{.About}}"
  disable_user: "{{.By}} khoá {{.About}}"
  enable_user: "{{.By}} mở khoá {{.About}}"
  token_user: "{{.By}} tạo token API cho {{.About}}"
  link_user: "{{.By}} tạo đường dẫn đăng nhập cho {{.About}}"
page:
  round:
    shop: Cửa hàng
    wrong: Vấn đề
    today: Hôm nay
    waiting: Đang chờ
    person: Cần bạn
    heard: Nhận gần nhất
    more: "+{{.Count}} nữa"
    needs_person: Có đơn cần người xử lý
    removed: Không còn trong cấu hình
    healthy: "{{.Count}} cửa hàng đang ổn"
    healthy_today: "{{.Count}} đơn hôm nay"
  trouble:
    title: Cần xem trước
    rest: "Còn {{.Count}} mục"
    requests: "Đang giữ {{.Count}} yêu cầu"
    since: "Từ {{.Time}}"
    advice: Cần làm gì
    orders: Xem các đơn
    reverify: Kiểm tra lại
    open_shop: Mở cửa hàng
  shop:
    flows: Luồng
    url: URL nhận webhook
    secret: Thay SECRET bằng mã bí mật của nguồn.
    local: Địa chỉ này chỉ dùng được trên máy chạy Motlan. Hãy đặt server.public_url để hiện địa chỉ cho nền tảng bán hàng.
    refusal: "Lần từ chối gần nhất, {{.Time}}: {{.Reason}}"
    not_ours: Đây không phải yêu cầu của cửa hàng
    discard_risk: Các yêu cầu này sẽ bị xoá hẳn. Nếu trong đó có đơn thật, đơn ấy sẽ không được ghi.
    discard: Xoá hẳn
    discarded: "Đã xoá {{.Count}} yêu cầu bị từ chối."
    pause: Dừng cả cửa hàng
    pause_text: Đơn vẫn được nhận và sẽ chờ. Motlan không gửi gì cho cửa hàng này đến khi bạn cho chạy tiếp.
    pause_button: Dừng tất cả
    report: Báo cáo tháng
  history:
    title: Lịch sử
    kind: {all: Tất cả, reload: Cấu hình, pause: Tạm dừng, decision: Quyết định, search: Tìm kiếm, user: Người dùng}
    change: {added: thêm, removed: bỏ, changed: đổi, reordered: đổi thứ tự}
    config: "Cấu hình {{.ID}}"
    changes: "{{.Count}} mục thay đổi"
    partial: Danh sách này chưa có đủ mọi thay đổi.
    used: Cấu hình
    empty: {title: Chưa có gì, text: "Các lần nạp cấu hình, tạm dừng, quyết định và thay đổi người dùng được ghi ở đây, kèm người làm và giờ."}
  users:
    title: Người dùng
    add: Thêm người dùng
    role: Vai trò
    shops: Cửa hàng
    every_shop: Mọi cửa hàng, kể cả sau này
    admin_shops: Quản trị viên luôn có mọi cửa hàng.
    button: Thêm và tạo đường dẫn
    link: Đường dẫn mới
    link_for: "Đường dẫn cho {{.Name}}"
    link_text: Chỉ gửi cho đúng người này. Đường dẫn dùng để đặt mật khẩu, dùng được một lần trong 7 ngày, và sẽ không hiện lại.
    disable: Khoá
    enable: Mở khoá
    disabled: Đã khoá
    no_password: Chưa có mật khẩu
    many_shops: "{{.Count}} cửa hàng"
    done: {disable: "Đã khoá {{.Name}} và đăng xuất ở mọi nơi.", enable: "{{.Name}} lại đăng nhập được."}
doctor:
  chat_not_tried: "kênh này do cửa hàng đọc nên chưa gửi thử; hãy dùng --shop hoặc --chats"
