page:
  nav:
    overview: Tổng quan
    inbox: Cần xử lý
    runs: Đơn hàng
    events: Sự kiện
    reconciliation: Đối soát
    all_shops: Mọi cửa hàng
    sign_out: Đăng xuất
    skip: Đến nội dung chính
  role: {viewer: Chỉ xem, operator: Người xử lý, admin: Quản trị viên}
  list:
    orders: "{{.Count}} đơn"
    more: Xem tiếp
    stale: Danh sách đang được cập nhật nên có thể thiếu vài thay đổi mới nhất.

  sign_in:
    title: Đăng nhập
    name: Tên đăng nhập
    password: Mật khẩu
    forgot: Chưa có hoặc quên mật khẩu? Hãy xin người quản lý Motlan một đường dẫn mới.
    denied: Tên đăng nhập hoặc mật khẩu không đúng.
    throttled: Bạn đã nhập sai nhiều lần. Hãy thử lại sau một phút.
  welcome:
    title: Đặt mật khẩu
    again: Nhập lại mật khẩu
    button: Lưu và đăng nhập
    length: Mật khẩu dài từ 10 đến 200 ký tự. Một câu ngắn là dễ nhớ nhất.
    differ: Hai mật khẩu chưa giống nhau. Hãy nhập lại.
    spent: Đường dẫn này không còn dùng được
    ask: Mỗi đường dẫn chỉ dùng một lần, trong 7 ngày. Hãy xin người quản lý Motlan một đường dẫn mới.
  error:
    form: "biểu mẫu bị hỏng hoặc quá lớn"
    no_action: "biểu mẫu không cho biết cần làm gì"
    json_record: "dữ liệu đơn không phải JSON hợp lệ: {{.Cause}}"
    json_result: "kết quả không phải JSON hợp lệ: {{.Cause}}"
    s403: {title: Bạn không có quyền làm việc này, text: "Chưa có gì thay đổi. Nếu cần, hãy nhờ quản trị viên."}
    s404: {title: Không tìm thấy, text: "Có thể đường dẫn bị sai, đã cũ, hoặc thuộc cửa hàng khác."}
    s409:
      title: Hiện chưa làm được việc này
      text: Chưa có gì thay đổi. Có thể ai đó vừa xử lý đơn này, bạn hãy mở lại đơn để xem.
    s503:
      title: Motlan không đọc được dữ liệu
      text: Hãy thử lại sau ít phút, và xem lại đơn trước khi bấm lần nữa. Nếu vẫn lỗi, hãy báo người quản lý Motlan.
    invalid: {title: Thông tin chưa hợp lệ, text: Chưa có gì thay đổi. Hãy kiểm tra phần vừa nhập rồi thử lại.}

  overview:
    awaiting: Đơn chờ người xử lý
    open_inbox: Xử lý ngay
    manual: Tỷ lệ đơn xử lý tay
    manual_of: trên số đơn 24 giờ qua
    wait: Chờ lâu nhất
    wait_of: trong các đơn đang chạy
    sources: Nơi gửi đơn về
    destinations: Nơi nhận đơn
    never: Chưa nhận được gì
    last_event: "Gần nhất {{.Time}}"
  chart:
    day: 24 giờ qua
    month: 30 ngày qua
    peak: "cao nhất {{.Count}}"
    manual: "{{.Count}} cần người xử lý"
    bar: "{{.Count}} đơn, {{.Manual}} cần người xử lý"
  gate:
    open: Đang chạy
    pause: Tạm dừng
    hold: Bên nhận bảo chờ
    breaker: Lỗi liên tục
    budget: Hết hạn mức
    shared: Dùng chung
    waiting: "{{.Count}} đơn đang chờ"
    until: "Thử lại lúc {{.Time}}"
    do_pause: Tạm dừng
    do_resume: Chạy tiếp

  inbox:
    all: Mọi đơn cần xử lý
    replay_all: Chạy lại tất cả…
    dismiss_all: Bỏ tất cả…
    empty: {title: Xong hết rồi, text: "Không có đơn nào cần bạn. Khi có đơn bị kẹt, đơn sẽ chờ ở đây và Motlan sẽ báo."}
    open: Xem chỗ thay đổi
  class:
    business:
      title: Thông tin đơn bị từ chối
      text: Hãy sửa đơn ngay tại đây. Nếu bạn đã khắc phục ở nơi khác thì chỉ cần chạy lại.
    auth:
      title: Motlan không đăng nhập được vào nơi nhận
      text: Mật khẩu hoặc khóa kết nối bị từ chối. Hãy nhờ bên kỹ thuật cập nhật, rồi chạy lại tất cả.
    exhausted:
      title: Nơi nhận bị lỗi quá lâu
      text: Motlan đã ngừng thử, bước này chưa ghi gì cả. Khi nơi nhận hoạt động lại, hãy chạy lại tất cả.
    unknown:
      title: Chưa rõ đã ghi được hay chưa
      text: Đơn đã gửi đi nhưng không có trả lời rõ ràng. Hãy tìm đơn ở nơi nhận rồi mới trả lời, để không bị ghi hai lần.
    bad_output:
      title: Câu trả lời của AI không dùng được
      text: Chạy lại để hỏi lần nữa, hoặc mở đơn và tự nhập kết quả đúng.
    missed:
      title: Đơn không về đến Motlan
      text: Đơn có trên nền tảng bán hàng nhưng không được gửi về. Chạy lại để ghi ngay, hoặc bỏ nếu đã nhập tay.
    config:
      title: Cấu hình không khớp với đơn này
      text: Hãy nhờ bên kỹ thuật sửa cấu hình Motlan, rồi chạy lại.
    restored:
      title: Đơn được khôi phục từ bản sao lưu
      text: Đơn có thể đã bị hủy sau đó. Hãy xem trên nền tảng bán hàng, bỏ đơn nào đã hủy, rồi chạy lại các đơn còn lại.
    overdue:
      title: Đơn đã chờ quá hạn
      text: Điều đơn đang chờ chưa đến kịp. Nếu sau này vẫn đến, đơn sẽ tự chạy tiếp.
    approval:
      title: Đơn chờ duyệt
      text: Motlan không gửi gì thêm cho các đơn này cho đến khi có người duyệt hoặc từ chối.
    changed:
      title: Đơn thay đổi sau khi đã ghi
      text: Nơi nhận không còn khớp với đơn. Hãy mở từng đơn để xem chỗ khác, rồi sửa ở nơi nhận.
  act:
    asks:
      write: "Phiếu của đơn {{.Order}} đã có trong “{{.To}}” chưa?"
      write_item: "Dòng {{.Item}} của đơn {{.Order}} đã có trong “{{.To}}” chưa?"
      amend: "Phiếu của đơn {{.Order}} trong “{{.To}}” đã được sửa chưa?"
      amend_item: "Dòng {{.Item}} của đơn {{.Order}} trong “{{.To}}” đã được sửa chưa?"
      undo: "Phiếu của đơn {{.Order}} trong “{{.To}}” đã được hủy chưa?"
      undo_item: "Dòng {{.Item}} của đơn {{.Order}} đã được xóa khỏi “{{.To}}” chưa?"
    destination: nơi nhận
    there: Có rồi
    not_there: Chưa có, gửi lại
    replay: Chạy lại
    correct: Sửa rồi chạy lại
    by_hand: Đã làm tay rồi
    dismiss: Bỏ hẳn đơn này
    assign: Giao việc
    try_now: Thử ngay
    more: Ghi chú và lựa chọn khác
    note: Ghi chú (không bắt buộc)
    result: "Kết quả của bước, dạng JSON, nếu bạn xác nhận đã xong"
    need: "Nếu đã có, hãy chép “{{.Field}}” của nó vào đây: bước sau cần dùng"
    back: Quay lại
    as_sent: Sau đó đơn đã thay đổi. Hãy trả lời theo bản đã gửi lúc ấy; Motlan sẽ xử lý bản mới sau.
    corrected: Rồi
    not_corrected: Chưa, gửi lại
    approve: Duyệt
    reject: Từ chối
    put_right: Tôi đã sửa xong
    wait_again: Chờ tiếp
    go_on: Không chờ nữa, chạy tiếp
    undo: Bỏ đơn và hoàn tác phần đã ghi
    add_note: Thêm ghi chú
  bulk:
    replay:
      title: "Chạy lại {{.Count}} đơn?"
      text: Mỗi đơn chạy tiếp từ chỗ bị dừng, bước đã xong không làm lại. Hãy bỏ chọn đơn nào bạn muốn để nguyên.
      button: Chạy lại các đơn đã chọn
    dismiss:
      title: "Bỏ hẳn {{.Count}} đơn?"
      text: Motlan sẽ không làm gì thêm với các đơn này, và không hoàn tác được. Hãy bỏ chọn đơn nào bạn muốn để nguyên.
      button: Bỏ hẳn các đơn đã chọn
    part: Đây là các đơn cũ nhất; xong đợt này bạn quay lại làm tiếp.
  correct:
    title: "Sửa đơn {{.Order}}"
    text: "Chỉ sửa chỗ sai. Ô nào để nguyên *** sẽ giữ giá trị cũ. Đơn trên nền tảng bán hàng không thay đổi."
    button: Lưu và chạy lại
    as_json: Sửa dạng JSON, để thêm hoặc bớt trường
    not_done: Tôi đã kiểm tra, nơi nhận chưa có phiếu này
    number: "Hãy nhập số viết liền, phần lẻ dùng dấu chấm, ví dụ 150000 hoặc 1.5."
    truth: "Hãy nhập true (đúng) hoặc false (sai)."
  done:
    replay: "Đang chạy lại đơn {{.Order}}."
    not_done: "Đang gửi lại đơn {{.Order}}."
    try_now: "Đang thử ngay đơn {{.Order}}."
    correct: "Đã sửa và đang chạy lại đơn {{.Order}}."
    confirm: "Đã xác nhận đơn {{.Order}}. Motlan sẽ không gửi lại."
    dismiss: "Đã bỏ đơn {{.Order}}."
    assign: "Đã giao đơn {{.Order}}."
    again: "Đơn {{.Order}} lại bị dừng. Lý do ở bên dưới."
    unwanted: "Đã đóng đơn {{.Order}} vì đơn bị hủy hoặc luồng không còn cần đến."
    moved_on: "Đơn {{.Order}} đã chạy tiếp từ lúc bạn mở trang."
    bulk_replay: "Đã cho chạy lại {{.Count}} đơn."
    bulk_dismiss: "Đã bỏ {{.Count}} đơn."
    bulk_skipped: "{{.Count}} đơn được để nguyên vì đã thay đổi hoặc không làm được."
    pause: "Đã tạm dừng {{.To}}. Các đơn sẽ chờ, không mất đơn nào."
    resume: "Đã cho {{.To}} chạy tiếp."
    reverify: "Đã nhận lại: {{.Admitted}}. Vẫn bị từ chối: {{.Rejected}}."
    reconcile: "Đã đối soát {{.Count}} đơn."
    approve: "Đã duyệt đơn {{.Order}}."
    reject: "Đã từ chối đơn {{.Order}}."
    put_right: "Đã ghi nhận đơn {{.Order}} được sửa xong. Nếu đơn lại thay đổi, Motlan sẽ báo."
    wait_again: "Đơn {{.Order}} đang chờ tiếp."
    go_on: "Đơn {{.Order}} chạy tiếp, không chờ nữa."
    undo: "Đã bỏ đơn {{.Order}} và đang hoàn tác phần đã ghi."
    undo_by_hand: "Đã dừng đơn {{.Order}}. Phần Motlan không tự hoàn tác được ở bên dưới."
  column:
    shop: Cửa hàng
    flow: Luồng
    order: Đơn
    key: Mã
    cause: Nguyên nhân
    reason: Chi tiết
    owner: Người phụ trách
    since: Dừng lúc
    run: Mã lượt chạy

  runs:
    number: Số đơn hàng
    search: Tìm
    all: Tất cả
    try_events: Tìm trong sự kiện
    empty: {title: Chưa có đơn nào, text: "Cửa hàng gửi đơn về là đơn sẽ hiện ở đây."}
    no_match: {title: Không thấy đơn nào, text: "Hãy kiểm tra bộ lọc, và nhập đủ số phiếu hoặc mã hàng. Đơn đã về mà không được chạy thì nằm ở mục Sự kiện."}
  state: {new: Sắp chạy, running: Đang chạy, waiting: Đang chờ, done: Đã xong, dead: Cần xử lý, closed: Đã đóng}
  step:
    pending: Chưa chạy
    running: Đang chạy
    waiting: Đang chờ
    in_doubt: Chưa rõ
    failed: Lỗi
    skipped: Bỏ qua
    done: Đã xong
    undone: Đã hoàn tác
  run:
    title: "Đơn {{.Order}}"
    flow: Luồng
    answered: "Nơi nhận báo: “{{.Text}}”"
    owner: "{{.Owner}} phụ trách"
    cancelled: Đơn này đã bị hủy trên nền tảng bán hàng.
    timeline: Diễn biến
    steps: Các bước
    reply: Nội dung trả lời
    record: Thông tin đơn
    later: Đây là bản mới nhất. Motlan chưa dùng đến bản này.
    superseded: Đây là đơn lúc mới gửi về. Sau đó đơn đã được sửa, nhưng chỗ sửa không được lưu đầy đủ.
    no_record: Thông tin đơn không còn được lưu.
    masked: Thông tin cá nhân đang được ẩn. Nếu bạn mở xem, tên bạn sẽ được ghi lại.
    reveal: Xem thông tin cá nhân
    revealed: Thông tin cá nhân đang hiện, và tên bạn đã được ghi lại.
    event: Sự kiện gốc
    rejected: Đơn này đã bị từ chối, nên Motlan không ghi thêm gì mới.
    first_record: Bản trước đó, lúc đang gửi
    versions: Các bản của đơn
    newest: mới nhất
    items: "{{.Count}} dòng"
    item_gone: không còn trong đơn
  timeline:
    opened: Đơn về đến Motlan
    attempt: "Bước {{.Step}}, lần {{.Number}}: {{.Outcome}}"
    status: "Trả lời với mã {{.Status}}"
    wait: "Chờ {{.Span}} rồi thử lại"
    answering: "Trước đó bị dừng vì: {{.Reason}}"
    dead: Dừng lại, chờ người xử lý
    done: Hoàn tất
    closed: Đã đóng
    version:
      kept: Có bản ghi gửi về, được giữ để dùng sau
      changed: Đơn được sửa
      cancelled: Đơn bị hủy
      resumed: Tin đang chờ đã về
    items:
      write: "Bước {{.Step}}: đã ghi {{.Count}} dòng"
      amend: "Bước {{.Step}}: đã sửa {{.Count}} dòng"
      undo: "Bước {{.Step}}: đã hoàn tác {{.Count}} dòng"
  outcome:
    done: thành công
    retry: chưa gửi được
    wait: bên nhận bảo chờ
    auth: không đăng nhập được
    failed: bị từ chối
    unknown: không rõ kết quả
    bad_output: câu trả lời không dùng được
    found: tra lại thì thấy đã có
    lookup: chưa tra lại được
  decision:
    replay: "{{.By}} cho chạy lại"
    correct: "{{.By}} sửa đơn và cho chạy lại"
    not_done: "{{.By}} xác nhận chưa có và cho gửi lại"
    confirm: "{{.By}} xác nhận đã có"
    dismiss: "{{.By}} bỏ đơn"
    assign: "{{.By}} giao việc"
    try_now: "{{.By}} cho thử ngay"
    reveal: "{{.By}} đã xem thông tin cá nhân"
    approve: "{{.By}} đã duyệt"
    reject: "{{.By}} đã từ chối"
    put_right: "{{.By}} đã sửa xong ở nơi nhận"
    go_on: "{{.By}} cho chạy tiếp, không chờ nữa"
    undo: "{{.By}} bỏ đơn và cho hoàn tác phần đã ghi"
  field:
    line_items: Hàng
    quantity: Số lượng
    sku: Mã hàng
    price: Giá
    total_price: Tổng tiền
    customer: Khách
    name: Tên
    phone: Điện thoại
    email: Email
    note: Ghi chú
    shipping_address: Địa chỉ giao
    items: Hàng
    total: Tổng tiền
    address: Địa chỉ
    order: Đơn
    text: Nội dung tin

  needs: {approval: Chờ duyệt, changed: Cần sửa tay}
  correction: {amend: sửa lại, undo: hoàn tác}
  approval:
    only: "Chỉ {{.Names}} mới được duyệt."
    due: "Hạn trả lời: {{.Time}}."
    overdue: Đã quá hạn, nhưng vẫn trả lời được.
    undoes: Nếu từ chối, phần đã ghi sẽ phải hoàn tác.
  change:
    step: "Bước {{.Step}}"
    before: Đã ghi
    after: Đúng là
    rest: "Còn {{.Count}} dòng nữa"
    incomplete: Motlan không lưu đủ chi tiết. Hãy so nơi nhận với thông tin đơn bên dưới.
    no_fields: Motlan không chỉ ra được ô nào khác. Hãy so nơi nhận với thông tin đơn bên dưới.
    later: Hãy xử lý việc ở trên trước, rồi mới xác nhận đã sửa xong.
  wait:
    step: {time: chờ đến giờ, event: chờ tin, person: cần duyệt}
    for:
      time: "Đơn đang chờ đến giờ, ở bước {{.Step}}"
      event: "Đơn đang chờ tin báo, ở bước {{.Step}}"
      person: "Đơn đang chờ duyệt, ở bước {{.Step}}"
      call: "Đơn đang chờ một đơn khác làm xong bước {{.Step}} mà hai đơn dùng chung"
    until:
      time: "Đơn sẽ tự chạy tiếp lúc {{.Time}}."
      event: "Chờ muộn nhất đến {{.Time}}."
      person: "Hạn trả lời: {{.Time}}."

  events:
    title: Sự kiện
    accepted: Đã nhận
    rejected: Bị từ chối
    became: Kết quả
    body: Nội dung
    unreadable: "Không hiển thị được:"
    empty: {title: Chưa có gì gửi về, text: Mọi tin từ nền tảng bán hàng sẽ hiện ở đây cùng kết quả xử lý.}
    no_match: {title: Không thấy sự kiện nào, text: "Chỉ tìm được sự kiện theo số đơn hoặc mã sự kiện, và chỉ khi sự kiện còn được lưu. Đơn cũng có thể nằm ở mục bị từ chối."}
    try_runs: Tìm trong đơn hàng
  effect:
    pending: Chưa đọc
    started: Đã cho chạy
    cancelled: Hủy đơn
    changed: Sửa sau khi ghi
    kept: Giữ để dùng sau
    duplicate: Gửi trùng
    ignored: Không cần làm
    rejected: Bị từ chối
    stale: Bản cũ hơn
    resumed: Hết chờ
  rejected:
    text: Các tin này sai chữ ký nên không được xử lý. Nếu do khóa bí mật của nguồn bị sai, hãy sửa khóa rồi kiểm tra lại.
    reverify: "Kiểm tra lại {{.Source}}"
    empty: {title: Không có tin nào bị từ chối, text: Tin sai chữ ký sẽ được giữ lại ở đây.}
  reconcile:
    text: So đơn trên nền tảng với những gì đã ghi.
    now: Đối soát ngay
    never: Chưa chạy lần nào.
    checked: "{{.Count}} đơn từ {{.Time}}"
    missing: "Không về đến Motlan:"
    absent: "Đã ghi nhưng nơi nhận không có:"
    duplicated: "Bị trùng ở nơi nhận:"
    omitted: "Và {{.Count}} đơn khác."
    clean: Khớp hết
    differs: Có chênh lệch
    incomplete: Chưa đọc hết
    empty:
      title: Chưa bật đối soát
      text: "Đối soát giúp tìm đơn bị sót mỗi sáng. Hãy nhờ bên kỹ thuật thêm mục reconcile vào luồng."
