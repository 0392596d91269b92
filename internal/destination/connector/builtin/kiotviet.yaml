connectors:
  kiotviet:
    about: KiotViet Retail, through its public API.
    settings:
      retailer: {type: text, pattern: '[\w-]+', about: "The shop's name, as in NAME.kiotviet.vn"}
      client_id: {type: text, about: "From the shop's API settings"}
      client_secret: {type: secret, about: "From the shop's API settings"}
    url: https://public.kiotapi.com
    headers: {Retailer: "${retailer}"}
    oauth2:
      token_url: https://id.kiotviet.vn/connect/token
      client_id: ${client_id}
      client_secret: ${client_secret}
      params: {scopes: PublicApi.Access}
    rate: 80/m # it allows 5,000 reads an hour
    replies:
      - {when: .responseStatus?.errorCode? == "TokenException", outcome: auth}
    probe: {path: '/customers?pageSize=1'}
    operations:
      create_order:
        about: Makes an order (đặt hàng), with Motlan's key at the end of its description. Leave the key there.
        inputs:
          branch: {type: integer, about: "The branch's id"}
          lines:
            type: list
            about: Other fields of a line are sent too, so give them KiotViet's names
            fields:
              sku: {type: text, about: "The product's code in KiotViet"}
              quantity: number
              price: number
          customer: {type: integer, optional: true, about: "An id, as add_customer gives it"}
          description: {type: text, optional: true}
          discount: {type: number, optional: true}
          more: {type: object, optional: true, about: "Other fields under KiotViet's names, such as orderDelivery. With makeInvoice, a cancellation goes to a person"}
        path: /orders
        body: |
          {
            branchId: $with.branch,
            description: ([$with.description // empty, "[motlan:\($step_key)]"] | join(" ")),
            orderDetails: [$with.lines[] | del(.sku) + {productCode: .sku}]
          } + ({customerId: $with.customer?, discount: $with.discount?} | with_entries(select(.value != null)))
          | reduce ($with.more // {} | to_entries[]) as $field (.;
              if any(keys[]; ascii_downcase == ($field.key | ascii_downcase))
              then error("more cannot set what another input does / more không được đặt trường của đầu vào khác: \($field.key)")
              else .[$field.key] = $field.value end)
        replies:
          - {status: 200, when: .id? == null, outcome: unknown}
        # Orders cannot be searched by text, so this reads their list. It stops early only on a page that is seen to be
        # newest first, and is two weeks older than the event: after a restore, the event may be newer than the write.
        # Pages overlap, so that an order is not passed over when another leaves the list.
        lookup:
          first: false
          path: /orders
          query:
            branchIds: $with.branch
            customerIds: $with.customer // empty
            orderBy: '"createdDate"'
            orderDirection: '"Desc"'
            pageSize: 100
            currentItem: 0
          found: .data
          match: .description // "" | contains("[motlan:\($step_key)]")
          next: |
            ($event.received_at | fromdate - 14 * 86400 | strftime("%Y-%m-%d")) as $oldest
            | [.data[] | .createdDate // ""] as $times
            | ($times | length) as $count
            | ($query.currentItem | tonumber) as $first
            | if $count == 0 or $first + $count >= (.total // infinite) then null
              elif $times == ($times | sort | reverse) and $times[0] > $times[-1] and $times[-1] != "" and $times[-1] < $oldest then null
              else {currentItem: ($first + $count - ($count / 20 | floor))} end
        undo:
          when: $sent.more.makeInvoice // false | not # deleting the order would leave its invoice
          method: DELETE
          path: /orders/\($result.id)?IsVoidPayment=true
          repeatable: false # a second one is refused
          lookup:
            first: false
            path: /orders/\($result.id)
            found: '[.]'
            match: .statusValue | normalize | IN("đã hủy", "đã huỷ")
        example: {id: 880001, code: DH000001}
      add_customer:
        about: Adds a customer, or finds the one who has this code or phone.
        inputs:
          branch: {type: integer, about: "The branch's id"}
          code: {type: text, about: Your own code for the customer}
          name: text
          phone: {type: text, optional: true}
        path: /customers
        body:
          branchId: $with.branch
          code: $with.code
          name: $with.name
          contactNumber: $with.phone // "" | select(. != "")
        replies:
          - status: 420
            when: |
              .responseStatus? | .errorCode? == "KvValidateCustomerException"
              and (.message // "" | normalize | contains("đã tồn tại") and test("mã khách hàng|số điện thoại"))
            outcome: exists
          - {status: 200, when: '(.data? // .).id? == null', outcome: unknown}
        result: .data // .
        # It asks by code, and then by phone. A row may lack the phone, and then counts only if it is the one answer
        # to a whole number.
        lookup:
          path: /customers
          query: {code: $with.code, pageSize: 100, currentItem: 0}
          found: |
            if $query.contactNumber == null then .data | map(select((.code // "" | normalize) == ($with.code | normalize)))
            elif (.total // 1) == 1 and (.data | length) == 1 and (.data[0].contactNumber // "") == ""
              and ($with.phone | gsub("[^0-9]"; "") | length) >= 9
            then [.data[0] + {contactNumber: $with.phone}]
            else .data end
          match: |
            (.code // "" | normalize) == ($with.code | normalize)
            or ($with.phone // "") != "" and (.contactNumber // "") == $with.phone
          next: |
            (($query.currentItem | tonumber) + (.data | length)) as $seen
            | if (.data | length) > 0 and $seen < (.total // 0) then {currentItem: $seen}
              elif $query.code? != null and ($with.phone // "") != "" then {code: null, contactNumber: $with.phone, currentItem: 0}
              else null end
        undo: ignore # the customer may have been there before, and may have other orders
        example: {id: 550001, code: KH000001}
