trouble:
  auth: A password or key was refused
  rejected: "Webhooks to “{{.About}}” were rejected"
  breaker: "“{{.About}}” keeps failing"
  hold: "“{{.About}}” asked us to wait"
  budget: "“{{.About}}” has used up today's budget"
  pause: "“{{.About}}” is paused"
  shop_pause: The whole shop is paused
history:
  start: Motlan started with a new config
  sighup: The config was reloaded by SIGHUP
  reload: "{{.By}} reloaded the config"
  force_reload: "{{.By}} reloaded the config by force"
  pause: "{{.By}} paused “{{.About}}”"
  resume: "{{.By}} resumed “{{.About}}”"
  pause_shop: "{{.By}} paused the whole shop"
  resume_shop: "{{.By}} resumed the whole shop"
  resume_all: "{{.By}} ended every pause"
  reverify: "{{.By}} checked the rejected requests of “{{.About}}” again. Accepted: {{.Count}}"
  discard: "{{.By}} discarded the rejected requests of “{{.About}}”: {{.Count}}"
  search: "{{.By}} searched by a buyer's phone or email. Found: {{.Count}}"
  erase: "{{.By}} erased buyers' data. Runs: {{.Count}}"
  add_user: "{{.By}} added the user {{.About}}"
  set_user: "{{.By}} set the role and shops of {{.About}}"
  disable_user: "{{.By}} disabled {{.About}}"
  enable_user: "{{.By}} enabled {{.About}}"
  token_user: "{{.By}} made an API token for {{.About}}"
  link_user: "{{.By}} made a sign-in link for {{.About}}"
page:
  round:
    shop: Shop
    wrong: What is wrong
    today: Today
    waiting: Waiting
    person: Need you
    heard: Last heard
    more: "+{{.Count}} more"
    needs_person: Orders need a person
    removed: No longer in the config
    healthy: {one: "1 shop is healthy", other: "{{.Count}} shops are healthy"}
    healthy_today: {one: "1 order today", other: "{{.Count}} orders today"}
  trouble:
    title: First of all
    rest: "{{.Count}} more"
    requests: {one: "1 request is kept", other: "{{.Count}} requests are kept"}
    since: "Since {{.Time}}"
    advice: What to do
    orders: See the orders
    reverify: Check again
    open_shop: Open the shop
  shop:
    flows: Flows
    url: Webhook URL
    secret: Put the source's secret in place of SECRET.
    local: This address works only on Motlan's own machine. Set server.public_url to show the one for the platform.
    refusal: "Last refusal, {{.Time}}: {{.Reason}}"
    not_ours: These are not the shop's requests
    discard_risk: They are removed for good. A real order among them will not be written.
    discard: Discard them
    discarded: {one: "1 rejected request was discarded.", other: "{{.Count}} rejected requests were discarded."}
    pause: Pause the whole shop
    pause_text: Orders are still taken, and wait. Nothing is sent for this shop until you resume it.
    pause_button: Pause everything
    report: Monthly report
  history:
    title: History
    kind: {all: All, reload: Config, pause: Pauses, decision: Decisions, search: Searches, user: Users}
    change: {added: added, removed: removed, changed: changed, reordered: reordered}
    config: "Config {{.ID}}"
    changes: {one: "1 key changed", other: "{{.Count}} keys changed"}
    partial: Not all of the changes are listed.
    used: Config
    empty: {title: Nothing is listed, text: "Reloads, pauses, decisions and changes to users are kept here, with who and when."}
  users:
    title: Users
    add: Add a user
    role: Role
    shops: Shops
    every_shop: Every shop, present and future
    admin_shops: An admin has every shop.
    button: Add, and make a link
    link: New link
    link_for: "The link for {{.Name}}"
    link_text: Send it to that person alone. It sets a password, works once within 7 days, and is not shown again.
    disable: Disable
    enable: Enable
    disabled: Disabled
    no_password: No password yet
    many_shops: "{{.Count}} shops"
    done: {disable: "{{.Name}} is disabled, and signed out everywhere.", enable: "{{.Name}} can sign in again."}
doctor:
  chat_not_tried: "a shop reads it, so no test was sent; use --shop or --chats"
