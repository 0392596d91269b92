package alert

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	// MaxNamed is how many orders one message names.
	MaxNamed = 5
	// MaxCauses limits the notices when every reason differs, for example because it quotes a product's name.
	MaxCauses = 5
	// maxCounted is how many deaths a cause remembers: far more than all watchdogs can hold at once.
	maxCounted = 64
	// forgetAfter is how long a cause must not recur, after its pause, to count as new again.
	forgetAfter = time.Hour
)

var numbered = regexp.MustCompile(`[\pL\pN_-]*\pN[\pL\pN_-]*`)

// withoutNumbers hides each word that has a digit, such as an order's code, so that it does not make a new cause.
func withoutNumbers(value string) string { return numbered.ReplaceAllString(value, "#") }

// Pattern is the same for reasons that have one cause. Of a reply with a message for people only that counts, since
// the rest may repeat the request.
func Pattern(reason phrase.Phrase) string {
	if said := reason.Value(run.Said); said != "" {
		return reason.ID() + " " + withoutNumbers(said)
	}
	return reason.Map(withoutNumbers).Key()
}

// A Group is dead letters of one cause, to be told in one message.
type Group struct {
	Count int
	// First holds the first few of them.
	First []*pb.Mention
	// Mixed says that their reasons differ.
	Mixed bool
}

// Count adds a death to the causes that memo keeps, and reports whether it was new.
func Count(memo *pb.Memo, death *pb.Mention) bool {
	id := fmt.Sprintf("%s.%d", death.Run, death.Death)
	if slices.ContainsFunc(memo.Causes, func(c *pb.Cause) bool { return slices.Contains(c.Counted, id) }) {
		return false
	}
	cause := causeOf(memo, Pattern(phrase.From(death)))
	cause.Counted = append(cause.Counted[max(len(cause.Counted)+1-maxCounted, 0):], id)
	if cause.Untold++; len(cause.Mentions) < MaxNamed {
		cause.Mentions = append(cause.Mentions, death)
	}
	return true
}

func causeOf(memo *pb.Memo, pattern string) *pb.Cause {
	for _, cause := range memo.Causes {
		if cause.Pattern == pattern {
			return cause
		}
	}
	if pattern != "" && len(memo.Causes) >= MaxCauses {
		return causeOf(memo, "") // the cause for all other reasons
	}
	memo.Causes = append(memo.Causes, &pb.Cause{Pattern: pattern})
	return memo.Causes[len(memo.Causes)-1]
}

// Due removes from memo and returns the groups that may be told now, and forgets the causes that have stopped.
// A new cause is due at once. Then the pauses grow fourfold, from one pass of the watchdog to an hour.
func Due(memo *pb.Memo, every time.Duration, now time.Time) (groups []Group, changed bool) {
	pauses := run.Backoff{First: min(max(every, 2*time.Second), time.Minute), Factor: 4, Max: time.Hour}
	for _, cause := range memo.Causes {
		if cause.Untold > 0 && !now.Before(cause.QuietUntil.AsTime()) {
			groups = append(groups, Group{int(cause.Untold), cause.Mentions, cause.Pattern == ""})
			cause.Untold, cause.Mentions = 0, nil
			cause.Messages++
			cause.QuietUntil = timestamppb.New(now.Add(pauses.After(cause.Messages, 0.5)))
		}
	}
	had := len(memo.Causes)
	memo.Causes = slices.DeleteFunc(memo.Causes, func(c *pb.Cause) bool {
		return now.Sub(c.QuietUntil.AsTime()) > forgetAfter
	})
	return groups, len(groups) > 0 || len(memo.Causes) < had
}
