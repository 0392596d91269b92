login:
  password_or_oauth2: "keep `oauth2` if the mail server has turned passwords off, and else `password`"
  basic_in_url: "`token_url` holds an id and a secret, so they would be sent twice, which OAuth2 forbids"
  basic_in_url_hint: "take them out of the URL, and set `oauth2.auth` by writing `auth: basic` beside `token_url`"
  secret_in_params: "with `auth: basic`, a `client_secret` in `params` would send the secret twice, which OAuth2 forbids"
  secret_in_params_hint: "take it out of `params`"
mail:
  answered: "the mail server answered {{.Code}}: {{.Text}}"
  no_starttls: "nothing was sent: the server does not offer STARTTLS; check `port` and `tls`"
  no_login: "the server offers no login by PLAIN or LOGIN; check `tls`, or remove `username`"
  no_xoauth2: "the server offers no login by XOAUTH2; check `tls`, or replace `oauth2` with `username` and `password`"
  only_xoauth2: "the server takes no password; replace `password` with `oauth2: {token_url, client_id, client_secret}`"
  passwords_off: "the server takes no password any more; replace `password` with `oauth2: {token_url, client_id, client_secret}` ({{.Cause}})"
  daily_limit: "the mailbox has reached its sending limit, so its mail waits ({{.Cause}})"
model:
  empty_input: "`input` is empty, and a model would invent an answer; give the step a `when` to skip it"
  large_input: "`input` is larger than {{.KiB}} KiB; pick out the part to read"
  no_credit: "the account has no credit left, so its calls wait until it is topped up ({{.Cause}})"
  too_large: "this one request is larger than the account's limit on tokens, so waiting would not help; send less with `input`, such as `input: .text[:4000]`, or have the limit raised, and replay ({{.Cause}})"
doctor:
  sepay_resend: "In SePay, tick \"Gọi lại Webhooks khi\" (call again after a status outside 200-299). Without it, a transfer that meets a restart is not sent again. With it, SePay tries 8 times in about 33 minutes, so also give the flow a `reconcile`."
  sepay_verification: "In SePay, answer \"Không\" to \"Là WebHooks xác thực thanh toán?\" (payment verification). Motlan answers `success: true` to every transfer that it stores, which would label each one as verified."
