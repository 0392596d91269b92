# What a shop's staff are told. These texts point to the link or to a button, and never to a command.
notice:
  plain:
    dead: |
      {{if gt .Count 1}}Orders: {{.Order}}{{if .More}} and {{.More}} more{{end}}
      {{end}}Flow: {{.Flow}}{{if .Reason}}
      {{.Reason}}{{end}}{{if .Owner}}
      Owner: {{.Owner}}{{end}}
    said: "{{or .To \"The destination\"}} says: “{{.Reason}}”"
    silent: "{{or .To \"The destination\"}} refused it, and gave no reason in words."
    advice:
      business: "What to do: open the link, and correct the order or dismiss it."
      auth: "What to do: ask your IT person to update the key. Then open the link and try again."
      exhausted: "What to do: this step wrote nothing. When {{or .To \"the destination\"}} works again, open the link and try again."
      unknown: "What to do: look for the order in {{or .To \"the destination\"}} before you enter anything. Then open the link and say whether it is there."
      bad_output: "What to do: open the link, and ask again or enter the right answer."
      missed: "What to do: open the link to write it now, or dismiss it if it was entered by hand."
      config: "What to do: ask your IT person to correct the set-up. Then open the link and try again."
      restored: "What to do: look at the order on the platform. Then open the link, and dismiss it if it was cancelled, or let it go on."
      overdue: "What to do: open the link, and answer it, wait again or dismiss it."
    changed: |
      Flow: {{.Flow}}{{if .Detail}}
      {{.Detail}}{{end}}
      What to do: compare at the link, and correct it by hand in the destination.
    cancelled: |
      Flow: {{.Flow}}{{if .Detail}}
      {{.Detail}}{{end}}
      What to do: see what was written at the link, and cancel it by hand in the destination.
    approval: |
      {{.Detail}}{{if .Owner}}
      Who may answer: {{.Owner}}{{end}}{{if .Time}}
      Answer by: {{.Time}}{{end}}
      What to do: approve or reject it at the link.
    alert:
      silence: "What to do: if the platform has newer orders, check that its webhook is still on. The shop's page has the address."
      ignored: "What to do: “Events” says why each was ignored. Ask your IT person to correct the flow."
      dead_letters: "What to do: open “Inbox”, and decide on each group."
      oldest: "What to do: open “Inbox”. The oldest orders come first."
      error_rate: "What to do: open “Inbox”, which groups them by cause."
      breaker: "What to do: check that {{.To}} is up. “Orders”, under “Waiting”, has its last errors."
      budget: "What to do: if they cannot wait, ask your IT person to raise its budget."
      signatures: "What to do: ask your IT person to correct the source's secret. Then admit them under “Events”, “Rejected”."
      too_large: "What to do: ask your IT person to raise the limit on size, and have the orders sent again."
      wrong_url: "What to do: correct the webhook's address at the platform, and have the orders sent again. The shop's page has the address."
      backlog: "What to do: the shop's page says whether {{.To}} is held. If it is not, tell your IT person."
      paused: "What to do: when they may go on, press “Resume” beside {{.To}}."
      poll: "What to do: correct the cause. Motlan keeps trying by itself."
      reconcile: "What to do: orders that never came wait in “Inbox”. Correct the others by hand in the destination, and check again under “Reconciliation”."
