reconcile:
  missed_at_target: "webhook của đơn không về, nhưng nơi nhận đã có đơn này. Nếu đã nhập tay thì bỏ đơn"
  needs_when: "nhìn vào danh sách, `reconcile` không biết đơn nào đã có sự kiện {{.Event}}, nên sẽ coi mọi đơn là bị sót"
  needs_when_hint: "thêm `when` cho luồng để chọn các đơn đó, ví dụ `when: .status == \"paid\"`; nếu đơn nào trong danh sách cũng đã có sự kiện này, hãy viết `when: true`"
  event_not_shown: "danh sách không cho biết đơn đã có sự kiện {{.Event}} hay chưa; hãy thêm `when` cho luồng để chọn các đơn đó"
  no_credentials: "`api` của {{.Platform}} chưa có thông tin đăng nhập"
  no_credentials_hint: "hãy điền `token`, hoặc điền `{{.ID}}` và `{{.Secret}}`"
  list_refused: "{{.Cause}}; hãy kiểm tra thông tin đăng nhập và url trong `api` của nguồn"
