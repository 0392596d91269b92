version: 1
watchdog:
  heartbeat: ${HEARTBEAT_URL}

shops:
  minh-phat:
    name: Điện máy Minh Phát
    owner: Ngọc
    notify: [accountants]
    hours: {mon-fri: 08:00-17:30}
    vars:
      app_id: ${MISA_APP_ID}
      company: minhphat
      debit: "1121"  # money in the bank
      credit: "131"  # owed by customers
      customer: KHLE # the code in MISA under which transfers are booked
      branch: 00000000-0000-0000-0000-000000000000 # the id in MISA of the branch that books them
      reason: 29     # MISA's reason: 29 collects from a customer, 34 is any other deposit
    sources:
      bank: {platform: sepay, secrets: ["${SEPAY_SECRET}"], silence: 8h}
      misa: {platform: misa, secrets: ["${MISA_APP_ID}"], silence: 8h}
    destinations:
      misa:
        type: http
        url: ${MISA_URL:-https://actapp.misa.vn}
        login:
          url: ${MISA_URL:-https://actapp.misa.vn}/api/oauth/actopen/connect
          body: {app_id: "${MISA_APP_ID}", access_code: "${MISA_ACCESS_CODE}", org_company_code: minhphat}
          token: .Data | fromjson | .access_token # Data is JSON inside a string
          header: X-MISA-AccessToken
          ttl: 11h
        success: .Success # MISA answers 200 to its errors too
        replies:
          - when: .ErrorCode? | IN("ExpiredToken", "InvalidToken", "InvalidAccessToken")
            outcome: auth # log in again
      sepay: # only read, to find the transfers whose webhook never came
        type: http
        url: ${SEPAY_URL:-https://my.sepay.vn}
        headers: {Authorization: "Bearer ${SEPAY_API_TOKEN}"}
        rate: 1/s
      accountants:
        type: zalo
        url: ${ZALO_BOT_URL:-https://bot-api.zaloplatforms.com}
        token: ${ZALO_BOT_TOKEN}
        chat: ${ZALO_BOT_CHAT}
    flows: [deposit, deposit-refused]

flows:
  deposit:
    on: {source: bank, events: [in]}
    when: .transferType == "in" # SePay's list also has the money that goes out
    key: .id
    label: .referenceCode
    rules:
      - {value: .transferAmount, is: "gt=0", message: Số tiền phải lớn hơn 0}
    mask: [.content, .description] # they often hold the payer's name
    steps:
      - name: voucher
        to: misa
        path: /apir/sync/actopen/save
        repeatable: true # the same org_refid updates the same proposal
        body:
          app_id: $vars.app_id
          org_company_code: $vars.company
          voucher:
            - voucher_type: 1 # thu tiền gửi
              org_refid: '"5e9a0000-0000-4000-8000-" + ("000000000000" + $key)[-12:]' # a UUID that ends in SePay's id
              org_refno: '"SEPAY" + $key'
              reftype: 1500
              org_reftype: 1500
              reason_type_id: $vars.reason
              branch_id: $vars.branch
              currency_id: '"VND"'
              refdate: .transactionDate[:10]
              posted_date: .transactionDate[:10]
              bank_account_number: .accountNumber
              account_object_code: $vars.customer
              journal_memo: .content
              total_amount: .transferAmount
              total_amount_oc: .transferAmount
              detail:
                - debit_account: $vars.debit
                  credit_account: $vars.credit
                  account_object_code: $vars.customer
                  amount: .transferAmount
                  amount_oc: .transferAmount
                  description: .content
        example: {Success: true}
    reconcile:
      at: "06:00"
      source:
        to: sepay
        # SePay does not say in which zone it reads these, so they cover both UTC and Vietnam's time.
        path: /userapi/transactions/list?limit=5000&transaction_date_min=\($from | fromdate | strftime("%F %T"))&transaction_date_max=\($to | fromdate + 7 * 3600 | strftime("%F %T"))
        # Keeps the window's rows, and gives them the webhook's names.
        items: >-
          .transactions
          | if length >= 5000 then error("SePay lists 5000 at most; shorten lookback") end
          | map(select(.transaction_date | strptime("%F %T") | mktime - 7 * 3600 | todate | . >= $from and . < $to))
          | map({id: (.id | tonumber), transactionDate: .transaction_date, accountNumber: .account_number,
                 content: .transaction_content, referenceCode: .reference_number,
                 transferType: (if (.amount_in | tonumber) > 0 then "in" else "out" end),
                 transferAmount: (.amount_in | tonumber)})

  # Success above only means "queued". MISA calls back with the result.
  deposit-refused:
    on: {source: misa, events: ["1"]}
    when: .success != true and .error_code != "IsCreatedVoucher" # that one is booked already
    key: .org_refid
    steps:
      - name: tell
        to: accountants
        text: 'MISA từ chối giao dịch SePay \(.org_refid[-12:] | sub("^0+"; "")) (\(.error_code // "không rõ lý do")). Hãy nhập tay.'
        repeatable: true
