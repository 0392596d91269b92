watchdog:
  run_unreadable: "không đọc được đơn: {{.Cause}}"
capacity:
  account: tài khoản NATS
  disk: ổ đĩa
