package expr

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/itchyny/gojq"
)

const (
	// A constant in this range of hours is taken for a zone's offset. A shorter or longer one is more likely a delay.
	leastOffset, greatestOffset = 3, 14
	secondsPerHour              = 3600
)

var offsetName = regexp.MustCompile(`(?i)\$vars\.\w*(offset|zone|tz|utc|gmt)`)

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

// addsOffset reports whether q adds a zone's offset by hand and then converts to the local zone, which adds it again.
func addsOffset(q *gojq.Query) bool {
	for _, definition := range q.FuncDefs {
		if hasOffset(definition) && usesLocalZone(q) {
			return true
		}
	}
	if q.Op != gojq.OpPipe || !hasOffset(q.Left) || !usesLocalZone(q.Right) {
		return false
	}
	if len(q.Patterns) != 1 || q.Patterns[0].Name == "" {
		return true
	}
	// In `(.total + 18000) as $sum | …` the number is an offset only if the variable is then converted to the local zone.
	for later := range nodes[gojq.Query](q.Right) {
		if later.Op == gojq.OpPipe && strings.Contains(later.Left.String(), q.Patterns[0].Name) && usesLocalZone(later.Right) {
			return true
		}
	}
	return false
}

func hasOffset(root any) bool {
	for q := range nodes[gojq.Query](root) {
		switch q.Op {
		case gojq.OpAdd, gojq.OpSub, gojq.OpUpdateAdd, gojq.OpUpdateSub:
			if isOffset(q.Left) || isOffset(q.Right) || q.Left.String() == ".[3]" { // the hour of a broken-down time
				return true
			}
		}
	}
	return false
}

func isOffset(q *gojq.Query) bool {
	for _, perHour := range []float64{secondsPerHour, 1000 * secondsPerHour} {
		if hours := constant(q) / perHour; leastOffset <= hours && hours <= greatestOffset && 4*hours == math.Trunc(4*hours) {
			return true
		}
	}
	return offsetName.MatchString(q.String())
}

// constant works out a product of numbers, such as 7 * 60 * 60. Anything else is 0.
func constant(q *gojq.Query) float64 {
	if q = withoutParens(q); q.Op == gojq.OpMul {
		return constant(q.Left) * constant(q.Right)
	}
	if !isTerm(q, gojq.TermTypeNumber) {
		return 0
	}
	number, _ := strconv.ParseFloat(q.Term.Number, 64)
	return number
}
