search:
  bad_day: "`{{.Field}}` is not a day; write it as 2027-03-01"
  backward: the last day is before the first; swap them
page:
  order:
    buyer: Buyer
    slip: Slip number
    placed: "Placed {{.Time}}"
    arrived: "Arrived {{.Time}}"
    other_lines: {one: "1 more item", other: "{{.Count}} more items"}
    related: This order in other flows
    all_fields: All of the order's data
    edited: This is the order as a person corrected it.
  exchange:
    sent: Sent
    reply: Came back
    no_body: The request had no body.
    no_reply: Nothing to show.
    cut: "Only the beginning of {{.Size}} is kept."
  edit:
    before: Before
    after: After
    more: Some changes were too large to keep.
  doubt:
    sent: What was sent
    title: "Send {{.Order}} again?"
    risk:
      write: "If the slip is in fact there, “{{.To}}” will have two, and Motlan cannot take one back."
      amend: "If the edit is in fact there, “{{.To}}” may make it twice, and Motlan cannot take one back."
      undo: "If it has in fact been cancelled, “{{.To}}” may take it out twice, and Motlan cannot put one back."
    look: "Send it again only if you have looked in “{{.To}}” just now."
    back: Go back, and send nothing
    send: I have looked. Send it again
  held:
    new: "It is waiting for its turn at “{{.To}}”"
    running: "It is being sent to “{{.To}}”"
    waiting: "It has not got through to “{{.To}}” yet"
    pause: "It is waiting because “{{.To}}” is paused"
    hold: "It is waiting because “{{.To}}” asked Motlan to wait"
    breaker: "It is waiting because “{{.To}}” keeps failing"
    budget: "It is waiting because today's budget for “{{.To}}” is used up"
    until: "Motlan tries again by itself at {{.Time}}."
    until_resumed: It goes on when someone ends the pause.
    gives_up: "If it is still not through at {{.Time}}, it goes to the inbox."
    refresh: Refresh
  search:
    box: Order, slip, SKU, phone or email
    box_viewer: Order number, slip number or SKU
    filters: Filter by date and flow
    from: From
    to: To
    apply: Filter
    recorded: You searched by a buyer's phone or email, and your name was recorded.
    refused: Only an operator can find orders by a buyer's phone or email. Search by the order's number, or ask one.
    expired: That search by phone or email was made in another session. Type it again.
    no_buyer:
      title: No order has this buyer
      text: An order is found by its buyer only while its event is kept, by default 30 days. Try the order's number.
  correct:
    suspects: Check this first
    read: What the flow uses
    read_too: What else the flow uses
    rest: {one: "1 other field", other: "{{.Count}} other fields"}
  done:
    correct_written: "{{.Order}} is corrected and written."
