erase:
  match_or_all: "hãy cho số điện thoại hoặc email của một người mua, hoặc chọn tất cả; chỉ một trong hai"
  too_short: "đoạn chữ này có thể khớp với bất kỳ ai; hãy cho đủ số điện thoại hoặc email, hoặc từ {{.Least}} đến 254 chữ cái và chữ số"
  busy: "đang có một lần xoá khác; hãy thử lại khi nó xong"
  unclassified: "chưa xoá gì, vì còn sự kiện đang chờ phân loại; hãy xem `motlan status`, rồi thử lại khi đã phân loại xong"
  unreached:
    scheduled: "bản sao lưu định kỳ {{.Path}}"
    backups: "các bản sao lưu khác, bản chép của data_dir, tệp đã xuất và nhật ký có từ trước"
    destinations: "nền tảng bán hàng, các nơi nhận, cùng các nhóm chat và hộp thư đã nhận tin"
    server: "các tệp của máy chủ NATS, nơi bản ghi đã xoá vẫn còn cho đến khi máy chủ dọn"
    indexes: "index.db của tiến trình Motlan nào đang dừng, cho đến khi nó chạy lại"
