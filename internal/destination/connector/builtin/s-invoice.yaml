connectors:
  s-invoice:
    about: Viettel S-Invoice, with signing on the server (HSM).
    settings:
      username: text
      password: secret
      tax_code: {type: text, about: "The seller's"}
    url: https://api-vinvoice.viettel.vn
    login:
      url: https://api-vinvoice.viettel.vn/auth/login
      body: {username: "${username}", password: "${password}"}
      token: '"access_token=" + .access_token'
      header: Cookie
    timeout: 90s # two calls that overlap make two invoices, and it asks for 90 s
    concurrency: 1 # times must not go back within a series
    replies:
      - {status: 500, when: .message? == "GENERAL", outcome: maybe_auth} # an expired token, or any other fault
      - {when: 'if type == "string" then contains("invalid_token") else .error? == "invalid_token" end', outcome: auth}
    operations:
      issue_invoice:
        about: Issues an invoice. Its invoiceNo can be empty at first. Take times from the record, since a resend must be the same bytes.
        open: true
        inputs:
          generalInvoiceInfo:
            type: object
            fields:
              templateCode: text
              invoiceSeries: text
              transactionUuid: {type: text, default: $step_key, about: "Your reference, of 10 to 36 characters"}
          buyerInfo: {type: object, optional: true}
          payments: {type: list, optional: true}
          itemInfo: {type: list, optional: true}
          taxBreakdowns: {type: list, optional: true}
          summarizeInfo: {type: object, optional: true}
        path: /services/einvoiceapplication/api/InvoiceAPI/InvoiceWS/createInvoice/\($settings.tax_code)
        body: |
          if $with.generalInvoiceInfo.transactionUuid | length | . >= 10 and . <= 36 then $with
          else error("transactionUuid must have 10 to 36 characters / transactionUuid phải dài từ 10 đến 36 ký tự") end
        resend: {reference: $with.generalInvoiceInfo.transactionUuid, within: 3d}
        success: if .errorCode == null and (.result | type) == "object" then true else null end
        result: .result
        example: {invoiceNo: C27TAA1, reservationCode: A1B2C3D4E5}
