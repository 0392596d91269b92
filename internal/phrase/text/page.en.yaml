page:
  nav:
    overview: Overview
    inbox: Inbox
    runs: Orders
    events: Events
    reconciliation: Reconciliation
    all_shops: All shops
    sign_out: Sign out
    skip: Skip to the content
  role: {viewer: Viewer, operator: Operator, admin: Admin}
  list:
    orders: {one: "1 order", other: "{{.Count}} orders"}
    more: Show more
    stale: This list is still catching up, so the latest changes may be missing.

  sign_in:
    title: Sign in
    name: Name
    password: Password
    forgot: No password, or forgot it? Ask whoever looks after Motlan for a new link.
    denied: The name or the password is wrong.
    throttled: Too many wrong passwords. Try again in a minute.
  welcome:
    title: Choose your password
    again: The password again
    button: Save and sign in
    length: Use 10 to 200 characters. A short sentence works well.
    differ: The two passwords differ. Type them again.
    spent: This link no longer works
    ask: A link works once, within 7 days. Ask whoever looks after Motlan for a new one.
  error:
    form: "the form is damaged or too large"
    no_action: "the form names no action"
    json_record: "the record: {{.Cause}}"
    json_result: "the result: {{.Cause}}"
    s403: {title: You may not do this, text: Nothing was changed. Ask an admin if you need to.}
    s404: {title: There is nothing here, text: "The link may be wrong or old, or be for a shop that is not yours."}
    s409:
      title: This cannot be done as things stand
      text: Nothing was changed. Someone may have just dealt with this order, so look at it again.
    s503:
      title: Motlan cannot reach its store
      text: Try again in a moment, and look at the order before you decide again. If it lasts, tell whoever looks after Motlan.
    invalid: {title: That was not accepted, text: Nothing was changed. Check what you entered and try again.}

  overview:
    awaiting: Waiting for a person
    open_inbox: Open the inbox
    manual: Orders that needed a person
    manual_of: of the last 24 hours' orders
    wait: Longest wait
    wait_of: of the orders under way
    sources: Where orders come from
    destinations: Where orders go
    never: Nothing received yet
    last_event: "Last heard {{.Time}}"
  chart:
    day: Last 24 hours
    month: Last 30 days
    peak: "peak {{.Count}}"
    manual: "{{.Count}} needed a person"
    bar: {one: "1 order, {{.Manual}} needed a person", other: "{{.Count}} orders, {{.Manual}} needed a person"}
  gate:
    open: Open
    pause: Paused
    hold: Asked us to wait
    breaker: Keeps failing
    budget: Budget used up
    shared: Shared by all shops
    waiting: {one: "1 order waiting", other: "{{.Count}} orders waiting"}
    until: "Next try {{.Time}}"
    do_pause: Pause
    do_resume: Resume

  inbox:
    all: The whole inbox
    replay_all: Try all again…
    dismiss_all: Dismiss all…
    empty: {title: All clear, text: "No order needs you. If one gets stuck, it will wait here and you will be told."}
    open: See what changed
  class:
    business:
      title: The order's data was refused
      text: Correct the order here. If you have already fixed the cause elsewhere, just try again.
    auth:
      title: Motlan could not sign in to the other system
      text: Its password or key was refused. Ask your IT person to update it, then try all again.
    exhausted:
      title: The other system was down for too long
      text: Motlan stopped trying, and this step wrote nothing. Once the system is back, try all again.
    unknown:
      title: Not sure whether it was written
      text: The order was sent, but no clear answer came. Look it up in the other system before you answer, or it may be written twice.
    bad_output:
      title: The AI's answer could not be used
      text: Try again to ask once more, or open the order and enter the right result yourself.
    missed:
      title: The order never reached Motlan
      text: It is on the selling platform, but was not sent here. Try again to write it now, or dismiss it if it was entered by hand.
    config:
      title: The set-up does not fit this order
      text: Ask your IT person to correct Motlan's config, then try again.
    restored:
      title: The order was restored from a backup
      text: It may have been cancelled since. Look at it on the selling platform, dismiss it if it was, and try the others again.
    overdue:
      title: It has waited too long
      text: What the order waits for did not come in time. If it still comes, the order goes on by itself.
    approval:
      title: Waiting for approval
      text: Nothing more is sent for these orders until someone approves or rejects them.
    changed:
      title: The order changed after it was written
      text: The other system no longer matches the order. Open each to see what differs, and put it right there.
  act:
    asks:
      write: "Is the slip for {{.Order}} in “{{.To}}”?"
      write_item: "Is the line {{.Item}} of {{.Order}} in “{{.To}}”?"
      amend: "Does the slip for {{.Order}} in “{{.To}}” show the edit?"
      amend_item: "Does the line {{.Item}} of {{.Order}} in “{{.To}}” show the edit?"
      undo: "Has the slip for {{.Order}} been cancelled in “{{.To}}”?"
      undo_item: "Has the line {{.Item}} of {{.Order}} been taken out of “{{.To}}”?"
    destination: the other system
    there: Yes, it is there
    not_there: No, send it again
    replay: Try again
    correct: Correct and try again
    by_hand: It was done by hand
    dismiss: Dismiss for good
    assign: Assign
    try_now: Try now
    more: Note and other choices
    note: Note (optional)
    result: "The step's result as JSON, if you say it was done"
    need: "If it is there, copy its “{{.Field}}” here: a later step needs it"
    back: Go back
    as_sent: The order has changed since. Answer for what was sent at the time; Motlan deals with the newer version afterwards.
    corrected: Yes, it is done
    not_corrected: No, send it again
    approve: Approve
    reject: Reject
    put_right: I have put it right
    wait_again: Keep waiting
    go_on: Go on without it
    undo: Dismiss, and undo what was written
    add_note: Add a note
  bulk:
    replay:
      title: {one: "Try 1 order again?", other: "Try {{.Count}} orders again?"}
      text: Each goes on from where it stopped, and no finished step is repeated. Untick any that should stay.
      button: Try the ticked orders again
    dismiss:
      title: {one: "Dismiss 1 order?", other: "Dismiss {{.Count}} orders?"}
      text: Motlan will do nothing more for them, and this cannot be undone. Untick any that should stay.
      button: Dismiss the ticked orders
    part: These are the oldest; come back for the rest.
  correct:
    title: "Correct order {{.Order}}"
    text: "Change only what is wrong. A value left as *** is kept. The order on the selling platform does not change."
    button: Save and try again
    as_json: Edit as JSON, to add or remove fields
    not_done: I have looked, and the slip is not in the other system
    number: "Type a plain number with no thousands separator, such as 150000 or 1.5."
    truth: "Type true or false."
  done:
    replay: "{{.Order}} is being tried again."
    not_done: "{{.Order}} is being sent again."
    try_now: "{{.Order}} is being tried now."
    correct: "{{.Order}} is corrected and being tried again."
    confirm: "{{.Order}} is marked as written, and will not be sent again."
    dismiss: "{{.Order}} is dismissed."
    assign: "{{.Order}} is assigned."
    again: "{{.Order}} has stopped again. The reason is below."
    unwanted: "{{.Order}} is closed: it was cancelled, or the flow no longer wants it."
    moved_on: "{{.Order}} has moved on since you opened the page."
    bulk_replay: {one: "1 order was tried again.", other: "{{.Count}} orders were tried again."}
    bulk_dismiss: {one: "1 order is dismissed.", other: "{{.Count}} orders are dismissed."}
    bulk_skipped: "{{.Count}} had changed or could not be taken."
    pause: "{{.To}} is paused. Its orders will wait, and none is lost."
    resume: "{{.To}} is no longer paused."
    reverify: "Now accepted: {{.Admitted}}. Still rejected: {{.Rejected}}."
    reconcile: {one: "1 order was compared.", other: "{{.Count}} orders were compared."}
    approve: "{{.Order}} is approved."
    reject: "{{.Order}} is rejected."
    put_right: "{{.Order}} is marked as put right. If it changes again, it will come back."
    wait_again: "{{.Order}} is waiting again."
    go_on: "{{.Order}} goes on without waiting."
    undo: "{{.Order}} is dismissed, and what was written is being undone."
    undo_by_hand: "{{.Order}} is stopped. What Motlan cannot undo by itself is listed below."
  column:
    shop: Shop
    flow: Flow
    order: Order
    key: Key
    cause: Cause
    reason: Reason
    owner: In charge
    since: Stopped at
    run: Run id

  runs:
    number: Order number
    search: Search
    all: All
    try_events: Search the events
    empty: {title: No orders yet, text: Each order will be listed here as soon as your shop sends it.}
    no_match: {title: No order matches, text: "Check the filters, and type all of a slip's number or a SKU. An order that arrived but started nothing is among the events."}
  state: {new: Queued, running: Running, waiting: Waiting, done: Done, dead: Needs a person, closed: Closed}
  step:
    pending: Not started
    running: Running
    waiting: Waiting
    in_doubt: Not sure
    failed: Failed
    skipped: Skipped
    done: Done
    undone: Undone
  run:
    title: "Order {{.Order}}"
    flow: Flow
    answered: "The other system said: “{{.Text}}”"
    owner: "{{.Owner}} is in charge"
    cancelled: This order was cancelled on the selling platform.
    timeline: What happened
    steps: Steps
    reply: The reply
    record: The order
    later: This is the newest version. It has not been used yet.
    superseded: This is the order as it arrived. It was corrected afterwards, and not all of the correction is kept.
    no_record: The order's data is no longer kept.
    masked: Personal data is hidden. If you show it, your name is recorded.
    reveal: Show personal data
    revealed: Personal data is shown, and your name was recorded.
    event: The event it came in
    rejected: This order was turned down, so nothing new is written for it.
    first_record: The version before it, which was being sent
    versions: Versions
    newest: newest
    items: {one: "1 line", other: "{{.Count}} lines"}
    item_gone: no longer in the order
  timeline:
    opened: The order arrived
    attempt: "Step {{.Step}}, try {{.Number}}: {{.Outcome}}"
    status: "Answered with code {{.Status}}"
    wait: "Wait before the next try: {{.Span}}"
    answering: "It had stopped because: {{.Reason}}"
    dead: Stopped, to wait for a person
    done: Finished
    closed: Closed
    version:
      kept: A record arrived, and was kept for later
      changed: The order was edited
      cancelled: The order was cancelled
      resumed: The awaited message arrived
    items:
      write: {one: "Step {{.Step}}: 1 line written", other: "Step {{.Step}}: {{.Count}} lines written"}
      amend: {one: "Step {{.Step}}: 1 line amended", other: "Step {{.Step}}: {{.Count}} lines amended"}
      undo: {one: "Step {{.Step}}: 1 line undone", other: "Step {{.Step}}: {{.Count}} lines undone"}
  outcome:
    done: succeeded
    retry: did not get through
    wait: asked to wait
    auth: sign-in refused
    failed: refused
    unknown: no clear answer
    bad_output: unusable answer
    found: looked, and it was already there
    lookup: could not look it up
  decision:
    replay: "{{.By}} tried it again"
    correct: "{{.By}} corrected it and tried again"
    not_done: "{{.By}} found it was not written, and sent it again"
    confirm: "{{.By}} confirmed it was written"
    dismiss: "{{.By}} dismissed it"
    assign: "{{.By}} assigned it"
    try_now: "{{.By}} asked to try at once"
    reveal: "{{.By}} viewed the personal data"
    approve: "{{.By}} approved it"
    reject: "{{.By}} rejected it"
    put_right: "{{.By}} put the differences right"
    go_on: "{{.By}} let it go on without waiting"
    undo: "{{.By}} dismissed it, to undo what was written"
  field:
    line_items: Items
    quantity: Quantity
    sku: SKU
    price: Price
    total_price: Total
    customer: Customer
    name: Name
    phone: Phone
    email: Email
    note: Note
    shipping_address: Shipping address
    items: Items
    total: Total
    address: Address
    order: Order
    text: Message

  needs: {approval: To approve, changed: To put right}
  correction: {amend: amendment, undo: undoing}
  approval:
    only: "Only {{.Names}} may answer."
    due: "Answer by {{.Time}}."
    overdue: It is overdue, and can still be answered.
    undoes: If you reject it, what was written must be undone.
  change:
    step: "Step {{.Step}}"
    before: Was written
    after: Should be
    rest: "{{.Count}} more"
    incomplete: Not all the details were kept. Compare the other system with the order below.
    no_fields: No single field can be named. Compare the other system with the order below.
    later: Answer the matter above first. You can then mark this as put right.
  wait:
    step: {time: waits a while, event: waits for news, person: needs approval}
    for:
      time: "It is waiting for its time, at step {{.Step}}"
      event: "It is waiting for news, at step {{.Step}}"
      person: "It is waiting for an approval, at step {{.Step}}"
      call: "It is waiting for another order to finish step {{.Step}}, which they share"
    until:
      time: "It goes on by itself at {{.Time}}."
      event: "It waits until {{.Time}} at the latest."
      person: "Answer by {{.Time}}."

  events:
    title: Event
    accepted: Accepted
    rejected: Rejected
    became: What came of it
    body: What it held
    unreadable: "It cannot be shown:"
    empty: {title: Nothing has arrived yet, text: "Every message from your selling platforms is listed here, with what came of it."}
    no_match: {title: No event matches, text: "Events are found only by an order's number or their own id, and only while they are kept. The order may also be among the rejected."}
    try_runs: Search the orders
  effect:
    pending: Not read yet
    started: Started
    cancelled: Cancellation
    changed: Changed later
    kept: Kept for later
    duplicate: Duplicate
    ignored: Not needed
    rejected: Rejected
    stale: Older version
    resumed: Ended a wait
  rejected:
    text: These requests had a wrong signature and were not processed. If the source's secret was wrong, correct it and check them again.
    reverify: "Check {{.Source}} again"
    empty: {title: Nothing was rejected, text: A request with a wrong signature would be kept here.}
  reconcile:
    text: Compares the platform's orders with what was written.
    now: Run now
    never: It has not run yet.
    checked: {one: "1 order since {{.Time}}", other: "{{.Count}} orders since {{.Time}}"}
    missing: "Never reached Motlan:"
    absent: "Written, but not in the other system:"
    duplicated: "In the other system twice:"
    omitted: "And {{.Count}} more."
    clean: All agree
    differs: Differences
    incomplete: Incomplete
    empty:
      title: Reconciliation is not set up
      text: "It finds orders that never arrived, each morning. Ask your IT person to add reconcile to a flow."
