restore:
  may_be_cancelled: "đơn được khôi phục từ bản sao lưu và có thể đã bị hủy sau đó: {{.Cause}}. Nếu đã hủy thì bỏ đơn, nếu chưa thì chạy lại"
  no_list: "luồng không có danh sách đơn để đối chiếu"
  not_listed: "danh sách của nền tảng không có đơn này"
  list_failed: "không đọc được danh sách của nền tảng ({{.Cause}})"
  not_checked: "sau một giờ vẫn chưa có watchdog nào đối chiếu đơn với danh sách của nền tảng"
  no_longer_wanted: "theo danh sách hiện tại của nền tảng, đơn không còn thỏa `when` của luồng"
  shown_cancelled: "nền tảng ghi đơn đã hủy, mà luồng không có `cancel_when` nào khớp với đơn"
unseen:
  in_gap: "đơn được tạo trong khoảng từ lúc sao lưu đến lúc khôi phục, nên hệ thống cũ có thể đã ghi rồi"
  before_restore: "dữ liệu được khôi phục từ bản sao lưu, và đơn này có thể đã được ghi trong khoảng từ lúc sao lưu đến lúc khôi phục; kiểm tra xong khoảng đó thì chạy `motlan resume --all --gap-checked` để đơn mới không bị hỏi nữa"
  trimmed: "lượt chạy trước của đơn này có thể đã ghi rồi bị xóa vì quá hạn lưu; tăng `retention.runs` để giữ lượt chạy lâu hơn"
  at_target: "nơi nhận đã có đơn này trước khi Motlan ghi"
