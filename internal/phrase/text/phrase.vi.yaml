joined: "{{.Cause}}"
prefixed: "{{.Text}} {{.Cause}}"
