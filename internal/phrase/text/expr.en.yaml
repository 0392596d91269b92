expr:
  true_and_false: "`{{.Source}}` gave both true and false; say which is meant: `[{{.Source}}] | any` or `[{{.Source}}] | all`"
  failed: "`{{.Source}}` failed: {{.Cause}}"
  too_much_work: "it did more work than one expression may; look for a loop that never ends, or for a list that is searched once for each item of another"
  too_large: "it needed more than {{.MiB}} MiB of memory; look for a range, a repeat or a recursion that never ends, or for a value that is copied into itself"
  too_many_values: "it gave more than {{.Limit}} values"
  several_values: "`{{.Source}}` gave {{.Count}} values where one is needed; put it in [ ] to make a list"
  no_body: "`{{.Source}}` gave no value, so there is nothing to send. To leave out one field, write the body as a mapping; to skip the step, give it a `when`"
  reserved_name: "the name {{.Name}} is reserved; choose another"
  normalize_needs_text: "`normalize` needs text, and got {{.Type}}"

  absent_field: "`{{.Path}}` is absent; correct the name, or write `{{.Path}}?` if it may be absent"
  no_result: "`{{.Path}}` is absent: that step has no result, as its reply was empty or too large, or a person confirmed it without one. Write `{{.Path}}?` if this step can do without"
  key_field_missing: "`{{.Path}}` is absent or null, so all such records would share one key; correct the name, or fall back on another field: `({{.Path}} // .id)`"
  key_part_null: "a part of it is null, so all such records would share one key; fall back on another field, as in `(.number // .id)`"
  key_parts_empty: "all that it takes from the record is empty, so all such records would share one key; use a field that every record fills"

  not_a_number: "it needs a number, and got text that is not one. If that is expected, give a default: `(.amount | tonumber? // 0)`"
  grouped_text: 'it needs a number, and got text with separators, like 500.000, that can be read in two ways. If they mark thousands, write `gsub("[.,]"; "") | tonumber`; if the dot marks decimals, write `fromjson`'
  text_plus_text: '`+` got two texts that both hold numbers. To add them, write `(.a | tonumber) + (.b | tonumber)`; to join them, write `"\(.a)\(.b)"`'
  text_plus_number: '`+` got text and a number. To join them, write `"\(.a)\(.b)"`; to add them, put `tonumber` after the text'
  add_texts: '`add` got texts that hold numbers. For their sum, write `map(tonumber) | add`; to join them, write `join("")`'
  division_by_zero: "it divided by zero; test the divisor first with `if`"
  out_of_range: "a number has more than {{.Digits}} digits; keep it as text"

  far_future: "the time is past the year 9999, so it is probably in milliseconds; write `/ 1000` after it"
  not_a_time: "a date function needs a time, and got text, null or an object; read text first with `fromdate` or `strptime`, and test for null with `if`"
  rounded_key: "an earlier Motlan lost the last digits of a number in this key, and has a run under that key, {{.Run}}, which may be this record's or another's. Look in the destination: if this record is there, dismiss this run, and if not, replay it"
  no_such_day: "the date names a day that its month does not have; correct the record, or the order of %d and %m"
  not_that_format: "`strptime` got text that is not in the format {{.Format}}; correct the record or the format"
  not_iso_date: '`fromdate` reads text like 2027-03-31T18:30:05Z, which ends in Z or an offset. For a time with no zone, write `. + "+07:00" | fromdate`; for another format, use `strptime`'

  ambiguous_number: "has {{.Number}}, which can be read in two ways"
  ambiguous_number_hint: "write {{.Thousands}} if the dot marks thousands, or {{.Decimal}} if it marks decimals"
  default_true: "has `// true`, which can never be false, since // also replaces false"
  default_true_hint: "for true unless it is false, write `{{.Path}} != false`"
  offset_by_hand: "adds a time zone's offset before `strflocaltime` or `localtime`, which add the shop's own"
  offset_by_hand_hint: "remove the offset, and set the shop's `timezone`; for a real delay, write `localtime | mktime + SECONDS | strftime(…)`"
  foreign_braces: "has {{.Braces}}, which would be sent as typed"
  foreign_braces_hint: 'a hole in text is written \({{.Path}}); to send real braces, write {{.Escaped}} for {{.Open}}'
