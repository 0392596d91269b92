events:
  missing: "`on` cần có `events`, vì {{.Platform}} gửi mọi loại sự kiện về cùng một URL và loại nào cũng sẽ mở một lượt chạy"
  missing_hint: 'hãy viết `on: {source: {{.Source}}, events: ["{{.Event}}"]}`; muốn nhận mọi sự kiện thì viết `events: ["*"]`'
  near_miss: "{{.Platform}} không có sự kiện {{.Event}}, nên tên này sẽ không bao giờ khớp"
  near_miss_hint: "có phải bạn muốn viết `{{.Event}}`?"
  pattern: "{{.Event}} sẽ không bao giờ khớp, vì tên sự kiện không dùng được ký tự đại diện"
  pattern_hint: 'hãy liệt kê từng sự kiện; muốn nhận mọi sự kiện thì viết `events: ["*"]`'
  every_update: "`updates` không nhận `*`"
  every_update_hint: "hãy liệt kê từng sự kiện chỉ dùng để cập nhật lượt chạy, ví dụ `updates: [orders/cancelled]`"
