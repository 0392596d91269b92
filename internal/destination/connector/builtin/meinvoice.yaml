connectors:
  meinvoice:
    about: MISA meInvoice, with signing on the server (HSM). For its test system, set url to https://testapi.meinvoice.vn.
    settings:
      appid: {type: text, about: MISA issues it}
      taxcode: text
      username: text
      password: secret
    url: https://api.meinvoice.vn/api/integration
    login:
      url: https://api.meinvoice.vn/api/integration/auth/token
      body: {appid: "${appid}", taxcode: "${taxcode}", username: "${username}", password: "${password}"}
      token: '"Bearer " + (.Data // .data)'
      ttl: 50m
    timeout: 60s
    concurrency: 1 # one call at a time for each series
    # The letter case of its names varies, and a list may be JSON inside a string.
    rewrite: |
      (["Success", "ErrorCode", "Data", "PublishInvoiceResult", "RefID", "TransactionID", "InvNo", "InvSeries", "PublishStatus"]
        | map({key: ascii_downcase, value: .}) | from_entries) as $names
      | def named: if type == "object" then with_entries(.key |= ($names[ascii_downcase] // .)) else . end;
        def rows: (if type == "string" then (fromjson? // .) else . end) | if type == "array" then map(named) else . end;
        named | .Data |= rows | .PublishInvoiceResult |= rows
    success: .Success
    replies:
      - {when: '.ErrorCode? | IN("TokenExpiredCode", "UnAuthorize")', outcome: auth}
    operations:
      issue_invoice:
        about: Issues one invoice. For several, use each.
        open: true
        inputs:
          InvoiceData:
            type: list
            about: One invoice, with its buyer, its totals, OriginalInvoiceDetail and TaxRateInfo
            fields:
              RefID: {type: text, default: $step_key, about: Your reference}
              InvSeries: text
          SignType: {type: integer, default: 2}
        path: /invoice
        body: |
          if ($with.InvoiceData | length) == 1 then {PublishInvoiceData: null} + $with
          else error("InvoiceData must hold one invoice / InvoiceData phải có đúng một hóa đơn") end
        resend: {reference: '$with.InvoiceData[0].RefID', within: 365d}
        replies:
          - {when: 'IN(.ErrorCode?, .PublishInvoiceResult?[0]?.ErrorCode?; "DuplicateInvoiceRefID", "InvoiceDuplicated")', outcome: exists}
          - {when: 'IN(.ErrorCode?, .PublishInvoiceResult?[0]?.ErrorCode?; "InvoiceNumberNotCotinuous")', outcome: retry}
        # Only the invoice's own row refuses it. Nothing says that a call which fails as a whole has issued none.
        success: |
          .PublishInvoiceResult[0]? as $row
          | if ($row.ErrorCode // "") != "" then false
            elif .Success == true and ($row.TransactionID // "") != "" then true
            else null end
        result: .PublishInvoiceResult[0]
        lookup:
          method: POST
          path: /invoice/status
          query:
            invoiceWithCode: $with.InvoiceData[0].InvSeries[1:2] != "K"
            invoiceCalcu: $with.InvoiceData[0].InvSeries[4:5] == "M"
            inputType: 2
          body: ['$with.InvoiceData[0].RefID']
          success: .Success
          found: .Data // []
          match: .PublishStatus == 1 and (.RefID // $with.InvoiceData[0].RefID | normalize) == ($with.InvoiceData[0].RefID | normalize)
        example: {RefID: 0b1c2d3e-0000-8000-8000-000000000001, TransactionID: A1B2C3D4E5, InvNo: "00000001"}
