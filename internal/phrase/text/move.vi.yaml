move:
  not_paused: "cửa hàng chưa được tạm dừng ở hệ thống cũ khi chuyển đi"
  not_checked: "cửa hàng được chuyển đi trước khi đơn này được đối chiếu"
