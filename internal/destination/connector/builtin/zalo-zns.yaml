connectors:
  zalo-zns:
    about: Zalo's template messages (ZNS, now ZBS), by phone number.
    settings:
      app_id: text
      secret_key: {type: secret, about: "The app's"}
      refresh_token: {type: secret, about: "The first one. It works once, so no other program may use it"}
    url: https://business.openapi.zalo.me
    oauth2:
      token_url: https://oauth.zaloapp.com/v4/oa/access_token
      client_id: ${app_id}
      client_secret: ${secret_key}
      refresh_token: ${refresh_token}
      header: access_token
      request:
        headers: {secret_key: '\(.client_secret)'}
        form: {app_id: .client_id, grant_type: '"refresh_token"', refresh_token: .refresh_token}
    # Only these codes are known to mean that nothing was sent.
    success: if .error == 0 then true elif .error | IN(-108, -109, -118, -137, -1121, -1122) then false else null end
    replies:
      - {when: '.error? | IN(-124, -216, -220)', outcome: auth}
      - {when: .error? == -32, outcome: wait}
    operations:
      # Nothing says that tracking_id stops a repeat, and a status is found only by Zalo's own id, so there is no guard.
      send_template:
        about: Sends a template message.
        open: true
        inputs:
          phone: {type: text, about: It begins with 84 or 0}
          template_id: text
          template_data: object
          tracking_id: {type: text, default: $step_key, about: The event user_received_message returns it}
        path: /message/template
        body: $with
        result: .data
        example: {msg_id: a4d0243feee163bd3af2}
