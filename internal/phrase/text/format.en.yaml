time:
  today: "{{.Time}} today"
  yesterday: "{{.Time}} yesterday"
  full: "15:04, 2 Jan 2006"
  exact: "15:04:05, 2 Jan 2006"
  day: "2 Jan"
  sentence: "15:04 on 2 Jan 2006"
  date: "2 Jan 2006"
  clock: "15:04"
unit:
  day: {one: 1 day, other: "{{.Count}} days"}
  hour: {one: 1 hour, other: "{{.Count}} hours"}
  minute: {one: 1 minute, other: "{{.Count}} minutes"}
  second: {one: 1 second, other: "{{.Count}} seconds"}
  moment: under a second
short_unit:
  day: "{{.Count}} days"
  hour: "{{.Count}} hours"
  minute: "{{.Count}} min"
  second: "{{.Count}} s"
  moment: under 1 s
