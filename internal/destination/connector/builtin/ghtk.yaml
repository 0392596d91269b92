connectors:
  ghtk:
    about: Giao Hàng Tiết Kiệm. For its test system, set url to https://services-staging.ghtklab.com.
    settings:
      token: secret
      client_source: {type: text, optional: true, about: "Your partner code, sent as X-Client-Source"}
    url: https://services.giaohangtietkiem.vn
    headers: {Token: "${token}", X-Client-Source: "${client_source}"}
    success: .success
    probe:
      path: /services/shipment/v2/partner_id:motlan-doctor
      replies: [{status: 200, outcome: done}, {status: 404, outcome: done}] # there is no such shipment
    operations:
      create_shipment:
        about: Makes a shipment. Its result has the label.
        open: true
        inputs:
          products:
            type: list
            fields:
              name: text
              weight: {type: number, about: Kilograms}
              quantity: {type: integer, optional: true}
          order:
            type: object
            about: Also the pick_ fields, the province, the district, the ward and the hamlet
            fields:
              id: {type: text, default: $key, about: Your reference. GHTK makes one shipment for each}
              name: text
              tel: text
              address: text
              pick_money: {type: integer, optional: true}
              value: {type: integer, optional: true}
        path: /services/shipment/order/?ver=1.5
        body: $with
        resend: {reference: $with.order.id, within: 365d}
        replies:
          - {when: .error?.code? == "ORDER_ID_EXIST", outcome: exists}
        result: '.order // (.error | {"label": .ghtk_label, partner_id})'
        example: {label: S1.A1.17373471, partner_id: "1001"}
