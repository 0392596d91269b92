events:
  missing: "`on` needs `events`, since {{.Platform}} sends every kind of event to one URL and each would start a run"
  missing_hint: 'write `on: {source: {{.Source}}, events: ["{{.Event}}"]}`; for every event, write `events: ["*"]`'
  near_miss: "{{.Platform}} has no event {{.Event}}, so this would never match"
  near_miss_hint: "did you mean `{{.Event}}`?"
  pattern: "{{.Event}} would never match, since an event's name is not a pattern"
  pattern_hint: 'list each event; for every event, write `events: ["*"]`'
  every_update: "`updates` cannot take `*`"
  every_update_hint: "list each event that only informs a run, such as `updates: [orders/cancelled]`"
