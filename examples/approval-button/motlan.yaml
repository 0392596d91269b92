version: 1
watchdog:
  heartbeat: ${HEARTBEAT_URL}

shops:
  truong-son:
    name: Xây dựng Trường Sơn
    owner: Hạnh
    notify: [office]
    mail: office
    vars: {approver: giamdoc@truongson.example}
    sources:
      button: {platform: token, secrets: ["${BUTTON_TOKEN}"], silence: 7d}
    destinations:
      office:
        type: email
        host: ${SMTP_HOST:-smtp.gmail.com}
        port: ${SMTP_PORT:-587}
        tls: ${SMTP_TLS:-starttls}
        username: ${SMTP_USER}
        password: ${SMTP_PASSWORD}
        from: Phòng kế toán <ketoan@truongson.example>
        recipients: [hanh@truongson.example] # for alerts
    flows: [approval]

flows:
  approval:
    on: {source: button}
    key: .number | normalize | ascii_upcase # the request, whoever clicks and however it is typed
    creator: .clicked_by
    watch: "[.supplier, .amount]"
    rules:
      - {value: .supplier, is: required, message: Thiếu nhà cung cấp}
      - {check: '.amount | type == "number" and . > 0', message: Số tiền phải là số lớn hơn 0}
    steps:
      - name: ask
        to: office
        recipients: $vars.approver
        subject: 'Đề nghị thanh toán \($key): \(.site)'
        text: |
          Kính gửi Giám đốc,

          Phòng kế toán xin duyệt đề nghị thanh toán \($key).

          Công trình: \(.site)
          Nhà cung cấp: \(.supplier)
          Số tiền: \(.amount_shown)
          Người gửi: \(.clicked_by)
