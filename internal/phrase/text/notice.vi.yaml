notice:
  dead:
    title: "Đơn {{.Order}} cần người xử lý: {{.Title}}"
    title_group: "Thêm {{.Count}} đơn cần người xử lý: {{.Title}}"
    mixed: "nhiều lỗi khác nhau, ví dụ: {{.Reason}}"
    facts: |
      {{if gt .Count 1}}Các đơn: {{.Order}}{{if .More}} và {{.More}} đơn khác{{end}}
      {{end}}{{if not .ShopName}}Cửa hàng: {{.Shop}}
      {{end}}Luồng: {{.Flow}}{{if .Step}}, bước {{.Step}}{{end}}
      {{if gt .Count 1}}Từ lúc{{else}}Lúc{{end}}: {{.Time}}
      Lỗi: {{.Reason}}
      Số lần đã thử: {{.Total}}{{if .Owner}}
      Người phụ trách: {{.Owner}}{{end}}
  class:
    business: dữ liệu bị từ chối
    auth: hệ thống nhận không cho Motlan đăng nhập
    exhausted: đã hết lượt thử hoặc chờ quá lâu mà chưa ghi được
    unknown: chưa rõ đã ghi được hay chưa
    bad_output: câu trả lời của AI không dùng được
    missed: webhook của đơn không về
    config: cấu hình không còn khớp
    restored: đơn được khôi phục từ bản sao lưu, có thể đã bị hủy sau đó
    overdue: đã quá hạn chờ
  advice:
    business: |
      Cần làm: sửa đơn ở nơi tạo đơn, rồi chạy: motlan replay {{.Run}} --note "đã sửa"
      Nếu muốn bỏ đơn này: motlan dismiss {{.Run}} --note "lý do"
    auth: |
      Cần làm: sửa thông tin đăng nhập của hệ thống nhận, chạy motlan reload, rồi chạy: motlan replay {{.Run}} --note "đã đổi khóa"
    exhausted: |
      Cần làm: bước này chưa ghi gì cả. Khi hệ thống nhận hoạt động lại, hãy chạy: motlan replay {{.Run}} --note "đã hoạt động lại"
    unknown: |
      Cần làm: tìm đơn này trong hệ thống nhận trước, đừng vội nhập lại.
      Nếu đã có: motlan confirm {{.Run}} --note "đã có"
      Nếu chưa có: motlan replay {{.Run}} --not-done --note "chưa có"
    bad_output: |
      Cần làm: đọc nội dung gốc theo đường dẫn, hoặc bằng lệnh: motlan show {{.Run}}
      Sau đó nhập kết quả đúng bằng motlan confirm --result, hoặc hỏi lại AI: motlan replay {{.Run}} --note "hỏi lại"
    missed: |
      Cần làm: để ghi đơn này ngay, hãy chạy: motlan replay {{.Run}} --note "đơn bị sót"
      Nếu đã nhập tay rồi: motlan dismiss {{.Run}} --note "đã nhập tay"
    config: |
      Cần làm: sửa motlan.yaml, chạy motlan reload, rồi chạy: motlan replay {{.Run}} --note "đã sửa cấu hình"
    restored: |
      Cần làm: xem đơn trên nền tảng bán hàng. Nếu đã bị hủy: motlan dismiss {{.Run}} --note "đã hủy"
      Sau đó cho các đơn còn lại chạy tiếp: motlan replay --shop {{.Shop}} --class restored --note "chưa hủy"
    overdue: |
      Cần làm: nếu đơn đang chờ duyệt, hãy mở liên kết để duyệt hoặc từ chối. Nếu không, đơn tự chạy tiếp khi điều nó chờ đến.
      Với bước chờ, muốn chờ tiếp: motlan replay {{.Run}} --note "chờ tiếp"
      Hoặc muốn bỏ đơn này: motlan dismiss {{.Run}} --note "lý do"
    group: |
      Lệnh trên dành cho đơn đầu tiên. Xem tất cả: motlan runs --shop {{.Shop}} --flow {{.FlowKey}} --state dead --class {{.Class}}
    creator: |
      Cần làm: bạn nhận thư này vì là người tạo đơn. Vui lòng sửa lại đơn, rồi báo {{or .Owner "quản lý cửa hàng"}} cho chạy lại.

  changed:
    title: "Đơn {{.Order}} bị sửa sau khi đã ghi"
    text: |
      Luồng: {{.Flow}}
      Lúc: {{.Time}}{{if .Detail}}
      {{.Detail}}{{end}}
      Cần làm: mở liên kết để so sánh, hoặc chạy: motlan show {{.Run}}
      Hãy sửa tay trong hệ thống nhận{{if .Detail}}, rồi chạy: motlan confirm {{.Run}} --revision {{.Revision}} --note "đã sửa"{{else}}.{{end}}
  cancelled:
    title: "Đơn {{.Order}} bị hủy sau khi đã ghi"
    text: |
      Luồng: {{.Flow}}
      Lúc: {{.Time}}{{if .Detail}}
      {{.Detail}}{{end}}
      Cần làm: mở liên kết để xem những gì đã ghi, hoặc chạy: motlan show {{.Run}}
      Hãy hủy tay trong hệ thống nhận{{if .Detail}}, rồi chạy: motlan confirm {{.Run}} --revision {{.Revision}} --note "đã hủy"{{else}}.{{end}}
  differs:
    line: "- {{if .Step}}Bước {{.Step}}{{else}}Đơn hàng{{end}}: {{.Reason}}"
    more: "- và {{.Count}} chỗ khác"
    edited: "bị sửa{{if .Detail}} ({{.Detail}}){{end}}"
    cancelled: đã bị hủy, nhưng chưa được hoàn tác
    gone: có dòng bị bỏ, nhưng chưa được hoàn tác
    returned: phần đã hoàn tác nay lại cần ghi
    wanted: trước đây không gửi, nay lại cần gửi
    reopened: không còn bị hủy nữa
  approval:
    title: "Đơn {{.Order}} cần được duyệt"
    text: |
      {{.Detail}}
      Luồng: {{.Flow}}, bước {{.Step}}{{if .Owner}}
      Người duyệt: {{.Owner}}{{end}}{{if .Time}}
      Hạn trả lời: {{.Time}}{{end}}
      Cần làm: mở liên kết để duyệt hoặc từ chối, hoặc chạy: motlan approve {{.Run}} --revision {{.Revision}} --note "lý do"
  ledger:
    title: Motlan vừa khởi động với sổ ghi mới, chưa có dữ liệu
    text: |
      Lúc: {{.Time}}
      Cần làm: không cần làm gì nếu đây là lần cài đặt mới.
      Nếu không phải, Motlan không còn biết đã ghi những đơn nào, nên đơn được gửi lại sẽ bị ghi hai lần. Hãy dừng Motlan rồi sửa server.data_dir hoặc nats.url, hoặc chuyển dữ liệu mới đi nơi khác rồi chạy: motlan restore FILE

  undelivered: "Không gửi được tin dưới đây đến {{.About}}{{if .Reason}} ({{.Reason}}){{end}}. Vui lòng chuyển giúp và kiểm tra lại kênh đó."
  resolved:
    title: "Đã hết cảnh báo: {{.Title}}"
    text: "Cảnh báo bắt đầu lúc {{.Time}} và kéo dài {{.Span}}."

  alert:
    silence:
      title: "Nguồn {{.About}} không gửi gì về"
      text: |
        Từ {{.Time}} đến giờ chưa nhận được gì, tính theo giờ mở cửa là đã quá {{.Span}}.
      fix: |
        Cần làm: nếu trên nền tảng vẫn có đơn mới, hãy kiểm tra webhook còn bật và còn trỏ đến /hooks/{{.Shop}}/{{.About}} không.
    ignored:
      title: "Luồng {{.Flow}} bỏ qua mọi sự kiện gửi về"
      text: |
        Nguồn {{.Detail}} vẫn gửi về từ {{.Time}}, tính theo giờ mở cửa là đã quá {{.Span}}, nhưng chưa sự kiện nào làm luồng chạy.
      fix: |
        Cần làm: `motlan events` cho biết vì sao từng sự kiện bị bỏ qua. Hãy sửa `on` hoặc `when` của luồng, nạp lại, rồi chạy bù bằng `motlan events rerun`. Nếu luồng vốn ít khi chạy, hãy thêm `rare: true`.
    dead_letters:
      title: Nhiều đơn đang chờ người xử lý
      text: |
        Đang có {{.Count}} đơn bị dừng. Các đơn này chỉ chạy tiếp khi có người quyết định.
      fix: |
        Cần làm: xem danh sách bằng motlan runs --shop {{.Shop}} --state dead, rồi cho chạy lại, xác nhận hoặc bỏ từng đơn.
    oldest:
      title: Có đơn chờ người xử lý đã quá lâu
      text: |
        Đơn cũ nhất bị dừng từ {{.Time}}, đến nay đã quá {{.Span}}.
      fix: |
        Cần làm: xem danh sách bằng motlan runs --shop {{.Shop}} --state dead, rồi cho chạy lại, xác nhận hoặc bỏ từng đơn.
    error_rate:
      title: Hôm nay tỷ lệ lượt chạy lỗi cao bất thường
      text: |
        {{.Count}} trên {{.Total}} lượt chạy ({{.Share}}) cần người xử lý.
      fix: |
        Cần làm: tìm nguyên nhân chung bằng motlan runs --shop {{.Shop}} --state dead
    breaker:
      title: "Hệ thống {{.To}} lỗi liên tục"
      text: |
        Motlan tạm ngừng gọi từ {{.Time}}, thỉnh thoảng mới thử lại một lần. Các đơn vẫn được giữ và sẽ tự chạy tiếp khi hệ thống hoạt động lại.
      fix: |
        Cần làm: kiểm tra {{.About}} còn chạy không và thông tin đăng nhập còn đúng không. Xem lỗi gần nhất: motlan runs {{if .Shop}}--shop {{.Shop}} {{end}}--state waiting
    budget:
      title: "Hệ thống {{.To}} đã hết hạn mức hôm nay"
      text: |
        Hôm nay đã gọi {{.Count}} lần. Các đơn còn lại sẽ chờ đến nửa đêm.
      fix: |
        Cần làm: nếu không chờ được, hãy tăng budget trong motlan.yaml rồi chạy motlan reload.
    credit:
      title: "Tài khoản của hệ thống {{.To}} đã hết tiền"
      text: |
        Tài khoản bị từ chối từ {{.Time}}. Các đơn sẽ chờ, lâu nhất bằng max_wait, và tự chạy tiếp khi hệ thống trả lời lại.
      fix: |
        Cần làm: nạp thêm tiền hoặc nâng hạn mức chi tiêu ở nhà cung cấp.
    signatures:
      title: "Nguồn {{.About}} nhận nhiều webhook sai chữ ký"
      text: |
        Trong một giờ qua đã từ chối {{.Count}} webhook. Nếu đó là đơn thật thì chưa đơn nào được xử lý.
      fix: |
        Cần làm: so lại secret của nguồn với secret trên nền tảng. Sửa xong thì chạy motlan reload, rồi nhận lại các webhook đó bằng motlan reverify {{.Shop}} {{.About}}
    backlog:
      title: "Đơn đang dồn lại ở {{.To}}"
      text: |
        Có {{.Count}} đơn đang chờ, đơn lâu nhất từ {{.Time}}, đến nay đã quá {{.Span}}.
      fix: |
        Cần làm: chạy motlan status để xem {{.About}} có đang bị tạm ngừng không, và kiểm tra writer còn chạy không.
    backlog_events:
      title: Webhook đã lưu nhưng chưa được xử lý
      text: |
        Webhook lâu nhất chờ từ {{.Time}}, đến nay đã quá {{.Span}}. Chưa mất dữ liệu nào.
      fix: |
        Cần làm: kiểm tra classifier còn chạy không và đọc log của nó.
    storage:
      title: Chỗ lưu trữ của Motlan sắp đầy
      text: |
        Đã dùng {{.Share}} dung lượng (giới hạn: {{.Detail}}). Đến 80% thì Motlan ngừng nhận webhook mới.
      fix: |
        Cần làm: nâng giới hạn đó, hoặc giảm retention trong motlan.yaml rồi chạy motlan reload.
    storage_full:
      title: Chỗ lưu trữ của Motlan đã đầy, webhook mới bị từ chối
      text: |
        Đã dùng {{.Share}} dung lượng (giới hạn: {{.Detail}}). Đơn đã nhận vẫn chạy tiếp, còn webhook mới bị trả mã 503.
      fix: |
        Cần làm: nâng giới hạn đó ngay, hoặc giảm retention trong motlan.yaml rồi chạy motlan reload.
    bus:
      title: Motlan mất kết nối với NATS
      text: |
        Từ {{.Time}} Motlan không nhận được webhook và không ghi được gì. Những đơn đã nhận trước đó vẫn an toàn.
      fix: |
        Cần làm: kiểm tra máy chủ NATS, ổ đĩa và mạng. Khi kết nối lại được, Motlan sẽ tự chạy tiếp.
    poll:
      title: "Không đọc được nguồn {{.About}}"
      text: |
        Lỗi: {{.Detail}}
      fix: |
        Cần làm: khắc phục nguyên nhân rồi chạy: motlan poll {{.Shop}} {{.About}}
        Motlan cũng sẽ tự thử lại.
    reconcile:
      title: "Đối soát luồng {{.Flow}} chưa khớp"
      text: |
        {{.Detail}}
      fix: |
        Cần làm: nếu không bật backfill, đơn bị sót nằm ở motlan runs --shop {{.Shop}} --class missed. Các đơn còn lại cần sửa tay trong hệ thống nhận.
        Nếu chưa đọc được hết dữ liệu, hãy nhờ bên kỹ thuật khắc phục rồi chạy: motlan reconcile {{.Shop}} {{.About}}
    watchdog:
      title: "Một việc định kỳ của Motlan lỗi liên tục: {{.About}}"
      text: |
        Từ {{.Time}} lần nào chạy cũng lỗi: {{.Detail}}
      fix: |
        Cần làm: đọc log của watchdog, kiểm tra NATS và ổ đĩa. Motlan vẫn tự thử lại.

  escalation:
    title: "{{if eq .Count 1}}Đơn {{.Order}}{{else}}{{.Count}} đơn lỗi{{end}} chưa có ai nhận xử lý"
    text: |
      Đã báo cho cửa hàng, tính theo giờ mở cửa là đã quá {{.Span}}.
      Cần làm: nhắc {{or .Owner "cửa hàng"}}, hoặc tự nhận xử lý: motlan assign {{.Run}}

  reconciled:
    missing: "Có trên nền tảng nhưng không gửi về: {{.Order}}{{if .More}} và {{.More}} đơn khác{{end}}."
    absent: "Đã ghi nhưng không thấy trong hệ thống nhận: {{.Order}}{{if .More}} và {{.More}} đơn khác{{end}}."
    duplicated: "Bị trùng trong hệ thống nhận: {{.Order}}{{if .More}} và {{.More}} đơn khác{{end}}."
    incomplete: "Chưa đọc được hết dữ liệu: {{.Reason}}."
    line: "Đối soát luồng {{.Flow}}: đã kiểm tra {{.Count}} đơn. {{or .Detail \"Tất cả đều khớp.\"}}"
    never: "Đối soát luồng {{.Flow}}: chưa chạy lần nào trong một ngày qua."

  digest:
    title: "Tổng kết ngày {{.Time}}"
    title_all: "Tổng kết mọi cửa hàng ngày {{.Time}}"
    runs: "Số đơn: {{.Total}}, trong đó {{.Count}} đơn cần người xử lý ({{.Share}})"
    wait: "Chờ lâu nhất: {{.Span}}"
    awaiting: "Đang chờ người xử lý: {{.Count}} đơn{{if .Count}}, đơn cũ nhất từ {{.Time}}{{end}}"
    needs: "Trong đó: {{.Count}} đơn chờ duyệt, {{.More}} đơn thay đổi sau khi đã ghi"
    sleeping: "Đang chờ đến giờ hoặc chờ sự kiện theo luồng: {{.Count}} đơn"
    cost: "Chi phí: {{.Money}} ({{.Count}} lần gọi)"
    ai: "AI trả lời sai mẫu trong 7 ngày qua: {{.Count}} trên {{.Total}} đơn ({{.Share}})"
    alerts: "Cảnh báo chưa hết: {{.Count}}"
    shop: "- {{.About}}: {{.Total}} đơn, {{.Count}} đơn chờ người xử lý, {{.More}} cảnh báo"
    other_shops: "- và {{.Count}} cửa hàng khác, xem bằng motlan status"
