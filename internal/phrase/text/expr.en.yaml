expr:
  true_and_false: "`{{.Source}}` gave both true and false; say which is meant: `[{{.Source}}] | any` or `[{{.Source}}] | all`"
