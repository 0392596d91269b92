connectors:
  shopee:
    about: Reads from a Shopee shop, whose pushes only name an order.
    settings:
      partner_id: integer
      partner_key: secret
      shop_id: integer
      refresh_token: {type: secret, about: "The first one. It works once, so no other program may use it"}
    url: https://partner.shopeemobile.com?partner_id=${partner_id}&shop_id=${shop_id}
    sign:
      secret: ${partner_key}
      over: '\(.params.partner_id)\(.path)\(.time)\(.token)\(.params.shop_id?)'
      query: sign
      time: timestamp
    oauth2:
      token_url: https://partner.shopeemobile.com/api/v2/auth/access_token/get
      client_id: ${partner_id}
      refresh_token: ${refresh_token}
      query: access_token
      request:
        signed: true
        query: {partner_id: .client_id}
        body: {partner_id: "${partner_id}", shop_id: "${shop_id}", refresh_token: .refresh_token}
      reply: '{access_token, refresh_token, expires_in: .expire_in}'
    success: (.error // "") == ""
    replies:
      - {when: '.error? | IN("error_auth", "error_sign")', outcome: auth}
      - {when: .error? == "error_param", outcome: failed}
      - {when: .error? == "error_server", outcome: unknown}
    operations:
      get_order:
        about: Gets one order.
        inputs:
          id: {type: text, about: "The order's number, ordersn in a push"}
          response_optional_fields: {type: text, optional: true, about: "More fields to return, with commas between them"}
        method: GET
        path: /api/v2/order/get_order_detail
        query:
          order_sn_list: $with.id
          response_optional_fields: $with.response_optional_fields // empty
        result: .response.order_list[0]
