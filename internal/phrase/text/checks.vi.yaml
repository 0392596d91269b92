vars:
  absent: "{{.Path}} không có trong `vars` của {{.Shops}}, nên giá trị sẽ là null"
  near_hint: "có phải bạn muốn viết `{{.Name}}`?"
  absent_hint: "hãy thêm nó vào `vars` của cửa hàng, hoặc cho nó một giá trị mặc định: {{.Path}}"
  ambiguous: "`{{.Number}}` có thể hiểu là hàng nghìn, cũng có thể là số thập phân"
  ambiguous_hint: "hãy viết {{.Thousands}} hoặc {{.Decimal}}"
key:
  per_delivery: "khóa này đọc {{.Read}}, là thứ thay đổi theo từng lần gửi, nên bản ghi được gửi lại sẽ bị ghi thêm lần nữa"
  per_delivery_hint: "hãy dùng thứ định danh chính đơn hàng, ví dụ `key: .id`; nếu mỗi lần gửi là một việc riêng, hãy thêm `per_delivery: true` vào luồng"
  reconciled: "không thể đối soát một luồng có khóa theo từng lần gửi: đơn trong danh sách không thuộc lần gửi nào, nên đơn nào cũng bị coi là sót"
  reconciled_hint: "hãy bỏ `reconcile`, hoặc đặt khóa theo đơn hàng, ví dụ `key: .id`"
  payment: "với {{.Platform}}, một đơn có thể được thanh toán nhiều lần, và nếu khóa thiếu `{{.ID}}` thì lần thứ hai sẽ bị coi là bản sao của lần đầu"
  payment_hint: "hãy đưa `{{.ID}}` vào khóa; bước nào chỉ làm một lần cho mỗi đơn thì dùng `once`"
  stripe_event: "với stripe, `.id` là mã của sự kiện, nên hai sự kiện về cùng một khoản thanh toán sẽ bị ghi hai lần"
  stripe_event_hint: "hãy viết `key: .data.object.id`; nếu mỗi sự kiện là một việc riêng, hãy thêm `per_delivery: true` vào luồng"
lookup_collision:
  same: "hai cửa hàng {{.First}} và {{.Second}} sẽ gửi cùng một yêu cầu tra cứu, nên khi trùng số đơn, cửa hàng sau sẽ tưởng phiếu của cửa hàng trước là của mình"
  hint: "hãy gửi `ref: $step_key` trong body của bước rồi tra cứu theo đó: `path: '/slips?ref=\\($step_key)'`; hoặc đưa `$shop`, hay một `$vars` khác nhau giữa các cửa hàng, vào cả lệnh ghi lẫn lệnh tra cứu"
rule:
  min_max: "{{.Tag}} có thể hiểu là giá trị của số hoặc độ dài của chuỗi, mà số điện thoại hay giá tiền dạng chuỗi thì hiểu được cả hai cách"
  min_max_hint: "hãy viết {{.Value}} để so giá trị, hoặc {{.Length}} để so độ dài của chuỗi hay danh sách"
  ambiguous: "số trong {{.Tag}} có thể hiểu là hàng nghìn, cũng có thể là số thập phân"
  ambiguous_hint: "hãy viết {{.Thousands}} hoặc {{.Decimal}}"
