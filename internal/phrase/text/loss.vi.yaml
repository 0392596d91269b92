loss:
  damage: "{{.Stream}} bị mất {{.Amount}} được lưu {{.Span}}. {{.Result}}"
  harmless: "Một tệp của {{.Stream}} bị hỏng, nhưng chỉ ở phần không còn dùng."
  some: một số bản ghi
  counted: "{{.Count}} bản ghi"
  between: "từ {{.From}} đến {{.To}}"
  until: "trước {{.To}}"
  of:
    events: "Đơn gửi về trong khoảng đó có thể chưa được ghi: hãy chạy motlan reconcile, hoặc nhờ bên gửi gửi lại."
    runs: "Motlan xử lý lại các sự kiện còn lưu, và coi những gì có thể đã ghi là chưa rõ. Đơn nào không tự tra được sẽ nằm trong mục Cần xử lý: hãy đánh dấu những đơn đã có."
    gates: "Nơi nhận nào bị mất trạng thái thì đang tạm dừng: xem motlan status, rồi chạy motlan resume cho nơi cần chạy tiếp."
    meta: "Nếu phần mất là danh sách đơn đã dọn hoặc thông tin lần khôi phục trước, các đơn cũ sẽ bị coi là chưa rõ. Nguồn đọc định kỳ có thể đọc lại từ đầu, và việc đổi tên từ lúc đó sẽ không bị phát hiện."
    users: "Mọi người dùng đã bị khóa và token bị thu hồi: xem motlan user list, rồi chạy motlan user enable --all."
    sessions: "Mọi người cần đăng nhập lại."
    tokens: "Motlan sẽ tự đăng nhập lại các nơi nhận. Nơi nào dùng refresh token một lần thì cần cấp quyền lại."
    notices: "Một số thông báo có thể bị mất hoặc gửi hai lần: hãy xem mục Cần xử lý và các cảnh báo."
    history: "Không đơn nào bị ảnh hưởng, chỉ là trang quản lý hiện thiếu thông tin của khoảng đó."
  while_running: "một tệp của {{.Stream}} bị hỏng hoặc bị mất"
  set_back: "máy chủ NATS đã mất những bản ghi mà nó từng lưu"
  unseen: "sổ ghi bị hỏng, và có thể đã mất bản ghi về lần ghi này"
  unseen_undated: "sổ ghi bị hỏng, và không rõ đơn này có từ trước đó hay không; khi không còn đơn cũ nào có thể được gửi lại, hãy chạy `motlan resume --all --gap-checked` để đơn mới không bị hỏi nữa"
  listed: "danh sách của nơi nhận đã có đơn này"
  older_than_flow: "sổ ghi bị hỏng, và đơn này đến trước khi luồng nhận loại đơn đó, nên có thể chưa từng được xử lý. Hãy bỏ qua, hoặc chạy lại nếu cần ghi"
backup:
  no_room: "ổ đĩa sẽ còn trống dưới {{.Size}}, là mức Motlan cần để lưu dữ liệu"
  store_damaged: "dữ liệu của Motlan bị hỏng"
notice:
  damage:
    title: Dữ liệu của Motlan bị hỏng
    text: |
      Phát hiện lúc {{.Time}}. Motlan vẫn chạy tiếp với phần còn lại.
      Cần làm: làm theo từng dòng ở trên, và kiểm tra ổ đĩa. Chạy motlan doctor để xem lại.
  alert:
    backup:
      title: Motlan không sao lưu định kỳ được
      text: |
        {{.Detail}}
      fix: |
        Cần làm: dọn thêm chỗ trống, hoặc đặt backup.dir vào một thư mục ở ổ khác rồi chạy motlan reload. Các bản sao lưu cũ vẫn còn, và Motlan sẽ thử lại trong vòng một giờ.
page:
  settle:
    link: Đánh dấu những đơn đã có…
    title: Đơn nào đã có rồi?
    text: Hãy tìm từng đơn ở hệ thống bên kia, có rồi thì đánh dấu. Motlan sẽ chạy tiếp mà không ghi lại đơn đó.
    where: "bước {{.Step}}, ở {{.To}}"
    ticked: Các đơn đánh dấu đã có
    all: Các đơn đánh dấu đã có; ghi tất cả đơn còn lại
    done: "Đã xác nhận: {{.Confirmed}}. Đang ghi: {{.Sent}}."
    skipped: "{{.Count}} đơn đã thay đổi, hoặc cần trả lời ở trang riêng của đơn."
