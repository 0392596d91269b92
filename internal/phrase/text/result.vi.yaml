result:
  lacking: "bước {{.Step}} đã được ghi, nhưng trả lời của nó rỗng hoặc quá lớn nên không lưu được, mà một bước sau cần `{{.Path}}`; hãy xem ở nơi nhận rồi xác nhận kèm kết quả đó, hoặc viết `{{.Path}}?` nếu không có cũng được"
  needed: "một bước sau cần {{.Paths}}, nên hãy xác nhận kèm kết quả của bước {{.Step}}, như --result '{{.Example}}'"
