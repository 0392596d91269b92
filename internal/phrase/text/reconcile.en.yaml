reconcile:
  missed_at_target: "its webhook never came, but the target lists it already. If it was entered by hand, dismiss it"
  needs_when: "`reconcile` cannot tell from a list which orders have had the event {{.Event}}, so it would take them all for missed"
  needs_when_hint: "give the flow a `when` that picks them, such as `when: .status == \"paid\"`; if every listed order has had it, write `when: true`"
  event_not_shown: "the list does not show whether it has had the event {{.Event}}; give the flow a `when` that picks such orders"
  no_credentials: "the `api` of {{.Platform}} has no credentials"
  no_credentials_hint: "give `token`, or else `{{.ID}}` and `{{.Secret}}`"
  list_refused: "{{.Cause}}; check the credentials and the url under the source's `api`"
