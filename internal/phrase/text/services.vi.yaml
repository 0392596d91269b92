login:
  password_or_oauth2: "nếu máy chủ thư đã tắt đăng nhập bằng mật khẩu thì giữ `oauth2`, nếu không thì giữ `password`"
  basic_in_url: "`token_url` chứa id và secret nên chúng sẽ được gửi hai lần, điều mà OAuth2 không cho phép"
  basic_in_url_hint: "hãy bỏ chúng khỏi URL, rồi đặt `oauth2.auth` bằng cách viết `auth: basic` cạnh `token_url`"
  secret_in_params: "với `auth: basic`, `client_secret` trong `params` làm secret bị gửi hai lần, điều mà OAuth2 không cho phép"
  secret_in_params_hint: "hãy bỏ nó khỏi `params`"
mail:
  answered: "máy chủ thư trả lời {{.Code}}: {{.Text}}"
  no_starttls: "chưa gửi gì: máy chủ không hỗ trợ STARTTLS; hãy kiểm tra `port` và `tls`"
  no_login: "máy chủ không cho đăng nhập bằng PLAIN hay LOGIN; hãy kiểm tra `tls`, hoặc bỏ `username`"
  no_xoauth2: "máy chủ không cho đăng nhập bằng XOAUTH2; hãy kiểm tra `tls`, hoặc thay `oauth2` bằng `username` và `password`"
  only_xoauth2: "máy chủ không nhận mật khẩu; hãy thay `password` bằng `oauth2: {token_url, client_id, client_secret}`"
  passwords_off: "máy chủ không còn nhận mật khẩu; hãy thay `password` bằng `oauth2: {token_url, client_id, client_secret}` ({{.Cause}})"
  daily_limit: "hộp thư đã chạm giới hạn gửi nên thư đang chờ ({{.Cause}})"
model:
  empty_input: "`input` rỗng nên mô hình sẽ bịa ra câu trả lời; hãy thêm `when` cho bước để bỏ qua trường hợp này"
  large_input: "`input` lớn hơn {{.KiB}} KiB; hãy chỉ lấy phần cần đọc"
  no_credit: "tài khoản đã hết tiền nên các lần gọi sẽ chờ đến khi nạp thêm ({{.Cause}})"
  too_large: "riêng yêu cầu này đã vượt giới hạn token của tài khoản nên chờ cũng không được; hãy gửi ít hơn bằng `input`, ví dụ `input: .text[:4000]`, hoặc xin nâng giới hạn, rồi chạy lại ({{.Cause}})"
doctor:
  sepay_resend: "Trong SePay, hãy đánh dấu \"Gọi lại Webhooks khi\" (mã trạng thái ngoài 200-299). Nếu không, giao dịch đến đúng lúc khởi động lại sẽ không được gửi lại. Khi đã bật, SePay thử 8 lần trong khoảng 33 phút, nên luồng vẫn cần có `reconcile`."
  sepay_verification: "Trong SePay, hãy chọn \"Không\" ở mục \"Là WebHooks xác thực thanh toán?\". Motlan trả `success: true` cho mọi giao dịch đã lưu, nên giao dịch nào cũng sẽ bị ghi là đã xác thực."
