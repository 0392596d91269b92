connectors:
  tiktok-shop:
    about: Reads from a TikTok shop, whose pushes only name an order.
    settings:
      app_key: {type: text, pattern: '[\w-]+'}
      app_secret: secret
      shop_cipher: {type: text, pattern: '[\w-]+'}
      refresh_token: {type: secret, about: The first one. No other program may use it}
    url: https://open-api.tiktokglobalshop.com?app_key=${app_key}&shop_cipher=${shop_cipher}
    sign:
      secret: ${app_secret}
      over: '\(.secret)\(.path)\(.params | to_entries | map(.key + .value) | add)\(.body)\(.secret)'
      query: sign
      time: timestamp
    oauth2:
      token_url: https://auth.tiktok-shops.com/api/v2/token/refresh
      client_id: ${app_key}
      client_secret: ${app_secret}
      refresh_token: ${refresh_token}
      header: x-tts-access-token
      request:
        method: GET
        query: {app_key: .client_id, app_secret: .client_secret, grant_type: '"refresh_token"', refresh_token: .refresh_token}
      reply: '.data | {access_token, refresh_token, expires_at: .access_token_expire_in}'
    rate: 50/s
    success: .code == 0
    replies:
      - {when: '.code? | IN(105002, 106001)', outcome: auth}
      - {when: .code? == 36009002, outcome: wait}
    operations:
      get_order:
        about: Gets one order.
        inputs:
          id: {type: text, about: "The order's id, order_id in a push"}
        method: GET
        path: /order/202507/orders
        query: {ids: $with.id}
        result: .data.orders[0]
