loss:
  damage: "{{.Stream}} has lost {{.Amount}} stored {{.Span}}. {{.Result}}"
  harmless: "A file of {{.Stream}} was damaged, but only where it held nothing in use."
  some: records
  counted: {one: "1 record", other: "{{.Count}} records"}
  between: "between {{.From}} and {{.To}}"
  until: "before {{.To}}"
  of:
    events: "Orders that came in that time may be unwritten: run motlan reconcile, or have the sender send them again."
    runs: "The stored events are admitted again, and whatever may have been written is in doubt. What no lookup or list settles is in the inbox: tick those that are there."
    gates: "Destinations whose gates were lost are paused: see motlan status, and run motlan resume for those that should go on."
    meta: "If it held the list of trimmed runs or a restore's doubts, old orders are in doubt. Polls may start anew, and a rename since then is not noticed."
    users: "Every user is disabled, and their tokens are revoked: check motlan user list, then run motlan user enable --all."
    sessions: "Everyone must sign in again."
    tokens: "Motlan signs in to destinations again. One with a single-use refresh token must be authorised again."
    notices: "A message for people may be lost or come twice: look at the inbox and at the alerts."
    history: "No order is affected, but the console shows less of that time."
  while_running: "a file of {{.Stream}} is damaged or missing"
  set_back: "the NATS server has lost messages that it had stored"
  unseen: "the ledger was damaged, and may have lost the record of this write"
  unseen_undated: "the ledger was damaged, and this order does not say whether it is older than that; once no old order can come again, `motlan resume --all --gap-checked` ends this doubt for new orders"
  listed: "the target's list has this order"
  older_than_flow: "the ledger was damaged, and this order came before the flow took such orders, so it may never have had a run. Dismiss it, or replay it if it should be written"
backup:
  no_room: "the disk would have less than {{.Size}} free, which the store needs"
  store_damaged: "the store is damaged"
notice:
  damage:
    title: Motlan's store was damaged
    text: |
      Found: {{.Time}}. Motlan goes on with what is left.
      What to do: what each line says, and have the disk checked. motlan doctor lists this again.
  alert:
    backup:
      title: Motlan's scheduled backup has failed
      text: |
        {{.Detail}}
      fix: |
        What to do: make room, or set backup.dir to a folder on another disk and run motlan reload. The older backups are kept, and Motlan tries again within an hour.
page:
  settle:
    link: Tick those that are there…
    title: Which of these are there?
    text: Look each order up in the other system, and tick it if it is there. Motlan then goes on without writing it again.
    where: "step {{.Step}}, in {{.To}}"
    ticked: The ticked ones are there
    all: The ticked ones are there; write all the others
    done: "Confirmed: {{.Confirmed}}. Written now: {{.Sent}}."
    skipped: "{{.Count}} had changed, or need an answer on their own page."
