expr:
  true_and_false: "`{{.Source}}` cho ra cả đúng lẫn sai; hãy viết rõ ý: `[{{.Source}}] | any` (chỉ cần một) hoặc `[{{.Source}}] | all` (tất cả)"
