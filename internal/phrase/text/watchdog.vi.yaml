watchdog:
  run_unreadable: "không đọc được đơn: {{.Cause}}"
