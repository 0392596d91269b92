list:
  bad_url: "`api.url` không phải là một URL"
  bad_link: "liên kết đến trang tiếp theo không phải là một URL"
  no_orders: "phản hồi không có danh sách đơn; hãy kiểm tra `api` của nguồn"
  ended_early: "danh sách kết thúc khi chưa đủ tổng số mà nền tảng đã báo"
  undated_order: "có đơn không đọc được {{.Field}}"
