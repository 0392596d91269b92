connectors:
  sapo:
    about: Writes back to a Sapo store. A write may raise an order update, so start no flow on that event alone.
    settings:
      store: {type: text, pattern: '[\w-]+', about: "Its name, as in NAME.mysapo.net"}
      access_token: {type: secret, optional: true, about: "An app's token, in place of api_key and api_secret"}
      api_key: {type: text, optional: true, about: "A private app's"}
      api_secret: {type: secret, optional: true}
    url: https://${store}.mysapo.net
    headers: {X-Sapo-Access-Token: "${access_token}"}
    username: ${api_key}
    password: ${api_secret}
    rate: 38/m # the lower of its two reported limits is 40 calls a minute
    concurrency: 1 # two merges at once would lose a tag
    probe: {path: '/admin/orders.json?limit=1&fields=id'}
    operations:
      add_tags:
        about: Adds tags of up to 40 characters to an order. It reads those that the order has, and writes them all.
        inputs:
          order: {type: integer, about: "The order's id"}
          tags: text or list
        before:
          path: /admin/orders/\($with.order).json
          result: '.order | select(type == "object") | [.tags // empty]'
          example: '[]'
        method: PUT
        path: /admin/orders/\($with.order).json
        body:
          order:
            id: $with.order
            tags: |
              [$before, $with.tags] | flatten | map(values | tostring | split(",")[] | gsub("^\\s+|\\s+$"; "") | select(. != ""))
              | reduce .[] as $tag ([]; if any(.[]; . == $tag) then . else . + [$tag] end) | join(", ")
        repeatable: true
        result: .order
        example: {id: 1001, tags: "da-xuat-kho"}
