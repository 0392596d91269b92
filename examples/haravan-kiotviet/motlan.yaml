version: 1
watchdog:
  heartbeat: ${HEARTBEAT_URL}

shops:
  hoa-my:
    name: Mỹ phẩm Hoa Mỹ
    owner: Lan
    notify: [packers]
    hours: {mon-sat: 08:00-21:00}
    vars:
      branch: 40112 # from GET /branches at KiotViet
    sources:
      web: {platform: haravan, secrets: ["${HARAVAN_SECRET}"]}
    destinations:
      kiotviet:
        type: kiotviet
        retailer: ${KIOTVIET_RETAILER}
        client_id: ${KIOTVIET_CLIENT_ID}
        client_secret: ${KIOTVIET_CLIENT_SECRET}
      packers:
        type: telegram
        url: ${TELEGRAM_URL:-https://api.telegram.org}
        token: ${TELEGRAM_TOKEN}
        chat: ${TELEGRAM_CHAT}
        rate: 20/m
    flows: [stock-slip]

flows:
  stock-slip:
    on: {source: web, events: [orders/create]} # the preset adds edits and cancellations
    key: .id
    label: .name
    rules:
      - {check: .line_items | length > 0, message: Đơn không có hàng}
      - {value: ".line_items[].sku", is: required, message: Có mặt hàng thiếu mã SKU}
      - {value: ".line_items[].quantity", is: "gt=0", message: Số lượng phải lớn hơn 0}
    mask: [.note]
    steps:
      - name: slip
        to: kiotviet
        do: create_order
        with:
          branch: $vars.branch
          description: '"Haravan \(.name)"'
          lines: '[.line_items[] | {sku, quantity, price}]'
        # A cancellation takes the slip back. After shipping it goes to a person, as an edit does.
        undo:
          when: &not_shipped .fulfillment_status? | IN("fulfilled", "partial") | not
      - name: tell
        to: packers
        text: 'Đóng gói \(.name), phiếu \($steps.slip.code): \([.line_items[] | "\(.quantity) × \(.sku)"] | join(", "))'
        repeatable: true
        amend: ignore # the group gets the notice about the slip
        undo:
          when: *not_shipped
          text: 'Đừng đóng gói \(.name): đơn đã hủy'
          repeatable: true
