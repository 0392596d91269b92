export:
  too_many: "mỗi lần tải về được tối đa {{.Limit}} dòng, mà danh sách này dài hơn; hãy chọn một cửa hàng hoặc ít ngày hơn"
report:
  bad_month: "hãy ghi tháng theo dạng 2027-03, và không chọn tháng chưa đến"
page:
  export:
    xlsx: Tải về cho Excel
  column:
    arrived: Nhận lúc
    finished: Xong lúc
    state: Trạng thái
    total: Tổng tiền
    currency: Tiền tệ
    slips: Số phiếu
  report:
    nav: Báo cáo tháng
    choose: Hãy chọn một cửa hàng.
    month_layout: 01/2006
    title: "Báo cáo tháng {{.Month}}"
    as_of: "tính đến {{.Time}}"
    previous: Tháng trước
    next: Tháng sau
    unknown: Không rõ
    stale: Motlan đang cập nhật nên các số này có thể còn thiếu. Hãy tải lại trang trước khi dùng.
    trimmed: Một số đơn của tháng này đã hết hạn lưu, nên không còn biết các số liệu về đơn.
    uncounted: Trong tháng này Motlan chưa đếm bản trùng, sự cố và chi phí.
    counted_since: "Bản trùng, sự cố và chi phí được đếm từ {{.Time}}."
    orders: Số đơn
    rest: "{{.Waiting}} đang chạy, {{.InInbox}} chờ xử lý, {{.Closed}} đã đóng"
    written: Đã ghi
    share: "{{.Share}} số đơn"
    copies: Bản trùng đã chặn
    copies_are: gửi lại, nhưng không bị ghi lại
    needed: Cần người xử lý
    resolved: "đã xử lý {{.Count}}"
    resolve: Thời gian xử lý
    median: "trung vị; lâu nhất {{.Span}}"
    outages: Sự cố
    in_all: "tổng cộng {{.Span}}"
    ongoing: chưa hết
    no_outages: Không nơi nhận nào bị gián đoạn.
    by_day: Số đơn theo ngày
    by_flow: Theo luồng
    causes: Vì sao đơn bị dừng
    other_causes: "Và {{.Count}} nguyên nhân ít gặp hơn."
    no_causes: Không đơn nào cần người xử lý.
    cost: Chi phí
    calls: "{{.Count}} lần gọi"
    no_cost: Không ghi nhận chi phí nào.
    own_only: Không tính các kênh dùng chung giữa các cửa hàng.
    export: Tải các đơn về cho Excel
    list: Xem các đơn
