refusal:
  not_an_approver: "chỉ {{.Names}} mới được duyệt đơn này; hãy nhờ họ, hoặc dùng token của họ"
  moved: "đơn đã thay đổi từ lúc bạn xem; hãy xem lại"
  moved_and_decided: "đơn đã thay đổi từ lúc bạn xem, và người quyết định gần nhất là {{.By}}; hãy xem lại"
  edited_since: "đơn đã bị sửa từ lúc dừng; hãy xem lại, rồi quyết định riêng đơn này kèm revision {{.Revision}} (--revision {{.Revision}})"
  correction_takes_no_result: "lần sửa hay lần hoàn tác không lưu kết quả; hãy xác nhận mà không kèm kết quả"
  change_takes_no_result: "đơn đã thay đổi không nhận kết quả; hãy xác nhận mà không kèm kết quả"
  bulk_one_by_one: "đơn chờ duyệt và đơn đã thay đổi phải được quyết định từng đơn một"
difference:
  what:
    edited: "Đơn được sửa sau khi đã ghi vào “{{.To}}”. Hãy sửa ở đó cho khớp."
    cancelled: "Đơn bị hủy sau khi đã ghi vào “{{.To}}”. Hãy hủy hoặc xóa ở đó."
    rejected: "Đơn bị từ chối sau khi đã ghi vào “{{.To}}”. Hãy hủy hoặc xóa ở đó."
    gone: "Đơn đã bỏ phần này, nhưng “{{.To}}” vẫn còn ghi. Hãy xóa phần đó đi."
    returned: "Đơn có lại phần đã xóa khỏi “{{.To}}”. Hãy nhập lại vào đó."
    wanted: "Đơn giờ cần thêm phần chưa gửi sang “{{.To}}”. Nếu đúng là cần, hãy nhập vào đó."
  run:
    cancelled: "Đơn bị hủy, và có thể đã được ghi trước đó. Hãy tìm đơn ở các nơi nhận và hủy ở đó."
    edited: "Đơn bị sửa sau khi dữ liệu người mua đã được xoá. Hãy kiểm tra để các nơi nhận có đúng đơn như hiện giờ."
    reopened: "Đơn đã hủy rồi được mở lại. Hãy kiểm tra để các nơi nhận có đúng đơn như hiện giờ."
  why:
    no_correction: "Motlan chưa được cài đặt để tự làm việc này."
    declined: "Motlan được cài đặt để không tự làm ở giai đoạn này, ví dụ khi hàng đã giao."
    unknown: "Motlan không chắc nơi nhận đang ghi gì, nên không tự sửa."
    repeat: "Bản này từng gửi về rồi, nên có thể là tin cũ bị gửi lại. Hãy kiểm tra đơn trước."
    dismissed: "Đơn đã bị bỏ, nên Motlan không gửi gì thêm."
    undone: "Motlan không bao giờ tự làm lại việc đã hủy."
    either_or: "Bản trước của đơn đã chạy một bước khác, và có thể chỉ được chạy một trong hai bước."
    preset: "Thay đổi đến từ loại sự kiện mà luồng không khai báo, nên Motlan không tự chạy bước mới."
