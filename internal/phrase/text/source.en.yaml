source:
  shared_secret: "the source {{.Source}} shares a secret with {{.Other}} and has no `store`, so it would take that store's webhooks too"
  shared_secret_hint: "add `store: ID` to each, with the id or domain that the platform sends in {{.Place}}; or give each its own secret"
  woo_secret: "WooCommerce alters & < > ' \" in a secret, so its signatures may not match this one"
  woo_secret_hint: "choose a secret of letters and digits, here and in WooCommerce"
  woo_resend: "WooCommerce never resends a webhook, and the flow {{.Flow}} has no `reconcile`, so an order that comes during an outage is lost"
  woo_resend_hint: "add `reconcile: {}` to the flow, and `api: {url: ..., key: ..., secret: ...}` to the source"
