result:
  lacking: "step {{.Step}} was written, but its reply was empty or too large to keep, and a later step reads `{{.Path}}`; look it up in the destination and confirm with that result, or write `{{.Path}}?` if the step can do without"
  needed: "a later step reads {{.Paths}}, so confirm with the result of step {{.Step}}, as in --result '{{.Example}}'"
