package config

import (
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/expr"
)

// A Need is a part of an earlier step's result that a step requires.
type Need struct {
	Step *Step
	// Path has the names that lead to the part. It is empty for the whole result.
	Path []string
}

// String spells the Need as jq does.
func (n Need) String() string {
	return expr.Read{From: "$steps", Path: slices.Concat([]string{n.Step.Name}, n.Path)}.String()
}

// MetBy reports whether a result has the part. It may be null there.
func (n Need) MetBy(result any) bool {
	_, depth := expr.Read{Path: n.Path}.In(result)
	return result != nil && depth == len(n.Path)
}

// findStepReads works out once what each step and lookup reads, for a Config that has no problems.
func (l *loader) findStepReads() {
	for _, flow := range l.config.Flows {
		for _, step := range flow.Steps {
			for _, s := range append(step.Corrections(), step) {
				s.Needs, s.WhenNeeds = flow.needsAmong(s, l.ownReads(s)), flow.needsAmong(s, l.readsUnder(s.When))
				if lookup := s.Lookup; lookup != nil {
					lookup.VarReads = varsAmong(l.readsUnder(lookup))
					lookup.RecordParts = slices.DeleteFunc(slices.Concat(lookup.Path.DataParts(), lookup.DataParts), notOfTheRecord)
				}
			}
		}
		l.findWriteReads(flow)
		flow.RecordReads = l.recordReads(flow)
		l.findPrivacy(flow)
	}
}

// needsAmong leaves out waits and approvals, whose results cannot be lost with a reply.
func (f *Flow) needsAmong(reader *Step, reads []fieldRead) (needs []Need) {
	for _, read := range reads {
		if read.From == "$result" && !read.Optional && reader.Corrects.Each == nil {
			needs = append(needs, Need{reader.Corrects, read.Path})
		}
		if read.From != "$steps" || read.Optional || len(read.Path) == 0 {
			continue
		}
		if i := slices.IndexFunc(f.Steps, func(s *Step) bool { return s.Name == read.Path[0] }); i >= 0 && f.Steps[i].To != "" {
			needs = append(needs, Need{f.Steps[i], read.Path[1:]})
		}
	}
	slices.SortFunc(needs, func(a, b Need) int { return strings.Compare(a.String(), b.String()) })
	return needs
}

func varsAmong(reads []fieldRead) (vars []expr.Read) {
	for _, read := range reads {
		if read.From == "$vars" {
			vars = append(vars, read.Read)
		}
	}
	slices.SortFunc(vars, func(a, b expr.Read) int { return slices.Compare(a.Path, b.Path) })
	return vars
}

// notOfTheRecord reports whether a lookup's value would be the same for any record, or is computed from the clock.
func notOfTheRecord(part *expr.Expr) bool {
	reads := part.Reads()
	from := func(sources ...string) bool {
		return slices.ContainsFunc(reads, func(r expr.Read) bool { return slices.Contains(sources, r.From) })
	}
	return !from(expr.Input, "$record", "$item", "$sent", "$key", "$step_key", "$with") || from(expr.Clock)
}
