package expr

import "github.com/itchyny/gojq"

// UsesLocalZone reports whether the expression calls localtime or strflocaltime, and so depends on Scope.Zone.
func (e *Expr) UsesLocalZone() bool { return usesLocalZone(e.query) }

func usesLocalZone(root any) bool {
	for call := range nodes[gojq.Func](root) {
		if call.Name == "localtime" || call.Name == "strflocaltime" {
			return true
		}
	}
	return false
}
