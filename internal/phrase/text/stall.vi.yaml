stall:
  write_failed: "kho dữ liệu không ghi được xuống ổ đĩa: {{.Cause}}"
  store_disabled: kho dữ liệu không ghi được xuống ổ đĩa nên đã tự dừng
  descriptors: không mở thêm được tệp hay kết nối nào; hãy tìm xem cái gì đang giữ chúng, hoặc nâng giới hạn (LimitNOFILE)
  disk: "ổ đĩa còn trống dưới {{.Needed}}; hãy dọn bớt chỗ"
  loop: "vòng xử lý {{.Name}} đã dừng; nếu kéo dài, hãy khởi động lại Motlan"
  consumer: "hàng đợi {{.Name}} có việc nhưng không giao việc nào; Motlan đang khởi động lại consumer của nó"
  connection_closed: "kết nối tới NATS đã bị đóng hẳn"
  no_answer: kho dữ liệu không trả lời; hãy kiểm tra ổ đĩa
notice:
  alert:
    stalled:
      title: Motlan đã ngừng xử lý đơn
      text: |
        Từ {{.Time}}: {{.Detail}}.
        Đơn đã nhận vẫn đang chờ. Webhook nào không lưu được sẽ bị trả mã 503.
      fix: |
        Cần làm: xử lý nguyên nhân, Motlan sẽ tự chạy tiếp. Sau đó chạy motlan reconcile, vì có nền tảng không gửi lại.
    paused:
      title: "{{.To}} vẫn đang tạm dừng, đơn đang phải chờ"
      text: |
        Đã tạm dừng từ {{.Time}}. Có {{.Count}} đơn đang chờ, có đơn đã chờ quá {{.Span}}.
      fix: |
        Cần làm: khi nào cho chạy tiếp được, hãy chạy motlan resume {{.Shop}} {{.About}}
    too_large:
      title: "Nguồn {{.About}} gửi webhook quá lớn"
      text: |
        Lúc {{.Time}} có một webhook đúng chữ ký nhưng lớn hơn {{.Detail}} nên bị từ chối với mã 413. Các đơn trong đó chưa được xử lý.
      fix: |
        Cần làm: tăng server.max_body, hoặc bảo bên gửi chia lô nhỏ hơn. Chạy motlan reload, rồi cho gửi lại hoặc chạy motlan reconcile.
    wrong_url:
      title: "Webhook của nguồn {{.About}} đang gửi sai URL"
      text: |
        Lúc {{.Time}} có một webhook ký bằng secret của nguồn này nhưng gửi tới URL không ứng với nguồn nào nên bị từ chối với mã 404. Các đơn trong đó chưa được xử lý.
      fix: |
        Cần làm: trên nền tảng, sửa URL để kết thúc bằng /hooks/{{.Shop}}/{{.About}}. Sau đó cho gửi lại hoặc chạy motlan reconcile.
doctor:
  cannot_connect: "không kết nối được: {{.Cause}}; hãy kiểm tra địa chỉ, và xem hệ thống đó có đang chạy không"
notify:
  nobody: "đã đặt `public_url` nhưng không ai được báo về đơn lỗi và cảnh báo của {{.Shop}}"
  nobody_hint: "hãy ghi một kênh vào `watchdog.notify` hoặc `notify` của cửa hàng; nếu không cần báo ai, hãy viết notify: [log]"
