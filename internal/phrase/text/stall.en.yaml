stall:
  write_failed: "the store could not write to its disk: {{.Cause}}"
  store_disabled: the store could not write to its disk, and has shut down
  descriptors: no more files or connections can be opened; find what holds them, or raise the limit (LimitNOFILE)
  disk: "the disk has under {{.Needed}} free; make room on it"
  loop: "the loop that serves {{.Name}} has stopped; if that lasts, restart Motlan"
  consumer: "the queue {{.Name}} has work and delivers none; Motlan is starting its consumer again"
  connection_closed: "the connection to NATS is closed for good"
  no_answer: the store does not answer; check its disk
notice:
  alert:
    stalled:
      title: Motlan's work has stopped
      text: |
        Since {{.Time}}: {{.Detail}}.
        Accepted orders wait. A webhook that cannot be stored gets 503.
      fix: |
        What to do: remove the cause, and Motlan goes on by itself. Then run motlan reconcile, since some platforms do not send again.
    paused:
      title: "Destination {{.To}} is still paused, and orders wait"
      text: |
        It has been paused since {{.Time}}. Waiting: {{.Count}}, some for over {{.Span}}.
      fix: |
        What to do: when they may go on, run motlan resume {{.Shop}} {{.About}}
    too_large:
      title: "Source {{.About}} sends webhooks that are too large"
      text: |
        At {{.Time}} a signed webhook was over {{.Detail}}, and was refused with 413. Its orders have not run.
      fix: |
        What to do: raise server.max_body, or have the sender make smaller batches. Run motlan reload, then have them sent again, or run motlan reconcile.
    wrong_url:
      title: "Webhooks for source {{.About}} come to a wrong URL"
      text: |
        At {{.Time}} a webhook signed with its secret came to a URL that names no source, and was refused with 404. Its orders have not run.
      fix: |
        What to do: at the platform, end the URL with /hooks/{{.Shop}}/{{.About}}. Then have them sent again, or run motlan reconcile.
doctor:
  cannot_connect: "cannot connect: {{.Cause}}; check its address, and that it is up"
notify:
  nobody: "`public_url` is set, but nobody would be told of the dead letters and alerts of {{.Shop}}"
  nobody_hint: "name a channel under `watchdog.notify` or the shop's `notify`; if nobody is to be told, write notify: [log]"
