search:
  bad_day: "`{{.Field}}` không phải là một ngày; hãy viết theo dạng 2027-03-01"
  backward: ngày cuối đứng trước ngày đầu; hãy đổi chỗ hai ngày
page:
  order:
    buyer: Người mua
    slip: Số phiếu
    placed: "Đặt lúc {{.Time}}"
    arrived: "Về lúc {{.Time}}"
    other_lines: "Còn {{.Count}} mặt hàng"
    related: Đơn này ở các luồng khác
    all_fields: Toàn bộ dữ liệu của đơn
    edited: Đây là đơn sau khi được sửa tay.
  exchange:
    sent: Đã gửi
    reply: Nhận về
    no_body: Yêu cầu không có nội dung.
    no_reply: Không có nội dung.
    cut: "Chỉ lưu phần đầu của {{.Size}}."
  edit:
    before: Trước
    after: Sau
    more: Một số chỗ sửa quá lớn nên không được lưu.
  doubt:
    sent: Nội dung đã gửi
    title: "Gửi lại đơn {{.Order}}?"
    risk:
      write: "Nếu thật ra phiếu đã có, “{{.To}}” sẽ có hai phiếu, và Motlan không rút lại được."
      amend: "Nếu thật ra phiếu đã được sửa, “{{.To}}” có thể sửa hai lần, và Motlan không rút lại được."
      undo: "Nếu thật ra phiếu đã được hủy, “{{.To}}” có thể hủy hai lần, và Motlan không rút lại được."
    look: "Chỉ gửi lại khi bạn vừa kiểm tra trong “{{.To}}”."
    back: Quay lại, không gửi
    send: Tôi đã kiểm tra. Gửi lại
  held:
    new: "Đơn đang chờ đến lượt gửi sang “{{.To}}”"
    running: "Đơn đang được gửi sang “{{.To}}”"
    waiting: "Đơn chưa gửi được sang “{{.To}}”"
    pause: "Đơn đang chờ vì “{{.To}}” đang tạm dừng"
    hold: "Đơn đang chờ vì “{{.To}}” bảo Motlan chờ"
    breaker: "Đơn đang chờ vì “{{.To}}” lỗi liên tục"
    budget: "Đơn đang chờ vì “{{.To}}” đã hết hạn mức hôm nay"
    until: "Motlan sẽ tự thử lại lúc {{.Time}}."
    until_resumed: Đơn sẽ được gửi khi có người cho chạy tiếp.
    gives_up: "Nếu đến {{.Time}} vẫn chưa gửi được, đơn sẽ vào mục Cần xử lý."
    refresh: Tải lại
  search:
    box: Số đơn, phiếu, mã hàng, SĐT, email
    box_viewer: Số đơn, số phiếu hoặc mã hàng
    filters: Lọc theo ngày và luồng
    from: Từ ngày
    to: Đến ngày
    apply: Lọc
    recorded: Bạn vừa tìm theo số điện thoại hoặc email của người mua, và tên bạn đã được ghi lại.
    refused: Bạn chỉ có quyền xem, nên không tìm được theo số điện thoại hay email. Hãy tìm theo số đơn.
    expired: Lần tìm theo số điện thoại hoặc email đó thuộc một phiên đăng nhập khác. Hãy nhập lại.
    no_buyer:
      title: Không có đơn nào của người mua này
      text: Chỉ tìm được theo người mua khi sự kiện của đơn còn được lưu, mặc định là 30 ngày. Hãy thử tìm theo số đơn.
  correct:
    suspects: Kiểm tra chỗ này trước
    read: Các ô mà luồng dùng đến
    read_too: Các ô khác mà luồng dùng đến
    rest: "{{.Count}} ô còn lại"
  done:
    correct_written: "Đã sửa và ghi xong đơn {{.Order}}."
