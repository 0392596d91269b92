package index

import (
	"cmp"
	"database/sql"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Run is what the index knows of a run. Shop, Flow and Step are stored names; a time that does not apply is zero.
type Run struct {
	ID, Shop, Flow, Key, Label string
	State                      pb.State
	Class                      pb.Class
	// Reason is why the run died or, while it waits, why its last attempt failed.
	Reason phrase.Phrase
	// Step is the one that is next, or that died. Destination and Ticket are those of an active run's job.
	Step, Destination string
	Ticket            uint32
	Assignee          string
	EventID           string
	EventSequence     uint64
	Revision          uint64

	CreatedAt, UpdatedAt, FinishedAt, DiedAt, JobSince, JobDue time.Time

	Deaths uint32
	// Told says that the watchdog has taken over announcing the present death.
	Told             bool
	OwesChangeNotice bool
	// Manual says that the run is, or once was, a dead letter that a person had to decide on.
	Manual bool
	// BadOutputs counts the attempts, of those that the run remembers, whose reply missed its schema.
	BadOutputs int
}

const runColumns = `id, shop, flow, key, label, state, class, reason, step, destination, ticket, assignee,
	event_id, event_sequence, revision, created_at, updated_at, finished_at, died_at, job_since, job_due,
	deaths, told, owes_change_notice, manual, bad_outputs`

func (r *Run) fields() []any {
	return []any{
		&r.ID, &r.Shop, &r.Flow, &r.Key, &r.Label, &r.State, &r.Class, (*storedPhrase)(&r.Reason), &r.Step, &r.Destination, &r.Ticket,
		&r.Assignee, &r.EventID, &r.EventSequence, &r.Revision, moment(&r.CreatedAt), moment(&r.UpdatedAt),
		moment(&r.FinishedAt), moment(&r.DiedAt), moment(&r.JobSince), moment(&r.JobDue),
		&r.Deaths, &r.Told, &r.OwesChangeNotice, &r.Manual, &r.BadOutputs,
	}
}

// RunOf describes one revision of a run as the index would.
func RunOf(r *pb.Run, revision uint64) Run {
	row := Run{
		ID: r.Id, Shop: r.Shop, Flow: r.Flow, Key: r.Key, Label: r.Label, State: r.State,
		Class: r.Death.GetClass(), Reason: phrase.From(r.Death), Step: cmp.Or(r.Job.GetStep(), r.Death.GetStep()),
		Destination: r.Job.GetDestination(), Ticket: r.Job.GetTicket(), Assignee: r.Assignee,
		EventID: r.Input.GetEventId(), EventSequence: r.Input.GetEventSequence(), Revision: revision,
		CreatedAt: timeOf(r.CreatedAt), UpdatedAt: timeOf(r.UpdatedAt), FinishedAt: timeOf(r.FinishedAt),
		DiedAt: timeOf(r.Death.GetAt()), JobSince: timeOf(r.Job.GetSince()), JobDue: timeOf(r.Job.GetDue()),
		Deaths: r.Deaths, Told: r.Death.GetTold(), OwesChangeNotice: run.OwesChangeNotice(r),
		Manual: r.State == run.Dead || slices.ContainsFunc(r.Decisions, func(d *pb.Decision) bool { return d.Death != nil }),
	}
	for _, step := range r.Steps {
		for _, attempt := range step.Attempts {
			if attempt.Outcome == run.BadOutput {
				row.BadOutputs++
			}
			if r.State == run.Waiting && step.Name == row.Step {
				row.Reason = phrase.From(attempt)
			}
		}
	}
	return row
}

func (r *Run) values() []any {
	return []any{
		r.ID, r.Shop, r.Flow, r.Key, r.Label, r.State, r.Class, storedPhrase(r.Reason), r.Step, r.Destination, r.Ticket,
		r.Assignee, r.EventID, r.EventSequence, r.Revision, nanos(r.CreatedAt), nanos(r.UpdatedAt),
		nanos(r.FinishedAt), nanos(r.DiedAt), nanos(r.JobSince), nanos(r.JobDue),
		r.Deaths, r.Told, r.OwesChangeNotice, r.Manual, r.BadOutputs,
	}
}

var upsertRun = func() string {
	columns := runColumns + ", search, composed_key"
	marks := "(?" + strings.Repeat(", ?", strings.Count(columns, ",")) + ")"
	var updates []string
	for column := range strings.SplitSeq(columns, ",") {
		if column = strings.TrimSpace(column); !slices.Contains([]string{"id", "shop", "flow", "key", "composed_key"}, column) {
			updates = append(updates, column+" = excluded."+column)
		}
	}
	return "INSERT INTO runs (" + columns + ") VALUES " + marks + " ON CONFLICT DO UPDATE SET " + strings.Join(updates, ", ")
}()

func storeRuns(tx *sql.Tx, batch []message, skip func(message, error)) error {
	upsert, err := tx.Prepare(upsertRun)
	if err != nil {
		return err
	}
	defer upsert.Close()
	for _, m := range batch {
		var r pb.Run
		if len(m.Data()) == 0 { // a delete marker
			id := strings.ReplaceAll(strings.TrimPrefix(m.Subject(), bus.Runs.Subject("")), ".", "_")
			_, err = tx.Exec("DELETE FROM runs WHERE id = ?", id)
		} else if unreadable := kv.Unmarshal(m.Data(), &r); unreadable != nil {
			skip(m, unreadable)
		} else {
			row := RunOf(&r, m.sequence)
			_, err = upsert.Exec(append(row.values(), searchText(r.Key, r.Label), norm.NFC.String(r.Key))...)
		}
		if err != nil {
			return err
		}
	}
	return indexTrigrams(tx)
}
