time:
  today: "{{.Time}} hôm nay"
  yesterday: "{{.Time}} hôm qua"
  full: "15:04, 02/01/2006"
  exact: "15:04:05, 02/01/2006"
  day: "02/01"
  sentence: "15:04 ngày 02/01/2006"
  date: "02/01/2006"
  clock: "15:04"
unit:
  day: "{{.Count}} ngày"
  hour: "{{.Count}} giờ"
  minute: "{{.Count}} phút"
  second: "{{.Count}} giây"
  moment: chưa đến 1 giây
short_unit:
  day: "{{.Count}} ngày"
  hour: "{{.Count}} giờ"
  minute: "{{.Count}} phút"
  second: "{{.Count}} giây"
  moment: dưới 1 giây
