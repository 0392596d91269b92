stall:
  write_failed: "kho dữ liệu không ghi được xuống ổ đĩa: {{.Cause}}"
  store_disabled: kho dữ liệu không ghi được xuống ổ đĩa nên đã tự dừng
  descriptors: không mở thêm được tệp hay kết nối nào; hãy tìm xem cái gì đang giữ chúng, hoặc nâng giới hạn (LimitNOFILE)
  disk: "ổ đĩa còn trống dưới {{.Needed}}; hãy dọn bớt chỗ"
  loop: "vòng xử lý {{.Name}} đã dừng; nếu kéo dài, hãy khởi động lại Motlan"
  consumer: "hàng đợi {{.Name}} có việc nhưng không giao việc nào; hãy xem consumer của nó có bị tạm dừng trong NATS không"
  no_answer: kho dữ liệu không trả lời; hãy kiểm tra ổ đĩa
notice:
  alert:
    stalled:
      title: Motlan đã ngừng xử lý đơn
      text: |
        Từ {{.Time}}: {{.Detail}}.
        Đơn đã nhận vẫn đang chờ. Webhook nào không lưu được sẽ bị trả mã 503.
        Cần làm: xử lý nguyên nhân, Motlan sẽ tự chạy tiếp. Sau đó chạy motlan reconcile, vì có nền tảng không gửi lại.
