watchdog:
  run_unreadable: "cannot read the run: {{.Cause}}"
capacity:
  account: the NATS account
  disk: the disk
