connectors:
  viettel-post:
    about: Viettel Post. For its test system, set url to https://partnerdev.viettelpost.vn.
    settings:
      token: {type: secret, about: "The one from Viettel Post's website"}
    url: https://partner.viettelpost.vn
    login:
      url: https://partner.viettelpost.vn/v2/user/LoginVTP
      body: {token: "${token}"}
      token: .data.token
      header: Token
    success: if .error == false then true elif .error == true and (.status // 0) < 500 then false else null end
    replies:
      - {when: '.message? // "" | tostring | test("token invalid"; "i")', outcome: auth}
    operations:
      # What a duplicate answers is not documented, and nothing finds a shipment by its reference, so there is no guard.
      create_shipment:
        about: Makes a shipment. A text of over 150 bytes stops the run. After a lost reply, look for its callback before you decide.
        open: true
        inputs:
          ORDER_NUMBER: {type: text, default: $key, about: Your reference}
          SENDER_FULLNAME: text
          SENDER_PHONE: text
          SENDER_ADDRESS: text
          RECEIVER_FULLNAME: text
          RECEIVER_PHONE: text
          RECEIVER_ADDRESS: text
          ORDER_PAYMENT: {type: integer, about: 1 to 4}
          ORDER_SERVICE: text
        path: /v2/order/createOrderNlp
        body: |
          [$with | to_entries[] | select(.value | type == "string" and utf8bytelength > 150) | .key] as $long
          | if $long == [] then $with + {CHECK_UNIQUE: true} else error("over 150 bytes / dài quá 150 byte: \($long | join(", "))") end
        result: .data
        example: {ORDER_NUMBER: "15878180012"}
