connectors:
  sheets:
    about: One Google spreadsheet. Share it with the service account's email address.
    settings:
      credentials: {type: text, about: "The service account's JSON key file, relative to motlan.yaml"}
      spreadsheet: {type: text, pattern: '[\w-]+', about: "The id in its address, between /d/ and the next /"}
    url: https://sheets.googleapis.com
    oauth2:
      service_account: ${credentials}
      params: {scope: "https://www.googleapis.com/auth/spreadsheets"}
    rate: 58/m # it allows 60 reads and 60 writes a minute, and lookups and polls only read
    concurrency: 1
    timeout: 30s
    settle: 190s # it may work on a request for 180 s
    probe: {path: '/v4/spreadsheets/\($settings.spreadsheet)/values/A1:A1'}
    operations:
      add_row:
        about: >-
          Adds a row, with each value under its heading in row 1, or else stops the run. Column A is Motlan's: give it a
          heading, and leave its keys there. Text stays text, and a number of over 15 digits becomes text.
        inputs:
          sheet: {type: text, about: "The tab's name"}
          values: {type: object, about: The cells by heading}
        before:
          path: /v4/spreadsheets/\($settings.spreadsheet)/values/\("'" + ($with.sheet | gsub("'"; "''")) + "'!1:10")
          result: .values // []
          example: '[["Motlan"] + ($with.values | keys)]'
        path: /v4/spreadsheets/\($settings.spreadsheet)/values/\("'" + ($with.sheet | gsub("'"; "''")) + "'!A1"):append
        query: {valueInputOption: '"RAW"', insertDataOption: '"INSERT_ROWS"'}
        # With A1 empty, Google would take the table to begin in column B, and write every value one column to the right.
        # The rows under the headings show whether the keys have left column A, where a lookup would then miss them.
        body: |
          def cell:
            if . == null then ""
            elif type == "array" or type == "object" then tojson
            elif type == "number" and (tostring | ltrimstr("-") | ltrimstr("0") | gsub("\\."; "") | length) > 15 then tostring
            else . end;
          def is_key: tostring | test("^[0-9a-f]{8}-[0-9a-f]{4}-8[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}$");
          [$before[0]?[]? | tostring | normalize] as $headings
          | if ($headings[0] // "") == "" then error("A1 needs a heading, such as Motlan / ô A1 cần một tiêu đề")
            elif any($before[1:][][]; is_key) and (any($before[1:][][:1][]; is_key) | not)
            then error("move the column of Motlan's keys back to A / hãy chuyển cột khóa của Motlan về lại cột A")
            else null end
          | {values: [
              reduce ($with.values | to_entries[]) as $value ([$step_key];
                ($value.key | normalize) as $name
                | [range(1; $headings | length) | select($headings[.] == $name)] as $columns
                | if $columns == [] then error("row 1, from column B on, has no heading / dòng 1, từ cột B, không có tiêu đề \($value.key)")
                  elif ($columns | length) > 1 then error("two columns have one heading / hai cột chung một tiêu đề \($value.key)")
                  elif .[$columns[0]]? != null then error("two values have one heading / hai giá trị chung một tiêu đề \($value.key)")
                  else .[$columns[0]] = ($value.value | cell) end)
              | map(cell)]}
        result: '{key: $step_key}' # a row's number changes when people sort or delete
        lookup:
          first: false
          path: /v4/spreadsheets/\($settings.spreadsheet)/values/\("'" + ($with.sheet | gsub("'"; "''")) + "'!A:A")
          found: '[.values[]?[0]? | select(. == $step_key) | {key: .}]'
          match: true
        example: {key: 0b1c2d3e-0000-8000-8000-000000000001}
