bulk:
  all_shops: "a decision for all shops needs a `class` and one of the inbox's `cause`, and takes no `shop`"
  confirm_needs_class: "say which `class` to confirm"
  only_replay_replaces: "only a replay takes `replace`"
  other_cause: "it has stopped for another reason"
  same_value: "the new value is the same as the old"
  masked: "a masked value cannot be replaced in bulk; correct each order by itself"
  not_at_fault: "the field at fault does not hold that whole value"
  several_fields: "several fields at fault hold that value; name one of {{.Fields}}"
page:
  group:
    mixed: Various other reasons
    open: {one: "Open this order", other: "Open all {{.Count}} orders"}
    correct: "Correct all {{.Count}}…"
    everywhere: "{{.Count}} such orders in {{.Shops}} shops:"
    correct_everywhere: Correct in every shop…
    replay_everywhere: Try again in every shop…
    dismiss_everywhere: Dismiss in every shop…
    unlisted: "{{.Count}} more orders are in newer groups. Choose a shop to see them."
    gone: {title: Nothing is left here, text: These orders have been dealt with.}
  bulk:
    correct:
      title: {one: "Correct 1 order", other: "Correct {{.Count}} orders"}
      text: Only a whole value in this field is replaced. You will see which orders have it before anything is sent.
      field: Field
      from: This value
      to: becomes
      preview: Preview
      problem: "No order would change: {{.Reason}}."
      previewed: Each ticked order gets this correction, and goes on from where it stopped.
      unfit: {one: "1 other order does not have that value, and stays.", other: "{{.Count}} other orders do not have that value, and stay."}
      button: Correct and try again
  done:
    bulk_correct: {one: "1 order was corrected and tried again.", other: "{{.Count}} orders were corrected and tried again."}
  result:
    title: How it went
    done: Done
    waiting: Waiting
    stopped: Stopped again
    closed: "{{.Count}} closed with nothing more to write."
    go_on: Those that wait go on by themselves. You need not stay on this page.
    again: Count again
    back: Back to the inbox
    only: Only the orders of one bulk decision.
    all: Show all
