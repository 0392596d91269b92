verify:
  unsigned: "the request has no signature or token where this platform puts one"
  mismatch: "the signature or token matches none of the source's secrets"
  bad_timestamp: "the signed timestamp is not a Unix time in seconds"
  clock_skew: "clock skew: the signed timestamp is {{.Skew}} from this server's time, and {{.Limit}} is allowed; check both clocks"
split:
  no_record: "the body holds no record"
  too_many_records: "the body holds {{.Count}} records, and the limit is {{.Limit}}; send smaller batches"
  expression: "the source's expression {{.Cause}}"
  lark_undecrypted: "the body is signed, but the Encrypt Key does not decrypt it"
  kiotviet_data: "the Data of a notification is not a list"
  misa_data: "`data` cannot be read: {{.Cause}}"
