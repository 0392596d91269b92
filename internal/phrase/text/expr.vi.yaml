expr:
  true_and_false: "`{{.Source}}` cho ra cả đúng lẫn sai; hãy viết rõ ý: `[{{.Source}}] | any` (chỉ cần một) hoặc `[{{.Source}}] | all` (tất cả)"
  failed: "`{{.Source}}` bị lỗi: {{.Cause}}"
  too_much_work: "biểu thức tính toán nhiều quá mức cho phép; hãy tìm vòng lặp không dừng, hoặc danh sách bị dò lại cho từng mục của một danh sách khác"
  too_large: "biểu thức cần hơn {{.MiB}} MiB bộ nhớ; hãy tìm range, repeat hay phép đệ quy không dừng, hoặc giá trị bị chép vào chính nó"
  too_many_values: "biểu thức cho ra hơn {{.Limit}} giá trị"
  several_values: "`{{.Source}}` cho ra {{.Count}} giá trị trong khi chỉ cần một; hãy đặt trong [ ] để tạo danh sách"
  no_body: "`{{.Source}}` không cho ra giá trị nào nên không có gì để gửi. Muốn bỏ một trường, hãy viết body thành từng dòng `tên: jq`; muốn bỏ qua bước này, hãy thêm `when`"
  reserved_name: "tên {{.Name}} đã được dành riêng; hãy chọn tên khác"
  normalize_needs_text: "`normalize` cần văn bản nhưng nhận được {{.Type}}"

  absent_field: "không có trường `{{.Path}}`; hãy sửa lại tên, hoặc viết `{{.Path}}?` nếu trường này có thể vắng"
  no_result: "không có `{{.Path}}`: bước đó không có kết quả, vì phản hồi rỗng hoặc quá lớn, hoặc có người xác nhận mà không nhập kết quả. Hãy viết `{{.Path}}?` nếu bước này không cần đến"
  key_field_missing: "`{{.Path}}` không có hoặc là null, nên mọi bản ghi như vậy sẽ trùng khoá; hãy sửa lại tên, hoặc dùng trường khác thay thế: `({{.Path}} // .id)`"
  key_part_null: "một phần của khoá là null, nên mọi bản ghi như vậy sẽ trùng khoá; hãy dùng trường khác thay thế, ví dụ `(.number // .id)`"
  key_parts_empty: "mọi phần lấy từ bản ghi đều rỗng, nên mọi bản ghi như vậy sẽ trùng khoá; hãy dùng một trường mà bản ghi nào cũng có"

  not_a_number: "cần một số nhưng nhận được văn bản không phải số. Nếu điều đó là bình thường, hãy cho giá trị mặc định: `(.amount | tonumber? // 0)`"
  grouped_text: 'cần một số nhưng nhận được văn bản có dấu ngăn cách, kiểu 500.000, có thể hiểu theo hai cách. Nếu là dấu hàng nghìn, hãy viết `gsub("[.,]"; "") | tonumber`; nếu là dấu chấm thập phân, hãy viết `fromjson`'
  text_plus_text: '`+` nhận hai văn bản đều chứa số. Để cộng, hãy viết `(.a | tonumber) + (.b | tonumber)`; để nối, hãy viết `"\(.a)\(.b)"`'
  text_plus_number: '`+` nhận một văn bản và một số. Để nối, hãy viết `"\(.a)\(.b)"`; để cộng, hãy thêm `tonumber` sau văn bản'
  add_texts: '`add` nhận các văn bản chứa số. Để tính tổng, hãy viết `map(tonumber) | add`; để nối, hãy viết `join("")`'
  division_by_zero: "phép chia cho 0; hãy kiểm tra số chia trước bằng `if`"
  out_of_range: "có một số dài hơn {{.Digits}} chữ số; hãy giữ nó ở dạng văn bản"

  far_future: "thời điểm này vượt quá năm 9999, có lẽ nó tính bằng mili giây; hãy viết `/ 1000` sau nó"
  not_a_time: "hàm ngày giờ cần một thời điểm nhưng nhận được văn bản, null hoặc đối tượng; hãy đọc văn bản bằng `fromdate` hoặc `strptime` trước, và kiểm tra null bằng `if`"
  rounded_key: "bản Motlan trước đã làm mất các chữ số cuối của một số trong khóa này, và có một lượt chạy mang khóa đó, {{.Run}}, có thể là của bản ghi này hoặc của bản ghi khác. Hãy xem ở hệ thống đích: nếu bản ghi này đã có thì bỏ qua lượt chạy này, nếu chưa thì chạy lại"
  no_such_day: "ngày này không có trong tháng; hãy sửa bản ghi, hoặc thứ tự của %d và %m"
  not_that_format: "`strptime` nhận được văn bản không theo định dạng {{.Format}}; hãy sửa bản ghi hoặc định dạng"
  not_iso_date: '`fromdate` đọc văn bản dạng 2027-03-31T18:30:05Z, kết thúc bằng Z hoặc độ lệch múi giờ. Với giờ không ghi múi, hãy viết `. + "+07:00" | fromdate`; với định dạng khác, hãy dùng `strptime`'

  ambiguous_number: "có số {{.Number}}, có thể hiểu theo hai cách"
  ambiguous_number_hint: "hãy viết {{.Thousands}} nếu dấu chấm ngăn hàng nghìn, hoặc {{.Decimal}} nếu là dấu thập phân"
  default_true: "có `// true`, không bao giờ cho ra false, vì // thay thế cả false"
  default_true_hint: "để là true trừ khi trường là false, hãy viết `{{.Path}} != false`"
  offset_by_hand: "tự cộng độ lệch múi giờ trước `strflocaltime` hoặc `localtime`, trong khi hai hàm này đã dùng múi giờ của cửa hàng"
  offset_by_hand_hint: "hãy bỏ phần cộng đó và đặt `timezone` cho cửa hàng; nếu thật sự cần lùi giờ, hãy viết `localtime | mktime + SỐ_GIÂY | strftime(…)`"
  foreign_braces: "có {{.Braces}}, sẽ bị gửi đi nguyên văn"
  foreign_braces_hint: 'chỗ điền giá trị trong văn bản được viết là \({{.Path}}); để gửi dấu ngoặc thật, hãy viết {{.Escaped}} thay cho {{.Open}}'
