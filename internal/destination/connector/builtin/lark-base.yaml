connectors:
  lark-base:
    about: One Lark Base. With advanced permissions on, the app needs manage rights, or its searches find nothing.
    settings:
      app_id: text
      app_secret: secret
      app_token: {type: text, pattern: '[\w-]+', about: "The Base's id, after /base/ in its address"}
      key_field: {type: text, default: Key, about: "A text column that each table has for Motlan's keys"}
    url: https://open.larksuite.com
    login:
      url: https://open.larksuite.com/open-apis/auth/v3/tenant_access_token/internal
      body: {app_id: "${app_id}", app_secret: "${app_secret}"}
      token: '"Bearer " + .tenant_access_token'
      ttl: 25m # it gives the same token again until under 30 minutes remain
    rate: 20/s
    concurrency: 1 # it refuses two writes to one table at once
    # Only the codes that begin with 1254 blame the request.
    success: if .code == 0 then true elif .code | tostring | startswith("1254") then false else null end
    replies:
      - {when: .code? == 99991663, outcome: auth}
      - {when: .code? == 1254290, outcome: wait}
      - {when: '.code? | IN(1254291, 1254607)', outcome: retry}
      - {when: '.code? | IN(1255001, 1255002, 1255040)', outcome: unknown}
    operations:
      add_row:
        about: Adds a record. Dates are milliseconds. A whole number of over 15 digits becomes text, since Lark would round it.
        inputs:
          table: {type: text, about: "The table's id, which begins with tbl"}
          values: {type: object, about: The cells by column name}
        path: /open-apis/bitable/v1/apps/\($settings.app_token)/tables/\($with.table)/records
        query: {client_token: '$step_key[:14] + "4" + $step_key[15:]'} # it takes only a UUID of version 4
        body:
          fields: |
            def too_long: type == "number" and (tostring | scan("^-?[0-9]+") | ltrimstr("-") | length) > 15;
            if $with.values | has($settings.key_field)
            then error("this column is for Motlan's keys / cột này dành cho khóa của Motlan: \($settings.key_field)")
            else ($with.values | map_values(if too_long then tostring else . end)) + {($settings.key_field): $step_key} end
        replies:
          - {when: '.code? | IN(1254608, 1255006)', outcome: exists}
        result: .data.record
        lookup:
          first: false
          method: POST
          path: /open-apis/bitable/v1/apps/\($settings.app_token)/tables/\($with.table)/records/search
          query: {page_size: 500}
          body:
            filter:
              conjunction: '"and"'
              conditions: [{field_name: $settings.key_field, operator: '"is"', value: [$step_key]}]
          found: .data | if type == "object" then .items // [] else null end
          match: .fields[$settings.key_field]? | tojson | contains($step_key) # text comes bare, or as a list of parts
          next: 'if .data.has_more? then {page_token: .data.page_token} else null end'
        example: {record_id: recA1b2C3d4}
