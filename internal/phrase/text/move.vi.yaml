move:
  not_paused: "cửa hàng chưa được tạm dừng ở hệ thống cũ khi chuyển đi"
  not_checked: "cửa hàng được chuyển đi trước khi đơn này được đối chiếu"
  decided_early: "{{.By}} đã xử lý đơn này ở đây trước khi cửa hàng được chuyển đến, khi chưa có dữ liệu của hệ thống cũ. Hãy xem lại, rồi bỏ đơn hoặc chạy lại"
  unfinished: "cửa hàng đang được chuyển đến đây và chưa khôi phục xong; hãy chờ, hoặc chạy lại `motlan restore --shop`"
  left: "cửa hàng đã được sao lưu để chuyển đi, nên đơn sẽ bị ghi hai lần; hãy dùng hệ thống mới, hoặc chạy `motlan resume SHOP --not-moved` nếu sẽ không khôi phục bản sao lưu đó"
