restore:
  may_be_cancelled: "restored from a backup, after which the order may have been cancelled: {{.Cause}}. If it was, dismiss it; otherwise replay it"
  no_list: "the flow has no order list to check"
  not_listed: "the platform's list does not have it"
  list_failed: "the platform's list could not be read ({{.Cause}})"
  not_checked: "no watchdog has checked it against the platform's list within an hour"
  no_longer_wanted: "as the platform lists it now, the flow's `when` does not hold"
  shown_cancelled: "the platform lists it as cancelled, and no `cancel_when` of the flow holds for it"
unseen:
  in_gap: "the order was created between a backup and its restore, so the old installation may have written it"
  before_restore: "restored from a backup, and this order may have been written between the backup and the restore; once that time is checked, `motlan resume --all --gap-checked` ends this doubt for new orders"
  trimmed: "retention may have removed an earlier run of this order, which may have written it; a longer `retention.runs` keeps runs for longer"
  at_target: "the target listed this order before Motlan wrote it"
