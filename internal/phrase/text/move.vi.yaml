move:
  not_paused: "hệ thống cũ của cửa hàng có thể vẫn chạy tiếp sau khi sao lưu"
  not_checked: "cửa hàng được chuyển đi trước khi đơn này được đối chiếu"
  decided_early: "{{.By}} đã xử lý đơn này ở đây trước khi cửa hàng được chuyển đến, khi chưa có dữ liệu của hệ thống cũ. Hãy xem lại, rồi bỏ đơn hoặc chạy lại"
  awaited: "cửa hàng đang được chuyển đến đây, và khi chưa khôi phục thì đơn sẽ bị ghi hai lần; hãy chạy `motlan restore --shop`, hoặc `motlan resume SHOP --not-moved` nếu cửa hàng không đến từ hệ thống nào khác"
  unfinished: "cửa hàng đang được chuyển đến đây và chưa khôi phục xong; hãy chờ, hoặc chạy lại `motlan restore --shop`"
  left: "cửa hàng đang được chuyển sang hệ thống khác, nên đơn sẽ bị ghi hai lần; hãy dùng hệ thống mới, hoặc chạy `motlan resume SHOP --not-moved` nếu chưa và sẽ không khôi phục bản sao lưu nào của cửa hàng"
