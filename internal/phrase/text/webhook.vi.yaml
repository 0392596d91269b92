verify:
  unsigned: "yêu cầu không có chữ ký hay token ở nơi mà nền tảng này vẫn đặt"
  mismatch: "chữ ký hoặc token không khớp với khóa bí mật nào của nguồn"
  bad_timestamp: "thời điểm được ký không phải là giờ Unix tính bằng giây"
  clock_skew: "lệch đồng hồ: thời điểm được ký cách giờ của máy chủ này {{.Skew}}, mà chỉ cho phép {{.Limit}}; hãy kiểm tra cả hai đồng hồ"
split:
  no_record: "nội dung không có bản ghi nào"
  too_many_records: "nội dung có {{.Count}} bản ghi, mà giới hạn là {{.Limit}}; hãy gửi từng đợt nhỏ hơn"
  expression: "biểu thức của nguồn: {{.Cause}}"
  lark_undecrypted: "nội dung có chữ ký đúng, nhưng Encrypt Key không giải mã được"
  kiotviet_data: "Data của một thông báo không phải là danh sách"
  misa_data: "không đọc được `data`: {{.Cause}}"
