shopee:
  type: http
  url: https://partner.shopeemobile.com?partner_id=2001887&shop_id=14701711
  success: .error == ""
  replies: [{when: .error == "error_auth", outcome: auth}, {when: .error == "error_server", outcome: unknown}]
  sign:
    secret: ${APP_SECRET}
    over: '\(.params.partner_id)\(.path)\(.time)\(.token)\(.params.shop_id?)'
    query: sign
    time: timestamp
  oauth2:
    token_url: https://partner.shopeemobile.com/api/v2/auth/access_token/get
    client_id: "2001887"
    refresh_token: ${REFRESH_TOKEN}
    query: access_token
    request:
      signed: true
      query: {partner_id: .client_id}
      body: {partner_id: .client_id | tonumber, shop_id: 14701711, refresh_token: .refresh_token}
    reply: '{access_token, refresh_token, expires_in: .expire_in}'
tiktok:
  type: http
  url: https://open-api.tiktokglobalshop.com?app_key=29a39d&shop_cipher=ROW_abc
  success: .code == 0
  replies: [{when: .code == 105002, outcome: auth}, {when: .code == 36009002, outcome: wait}]
  sign:
    secret: ${APP_SECRET}
    over: '\(.secret)\(.path)\(.params | to_entries | map(.key + .value) | add)\(.body)\(.secret)'
    query: sign
    time: timestamp
  oauth2:
    token_url: https://auth.tiktok-shops.com/api/v2/token/refresh
    client_id: 29a39d
    client_secret: ${APP_SECRET}
    refresh_token: ${REFRESH_TOKEN}
    header: x-tts-access-token
    request:
      method: GET
      query: {app_key: .client_id, app_secret: .client_secret, grant_type: '"refresh_token"', refresh_token: .refresh_token}
    reply: '.data | {access_token, refresh_token, expires_at: .access_token_expire_in}'
