package drill

import (
	"fmt"
	"time"
)

// A Result is one drill's.
type Result struct {
	Format      int         `json:"format"`
	Shop        string      `json:"shop"`
	Flow        string      `json:"flow"`
	At          time.Time   `json:"at"`
	Passed      int         `json:"passed"`
	Failures    []Verdict   `json:"failures"`
	LostReplies []LostReply `json:"lost_replies"`
}

// A Verdict is what came of one failure.
type Verdict struct {
	Number int    `json:"number"`
	Title  string `json:"title"`
	Passed bool   `json:"passed"`
	Played string `json:"played"`
	// Writes holds the stand-ins' own counts, by step.
	Writes map[string]int `json:"writes,omitempty"`
	Seen   string         `json:"seen,omitempty"`
	Why    string         `json:"why,omitempty"`
}

// A LostReply says what happens when a step's call lands and its reply never comes.
type LostReply struct {
	Step    string `json:"step"`
	LeadsTo string `json:"leads_to"`
}

const (
	byKey      = "key"
	byLookup   = "lookup"
	byRepeat   = "repeat"
	byPerson   = "person"
	byReading  = "read"
	notReached = "not_reached"
	unsettled  = "failed"
)

// Err is nil only if every failure was survived.
func (r Result) Err() error {
	if r.Passed < len(r.Failures) {
		return fmt.Errorf("%s survived %d of the %d failures", r.Flow, r.Passed, len(r.Failures))
	}
	return nil
}
