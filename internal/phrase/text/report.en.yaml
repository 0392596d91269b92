export:
  too_many: "an export takes up to {{.Limit}} rows, and this list has more; choose a shop or fewer days"
report:
  bad_month: "write the month as 2027-03; it must have begun"
page:
  export:
    xlsx: Download for Excel
  column:
    arrived: Arrived at
    finished: Finished at
    state: State
    total: Total
    currency: Currency
    slips: Slip numbers
  report:
    nav: Monthly report
    choose: Choose a shop.
    month_layout: January 2006
    title: "Report for {{.Month}}"
    as_of: "as of {{.Time}}"
    previous: Month before
    next: Month after
    unknown: Not known
    stale: Motlan is still catching up, so these figures may be too low. Load the page again before you use them.
    trimmed: Some of this month's orders are no longer kept, so their figures are not known.
    uncounted: Copies, outages and costs were not being counted in this month.
    counted_since: "Copies, outages and costs are counted from {{.Time}} on."
    orders: Orders
    rest: "{{.Waiting}} on their way, {{.InInbox}} in the inbox, {{.Closed}} closed"
    written: Written
    share: "{{.Share}} of orders"
    copies: Copies stopped
    copies_are: sent again, and not written again
    needed: Needed a person
    resolved: "{{.Count}} resolved"
    resolve: Time to resolve
    median: "median; the longest was {{.Span}}"
    outages: Outages
    in_all: "{{.Span}} in all"
    ongoing: still going on
    no_outages: No destination was down.
    by_day: Orders by day
    by_flow: By flow
    causes: Why orders stopped
    other_causes: {one: "And 1 rarer cause.", other: "And {{.Count}} rarer causes."}
    no_causes: No order needed a person.
    cost: Cost
    calls: {one: "1 call", other: "{{.Count}} calls"}
    no_cost: No cost was recorded.
    own_only: Channels that shops share are not included.
    export: Download the orders for Excel
    list: See the orders
