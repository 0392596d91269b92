package expr

// StepNames lists each NAME that the expression reads as $steps.NAME, in any spelling.
func (e *Expr) StepNames() []string { return stepNames(e.Reads()) }

// StepNames lists the steps that the template's holes read.
func (t *Template) StepNames() []string { return stepNames(t.Reads()) }

func stepNames(reads []Read) (names []string) {
	for _, read := range reads {
		if read.From == "$steps" && len(read.Path) > 0 {
			names = append(names, read.Path[0])
		}
	}
	return names
}
