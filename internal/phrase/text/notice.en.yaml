notice:
  dead:
    title: "Order {{.Order}} needs a person: {{.Title}}"
    title_group: "{{.Count}} more orders need a person: {{.Title}}"
    mixed: "various, such as: {{.Reason}}"
    facts: |
      {{if gt .Count 1}}Orders: {{.Order}}{{if .More}} and {{.More}} more{{end}}
      {{end}}{{if not .ShopName}}Shop: {{.Shop}}
      {{end}}Flow: {{.Flow}}{{if .Step}}, step {{.Step}}{{end}}
      {{if gt .Count 1}}Since{{else}}Time{{end}}: {{.Time}}
      Error: {{.Reason}}
      Tries: {{.Total}}{{if .Owner}}
      Owner: {{.Owner}}{{end}}
  class:
    business: the data was refused
    auth: the destination refused Motlan's credentials
    exhausted: it could not be written in time
    unknown: it may or may not have been written
    bad_output: the AI's answer could not be used
    missed: its webhook never came
    config: the configuration does not fit it
    restored: it came out of a backup, and may have been cancelled since
    overdue: what it waits for did not come in time
  advice:
    business: |
      What to do: correct the order where it was made, then run: motlan replay {{.Run}} --note "corrected"
      To give it up instead: motlan dismiss {{.Run}} --note "why"
    auth: |
      What to do: correct the destination's credentials, run motlan reload, then: motlan replay {{.Run}} --note "new credentials"
    exhausted: |
      What to do: this step wrote nothing. When the destination works again, run: motlan replay {{.Run}} --note "it is back"
    unknown: |
      What to do: look for the order in the destination before you enter anything.
      If it is there: motlan confirm {{.Run}} --note "it is there"
      If it is not: motlan replay {{.Run}} --not-done --note "it is not there"
    bad_output: |
      What to do: read the original text at the link, or with: motlan show {{.Run}}
      Then give the right answer with motlan confirm --result, or ask again: motlan replay {{.Run}} --note "ask again"
    missed: |
      What to do: to write it now, run: motlan replay {{.Run}} --note "missed"
      If it was entered by hand: motlan dismiss {{.Run}} --note "entered by hand"
    config: |
      What to do: correct motlan.yaml, run motlan reload, then: motlan replay {{.Run}} --note "config corrected"
    restored: |
      What to do: look at the order on the platform. If it was cancelled: motlan dismiss {{.Run}} --note "cancelled"
      Then let the others go on: motlan replay --shop {{.Shop}} --class restored --note "not cancelled"
    overdue: |
      What to do: if it waits for an approval, approve or reject it at the link. Otherwise it goes on by itself if what it waits for still comes.
      For a wait, to wait again: motlan replay {{.Run}} --note "wait again"
      Or to give it up: motlan dismiss {{.Run}} --note "why"
    group: |
      That is for the first order. To list them all: motlan runs --shop {{.Shop}} --flow {{.FlowKey}} --state dead --class {{.Class}}
    creator: |
      What to do: you get this because you made the order. Please correct it, and ask {{or .Owner "the shop's manager"}} to run it again.

  changed:
    title: "Order {{.Order}} changed after it was written"
    text: |
      Flow: {{.Flow}}
      Time: {{.Time}}{{if .Detail}}
      {{.Detail}}{{end}}
      What to do: compare at the link, or with: motlan show {{.Run}}
      Correct it by hand in the destination{{if .Detail}}, then run: motlan confirm {{.Run}} --revision {{.Revision}} --note "corrected"{{else}}.{{end}}
  cancelled:
    title: "Order {{.Order}} was cancelled after it was written"
    text: |
      Flow: {{.Flow}}
      Time: {{.Time}}{{if .Detail}}
      {{.Detail}}{{end}}
      What to do: see what was written at the link, or with: motlan show {{.Run}}
      Cancel it by hand in the destination{{if .Detail}}, then run: motlan confirm {{.Run}} --revision {{.Revision}} --note "cancelled"{{else}}.{{end}}
  differs:
    line: "- {{if .Step}}Step {{.Step}}{{else}}The order{{end}}: {{.Reason}}"
    more: "- and {{.Count}} more"
    edited: "edited{{if .Detail}} ({{.Detail}}){{end}}"
    cancelled: cancelled, and not undone
    gone: an item was removed, and not undone
    returned: what was undone is wanted again
    wanted: was not sent, and is wanted now
    reopened: no longer cancelled
  approval:
    title: "Order {{.Order}} needs an approval"
    text: |
      {{.Detail}}
      Flow: {{.Flow}}, step {{.Step}}{{if .Owner}}
      Who may answer: {{.Owner}}{{end}}{{if .Time}}
      Answer by: {{.Time}}{{end}}
      What to do: approve or reject it at the link, or run: motlan approve {{.Run}} --revision {{.Revision}} --note "why"
  ledger:
    title: Motlan has started with a new, empty ledger
    text: |
      Time: {{.Time}}
      What to do: nothing, if this is a new installation.
      If it is not, Motlan no longer knows what it has written, and an order that is sent again would be written twice. Stop Motlan and correct server.data_dir or nats.url, or move the new data aside and run: motlan restore FILE

  undelivered: "The message below could not be sent to {{.About}}{{if .Reason}} ({{.Reason}}){{end}}. Please pass it on, and check that channel."
  resolved:
    title: "Resolved: {{.Title}}"
    text: "The alert began at {{.Time}} and lasted {{.Span}}."

  alert:
    silence:
      title: "Source {{.About}} has gone silent"
      text: |
        Nothing has come since {{.Time}}, which is over {{.Span}} of business hours.
      fix: |
        What to do: if the platform has newer orders, check that its webhook is still on and points at /hooks/{{.Shop}}/{{.About}}.
    ignored:
      title: "Flow {{.Flow}} takes none of the events that come"
      text: |
        Source {{.Detail}} has been sending since {{.Time}}, for over {{.Span}} of business hours, and no event has started the flow.
      fix: |
        What to do: `motlan events` says why each was ignored. Correct the flow's `on` or `when`, reload, and start what was missed with `motlan events rerun`. If the flow seldom starts, give it `rare: true`.
    dead_letters:
      title: Many orders are waiting for a person
      text: |
        Dead letters: {{.Count}}. None of them moves until someone decides on it.
      fix: |
        What to do: list them with motlan runs --shop {{.Shop}} --state dead, then replay, confirm or dismiss each.
    oldest:
      title: An order has waited too long for a person
      text: |
        The oldest dead letter is from {{.Time}}, which is over {{.Span}} ago.
      fix: |
        What to do: list them with motlan runs --shop {{.Shop}} --state dead, then replay, confirm or dismiss each.
    error_rate:
      title: Too many of today's runs need a person
      text: |
        {{.Count}} of {{.Total}} so far ({{.Share}}).
      fix: |
        What to do: look for a common cause with motlan runs --shop {{.Shop}} --state dead
    breaker:
      title: "Destination {{.To}} keeps failing"
      text: |
        Motlan has held its calls since {{.Time}}, and tries one now and then. Orders wait, and go on by themselves once it answers.
      fix: |
        What to do: check that {{.About}} is up and that its credentials are right. For the last errors: motlan runs {{if .Shop}}--shop {{.Shop}} {{end}}--state waiting
    budget:
      title: "Destination {{.To}} has used up today's budget"
      text: |
        Calls today: {{.Count}}. Further orders wait until midnight.
      fix: |
        What to do: if they cannot wait, raise its budget in motlan.yaml and run motlan reload.
    credit:
      title: "Destination {{.To}} has no credit left"
      text: |
        Its account has been refused since {{.Time}}. Orders wait, up to its max_wait, and go on by themselves once it answers.
      fix: |
        What to do: top up the account, or raise its spending limit, at the provider.
    signatures:
      title: "Source {{.About}} gets webhooks with a wrong signature"
      text: |
        Refused within the last hour: {{.Count}}. If they are real orders, none of them has run.
      fix: |
        What to do: compare the source's secret with the platform's. Once it is right, run motlan reload, then admit them with motlan reverify {{.Shop}} {{.About}}
    backlog:
      title: "Orders are piling up for {{.To}}"
      text: |
        Waiting: {{.Count}}, the oldest since {{.Time}}, which is over {{.Span}}.
      fix: |
        What to do: run motlan status to see whether {{.About}} is shut, and check that a writer is running.
    backlog_events:
      title: Webhooks are stored but not processed
      text: |
        The oldest has waited since {{.Time}}, which is over {{.Span}}. Nothing is lost.
      fix: |
        What to do: check that a classifier is running, and read its log.
    storage:
      title: Motlan's store is filling up
      text: |
        {{.Share}} of the room is taken (the limit: {{.Detail}}). At 80% new webhooks are turned away.
      fix: |
        What to do: raise that limit, or shorten retention in motlan.yaml and run motlan reload.
    storage_full:
      title: Motlan's store is full, and webhooks are turned away
      text: |
        {{.Share}} of the room is taken (the limit: {{.Detail}}). Accepted orders still finish; new ones get 503.
      fix: |
        What to do: raise that limit now, or shorten retention in motlan.yaml and run motlan reload.
    bus:
      title: Motlan cannot reach NATS
      text: |
        Since {{.Time}} no webhook is accepted and nothing is written. What was accepted before is safe.
      fix: |
        What to do: check the NATS servers, their disks and the network. Motlan goes on by itself once they are back.
    poll:
      title: "The source {{.About}} cannot be read"
      text: |
        Error: {{.Detail}}
      fix: |
        What to do: correct the cause, then run: motlan poll {{.Shop}} {{.About}}
        Motlan also keeps trying by itself.
    reconcile:
      title: "The reconciliation of {{.Flow}} is not clean"
      text: |
        {{.Detail}}
      fix: |
        What to do: orders that never came wait under motlan runs --shop {{.Shop}} --class missed unless backfill is on. Correct the others by hand in the destination.
        If not everything could be read, have the cause corrected, then run: motlan reconcile {{.Shop}} {{.About}}
    watchdog:
      title: "One of Motlan's own tasks keeps failing: {{.About}}"
      text: |
        Every try since {{.Time}} has failed: {{.Detail}}
      fix: |
        What to do: read the watchdog's log, and check NATS and the disk. Motlan tries again by itself.

  escalation:
    title:
      one: "Nobody has taken order {{.Order}}"
      other: "Nobody has taken {{.Count}} orders that need a person"
    text: |
      The shop was told over {{.Span}} of business hours ago.
      What to do: ask {{or .Owner "the shop"}}, or take it on yourself: motlan assign {{.Run}}

  reconciled:
    missing: "At the platform but never sent here: {{.Order}}{{if .More}} and {{.More}} more{{end}}."
    absent: "Written, but not in the destination: {{.Order}}{{if .More}} and {{.More}} more{{end}}."
    duplicated: "In the destination more than once: {{.Order}}{{if .More}} and {{.More}} more{{end}}."
    incomplete: "Not everything could be read: {{.Reason}}."
    line: "Reconciliation of {{.Flow}}: {{.Count}} checked. {{or .Detail \"All agree.\"}}"
    never: "Reconciliation of {{.Flow}}: it has not run in the last day."

  digest:
    title: "Digest for {{.Time}}"
    title_all: "Digest of all shops for {{.Time}}"
    runs: "Orders: {{.Total}}, of which {{.Count}} needed a person ({{.Share}})"
    wait: "Longest wait: {{.Span}}"
    awaiting: "Awaiting a person now: {{.Count}}{{if .Count}}, the oldest since {{.Time}}{{end}}"
    needs: "Of those, to approve: {{.Count}}; changed after they were written: {{.More}}"
    sleeping: "Waiting for a time or an event, as their flow says: {{.Count}}"
    cost: "Cost: {{.Money}} (calls: {{.Count}})"
    ai: "Bad AI output in the last 7 days: {{.Count}} of {{.Total}} orders ({{.Share}})"
    alerts: "Alerts firing: {{.Count}}"
    shop: "- {{.About}}: orders {{.Total}}, awaiting a person {{.Count}}, alerts {{.More}}"
    other_shops: "- and {{.Count}} more; see motlan status"
