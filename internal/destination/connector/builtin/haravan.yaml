connectors:
  haravan:
    about: Writes back to a Haravan store. A write may raise an order update, so start no flow on that event alone.
    settings:
      token: {type: secret, about: "An access token, such as a private app's"}
    url: https://apis.haravan.com
    headers: {Authorization: "Bearer ${token}"}
    rate: 4/s
    probe: {path: '/com/orders.json?limit=1&fields=id'}
    operations:
      add_tags:
        about: Adds tags to an order, and keeps those it has.
        inputs:
          order: {type: text, about: "The order's id"}
          tags: text or list
        path: /com/orders/\($with.order)/tags.json
        body:
          tags: '[$with.tags] | flatten | map(values | tostring) | join(",")'
        repeatable: true
        result: .order // .
        example: {tags: "da-xuat-kho"}
      set_stock:
        about: Sets quantities at a location. It never adds, so a repeat is harmless, but a late one can undo a sale made in between.
        inputs:
          inventory:
            type: object
            about: Also reason and note
            fields:
              location_id: integer
              line_items:
                type: list
                about: Best up to 100
                fields: {product_id: integer, product_variant_id: integer, quantity: number}
        path: /com/inventories/adjustorset.json
        body:
          inventory: |
            if ($with.inventory.type // "set") == "set" then $with.inventory + {type: "set"}
            else error("set_stock only sets, so leave type out / set_stock chỉ đặt số lượng, hãy bỏ type") end
        repeatable: true
        result: .inventory // .
        amend: {path: /com/inventories/adjustorset.json, repeatable: true}
        example: {id: 1001}
