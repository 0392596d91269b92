# What a shop's staff are told. These texts point to the link or to a button, and never to a command.
notice:
  plain:
    dead: |
      {{if gt .Count 1}}Các đơn: {{.Order}}{{if .More}} và {{.More}} đơn khác{{end}}
      {{end}}Luồng: {{.Flow}}{{if .Reason}}
      {{.Reason}}{{end}}{{if .Owner}}
      Người phụ trách: {{.Owner}}{{end}}
    said: "{{or .To \"Nơi nhận\"}} báo: “{{.Reason}}”"
    silent: "{{or .To \"Nơi nhận\"}} từ chối, nhưng không nói rõ lý do."
    advice:
      business: "Cần làm: mở liên kết để sửa đơn hoặc bỏ đơn."
      auth: "Cần làm: nhờ bên kỹ thuật cập nhật khóa kết nối, rồi mở liên kết để chạy lại."
      exhausted: "Cần làm: bước này chưa ghi gì cả. Khi {{or .To \"nơi nhận\"}} hoạt động lại, hãy mở liên kết để chạy lại."
      unknown: "Cần làm: tìm đơn này trong {{or .To \"nơi nhận\"}} trước, đừng vội nhập lại. Sau đó mở liên kết để trả lời đã có hay chưa."
      bad_output: "Cần làm: mở liên kết để hỏi lại AI hoặc tự nhập kết quả đúng."
      missed: "Cần làm: mở liên kết để ghi đơn ngay, hoặc bỏ đơn nếu đã nhập tay."
      config: "Cần làm: nhờ bên kỹ thuật sửa cấu hình, rồi mở liên kết để chạy lại."
      restored: "Cần làm: xem đơn trên nền tảng bán hàng, rồi mở liên kết để bỏ đơn nếu đã hủy, hoặc cho chạy tiếp."
      overdue: "Cần làm: mở liên kết để trả lời, chờ tiếp hoặc bỏ đơn."
    changed: |
      Luồng: {{.Flow}}{{if .Detail}}
      {{.Detail}}{{end}}
      Cần làm: mở liên kết để so sánh, rồi sửa tay ở nơi nhận.
    cancelled: |
      Luồng: {{.Flow}}{{if .Detail}}
      {{.Detail}}{{end}}
      Cần làm: mở liên kết để xem những gì đã ghi, rồi hủy tay ở nơi nhận.
    approval: |
      {{.Detail}}{{if .Owner}}
      Người duyệt: {{.Owner}}{{end}}{{if .Time}}
      Hạn trả lời: {{.Time}}{{end}}
      Cần làm: mở liên kết để duyệt hoặc từ chối.
    alert:
      silence: "Cần làm: nếu trên nền tảng vẫn có đơn mới, hãy kiểm tra webhook còn bật không. Địa chỉ webhook có ở trang của cửa hàng."
      ignored: "Cần làm: mục “Sự kiện” cho biết vì sao từng sự kiện bị bỏ qua. Hãy nhờ bên kỹ thuật sửa luồng."
      dead_letters: "Cần làm: mở mục “Cần xử lý” và xử lý từng nhóm."
      oldest: "Cần làm: mở mục “Cần xử lý”. Đơn cũ nhất nằm trên cùng."
      error_rate: "Cần làm: mở mục “Cần xử lý” để xem các đơn theo từng nguyên nhân."
      breaker: "Cần làm: kiểm tra {{.To}} còn chạy không. Lỗi gần nhất có ở mục “Đơn hàng”, thẻ “Đang chờ”."
      budget: "Cần làm: nếu không chờ được, hãy nhờ bên kỹ thuật tăng hạn mức."
      signatures: "Cần làm: nhờ bên kỹ thuật sửa secret của nguồn, rồi nhận lại các webhook đó ở mục “Sự kiện”, thẻ “Bị từ chối”."
      too_large: "Cần làm: nhờ bên kỹ thuật tăng giới hạn kích thước, rồi cho gửi lại các đơn đó."
      wrong_url: "Cần làm: sửa địa chỉ webhook trên nền tảng, rồi cho gửi lại các đơn đó. Địa chỉ đúng có ở trang của cửa hàng."
      backlog: "Cần làm: xem ở trang của cửa hàng {{.To}} có đang bị tạm ngừng không. Nếu không, hãy báo bên kỹ thuật."
      paused: "Cần làm: khi muốn các đơn chạy tiếp, hãy bấm “Chạy tiếp” cạnh {{.To}}."
      poll: "Cần làm: khắc phục nguyên nhân. Motlan sẽ tự thử lại."
      reconcile: "Cần làm: đơn bị sót nằm ở mục “Cần xử lý”. Các đơn còn lại cần sửa tay ở nơi nhận, rồi kiểm tra lại ở mục “Đối soát”."
