stall:
  write_failed: "the store could not write to its disk: {{.Cause}}"
  store_disabled: the store could not write to its disk, and has shut down
  descriptors: no more files or connections can be opened; find what holds them, or raise the limit (LimitNOFILE)
  disk: "the disk has under {{.Needed}} free; make room on it"
  loop: "the loop that serves {{.Name}} has stopped; if that lasts, restart Motlan"
  consumer: "the queue {{.Name}} has work and delivers none; see whether its consumer is paused in NATS"
  no_answer: the store does not answer; check its disk
notice:
  alert:
    stalled:
      title: Motlan's work has stopped
      text: |
        Since {{.Time}}: {{.Detail}}.
        Accepted orders wait. A webhook that cannot be stored gets 503.
        What to do: remove the cause, and Motlan goes on by itself. Then run motlan reconcile, since some platforms do not send again.
