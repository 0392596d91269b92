watchdog:
  run_unreadable: "cannot read the run: {{.Cause}}"
