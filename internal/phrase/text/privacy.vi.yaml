privacy:
  published_secret: "`{{.Placeholder}}` được công bố cùng các ví dụ nên không phải là bí mật; hãy thay bằng giá trị của bạn, trong .env hoặc tệp cấu hình"
  weak_token: "{{.Key}} quá dễ đoán; hãy dùng từ {{.Length}} ký tự ngẫu nhiên trở lên, ví dụ từ `openssl rand -hex 16`, hoặc bỏ nó đi"
  other_source: "sự kiện này đến từ {{.Source}}, còn {{.Flow}} nhận từ {{.Wanted}}"
