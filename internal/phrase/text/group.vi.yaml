bulk:
  all_shops: "xử lý cho mọi cửa hàng cần `class` và một `cause` của hộp cần xử lý, và không nhận `shop`"
  confirm_needs_class: "hãy cho biết cần xác nhận `class` nào"
  only_replay_replaces: "chỉ lệnh chạy lại mới nhận `replace`"
  other_cause: "đơn này bị dừng vì lý do khác"
  same_value: "giá trị mới giống giá trị cũ"
  masked: "không thể thay hàng loạt một giá trị đang được che; hãy sửa từng đơn"
  not_at_fault: "trường bị lỗi không chứa đúng giá trị đó"
  several_fields: "nhiều trường bị lỗi cùng chứa giá trị đó; hãy chọn một trong {{.Fields}}"
page:
  group:
    mixed: Các lý do khác
    open: "Xem cả {{.Count}} đơn"
    correct: "Sửa cả {{.Count}} đơn…"
    everywhere: "{{.Count}} đơn như vậy ở {{.Shops}} cửa hàng:"
    correct_everywhere: Sửa ở mọi cửa hàng…
    replay_everywhere: Chạy lại ở mọi cửa hàng…
    dismiss_everywhere: Bỏ ở mọi cửa hàng…
    unlisted: "Còn {{.Count}} đơn ở các nhóm mới hơn. Hãy chọn một cửa hàng để xem."
    gone: {title: Không còn đơn nào ở đây, text: Các đơn này đã được xử lý.}
  bulk:
    correct:
      title: "Sửa {{.Count}} đơn"
      text: Chỉ thay khi trường này có đúng nguyên giá trị cũ. Bạn được xem trước các đơn sẽ sửa, rồi mới gửi.
      field: Trường
      from: Giá trị cũ
      to: Đổi thành
      preview: Xem trước
      problem: "Không đơn nào được sửa: {{.Reason}}."
      previewed: Mỗi đơn đã chọn được sửa như trên, rồi chạy tiếp từ chỗ bị dừng.
      unfit: "{{.Count}} đơn khác không có giá trị đó nên được để nguyên."
      button: Sửa và chạy lại
  done:
    bulk_correct: "Đã sửa và cho chạy lại {{.Count}} đơn."
  result:
    title: Kết quả
    done: Đã xong
    waiting: Đang chờ
    stopped: Lại bị dừng
    closed: "{{.Count}} đơn đã đóng, không cần ghi thêm."
    go_on: Các đơn đang chờ sẽ tự chạy tiếp. Bạn không cần ở lại trang này.
    again: Đếm lại
    back: Về mục Cần xử lý
    only: Chỉ các đơn của một lần xử lý hàng loạt.
    all: Xem tất cả
