connectors:
  ghn:
    about: Giao Hàng Nhanh. For its test system, set url to https://dev-online-gateway.ghn.vn.
    settings:
      token: secret
      shop_id: integer
    url: https://online-gateway.ghn.vn/shiip/public-api
    headers: {Token: "${token}", ShopId: "${shop_id}"}
    success: .code == 200 // null
    replies:
      - {status: 200, when: .code? == 400, outcome: failed}
    probe:
      method: POST
      path: /v2/shipping-order/detail-by-client-code
      body: {client_order_code: '"motlan-doctor"'}
      replies: [{status: 400, outcome: done}, {status: 404, outcome: done}] # there is no such shipment
    operations:
      create_shipment:
        about: Makes a shipment. GHN also asks for the ward, the province, the size, the service, who pays, and content or items.
        open: true
        inputs:
          client_order_code: {type: text, default: $key, about: "Your reference, of up to 50 characters. GHN makes one shipment for each"}
          to_name: text
          to_phone: text
          to_address: text
          weight: {type: integer, about: Grams}
          to_ward_name: {type: text, optional: true}
          to_district_name: {type: text, optional: true, about: "For a two-level address, leave it empty and add is_new_to_address"}
          to_province_name: {type: text, optional: true}
          length: {type: integer, optional: true, about: Centimetres}
          width: {type: integer, optional: true}
          height: {type: integer, optional: true}
          service_type_id: {type: integer, optional: true, about: "2 under 20 kg, else 5"}
          payment_type_id: {type: integer, optional: true, about: "1 if the shop pays, 2 if the buyer does"}
          required_note: {type: text, optional: true, about: "KHONGCHOXEMHANG, CHOXEMHANGKHONGTHU or CHOTHUHANG"}
          cod_amount: {type: integer, optional: true}
          content: {type: text, optional: true}
          items: {type: list, optional: true}
        path: /v2/shipping-order/create
        # If GHN cut a longer reference short, it would answer with the shipment of another that begins alike.
        body: |
          if ($with.client_order_code | length) <= 50 then $with
          else error("client_order_code has over 50 characters / client_order_code dài quá 50 ký tự") end
        resend: {reference: $with.client_order_code, within: 365d}
        result: .data
        undo:
          path: /v2/switch-status/cancel
          body: {order_codes: [$result.order_code], reason_code: '"GHN-CO003"'}
          success: if .code == 200 then .data[0].result else null end
          lookup: # a second cancellation is refused
            first: false
            method: POST
            path: /v2/shipping-order/detail-by-client-code
            body: {client_order_code: ($sent.client_order_code // $key | tostring)}
            success: .code == 200
            found: '[.data] | flatten' # a list in its documentation, and an object in practice
            match: .order_code == $result.order_code and .status? == "cancel"
        example: {order_code: GHN8A7B6, total_fee: 22000}
