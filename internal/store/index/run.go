package index

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/jmoiron/sqlx"

	"github.com/motlan/motlan/internal/core/order"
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
	Reason Phrase
	// Step is the one that is next, that the run sleeps at, or that died. Destination is that of the run's job.
	Step, Destination string
	// Direction is set if it is a correction of Step that is next, or that died.
	Direction     pb.Direction
	Assignee      string
	EventID       string
	EventSequence uint64
	// Revision is the ledger's. DecisionRevision is the run's own, which the API shows.
	Revision         uint64
	DecisionRevision uint32

	CreatedAt, UpdatedAt, FinishedAt, DiedAt Time
	JobSince, JobDue                         Time

	// Took is what run.Took says, or zero.
	Took time.Duration
	// Unstarted says that no record has asked for the run, as when only its cancellation came.
	Unstarted bool

	// Needs is what run.Needs says, of a dead run too.
	Needs      string
	NeedsSince Time
	WaitsFor   pb.WaitsFor
	// These are set while the run sleeps. They come from its pb.Wait.
	WakeAt                    Time
	WaitDefinition, WaitOwner string
	WaitOwnerRevision         uint64

	// These come from its pb.Summary. Buyer is masked.
	Total, Currency, Buyer string
	// Slips has the numbers that order.Slips gives, with spaces between. RunOf leaves it empty.
	Slips string

	Deaths uint32
	// Announced says that the watchdog has read the dead letter of the current death.
	Announced bool
	// NoticePending says that the shop has yet to hear of a change, or to be asked for an approval.
	NoticePending bool
	// PersonalSince is what run.PersonalSince says.
	PersonalSince Time
	// Manual says that the run is dead or changed, or that a person has had to decide on that. An approval is neither.
	Manual bool
	// BadOutputs counts the attempts, of those that the run remembers, whose reply did not match its schema.
	BadOutputs int
	// Cause is what CauseOf says, and Batch what run.LastBatch does.
	Cause, Batch string
}

// A runRow is a Run with the columns that only searches and reports read.
type runRow struct {
	Run
	Search      string
	ComposedKey string
	Terms       string
	OrderID     int64
	// These are what run.FirstStop says.
	StopClass  string
	StopReason Phrase
	ResolvedIn time.Duration
}

var runColumns = func() (columns []string) {
	for field := range reflect.TypeFor[Run]().Fields() {
		columns = append(columns, columnOf(field.Name))
	}
	return columns
}()

var selectRuns = "SELECT " + strings.Join(runColumns, ", ") + " FROM runs "

// RunOf describes one revision of a run as the index would.
func RunOf(r *pb.Run, revision uint64) Run {
	unit := cmp.Or(run.UnitAt(r.Job), run.UnitAt(r.Death), run.Unit{Step: r.Wait.GetStep()})
	row := Run{
		ID: r.Id, Shop: r.Shop, Flow: r.Flow, Key: run.ShownKey(r), Label: r.Label, State: r.State,
		Class: r.Death.GetClass(), Reason: Phrase{phrase.From(r.Death)}, Step: unit.Step,
		Direction: run.Find(r, unit).GetDirection(), Destination: r.Job.GetDestination(), Assignee: r.Assignee,
		EventID: run.Origin(r).GetEventId(), EventSequence: run.Origin(r).GetEventSequence(), Revision: revision,
		CreatedAt: timeOf(r.CreatedAt), UpdatedAt: timeOf(r.UpdatedAt), FinishedAt: timeOf(r.FinishedAt),
		DiedAt: timeOf(r.Death.GetAt()), JobSince: timeOf(r.Job.GetSince()), JobDue: timeOf(r.Job.GetDue()),
		Deaths: r.Deaths, Announced: r.Death.GetTold(), NoticePending: run.NeedsChangeNotice(r) || run.NeedsApprovalNotice(r),
		Manual:           r.State == run.Dead || run.IsChanged(r) || slices.ContainsFunc(r.Decisions, answersError),
		DecisionRevision: r.Revision, Unstarted: r.Unstarted, Needs: run.Needs(r), NeedsSince: needsSince(r),
		WaitsFor: run.WaitsFor(r), WakeAt: timeOf(r.Wait.GetDue()), WaitDefinition: r.Wait.GetDefinition(),
		WaitOwner: r.Wait.GetOwner(), WaitOwnerRevision: r.Wait.GetOwnerRevision(),
	}
	row.Total, row.Currency, row.Buyer = r.Summary.GetTotal(), r.Summary.GetCurrency(), r.Summary.GetBuyer()
	row.Took, _ = run.Took(r)
	row.Cause, row.Batch = CauseOf(r), run.LastBatch(r)
	row.PersonalSince = timeOf(run.PersonalSince(r))
	for step := range run.Units(r) {
		for _, attempt := range step.Attempts {
			if attempt.Outcome == run.BadOutput {
				row.BadOutputs++
			}
			if r.State == run.Waiting && r.Job != nil && run.UnitOf(step) == unit {
				row.Reason.Phrase = phrase.From(attempt)
			}
		}
	}
	return row
}

func answersError(d *pb.Decision) bool { return d.Death != nil || d.Action == pb.Action_ACTION_CONFIRM }

// needsSince is when the open approval was asked, or else when the oldest difference was left to a person.
func needsSince(r *pb.Run) Time {
	if open := run.OpenApproval(r); open != nil {
		return timeOf(open.Since)
	}
	return timeOf(run.ChangedSince(r))
}

var upsertRun = func() string {
	columns := slices.Concat(runColumns, []string{"search", "composed_key", "terms", "order_id", "stop_class", "stop_reason", "resolved_in"})
	var updates []string
	for _, column := range columns {
		if !slices.Contains([]string{"id", "shop", "flow"}, column) { // these never change
			updates = append(updates, column+" = excluded."+column)
		}
	}
	return fmt.Sprintf("INSERT INTO runs (%s) VALUES (:%s) ON CONFLICT DO UPDATE SET %s",
		strings.Join(columns, ", "), strings.Join(columns, ", :"), strings.Join(updates, ", "))
}()

func (x *Index) rowOf(r *pb.Run, revision uint64) *runRow {
	row, slips := RunOf(r, revision), order.Slips(r)
	row.Slips = strings.Join(slips, " ")
	stop := run.FirstStop(r)
	return &runRow{
		Run: row, Search: searchText(row.Key, row.Label), ComposedKey: norm.NFC.String(row.Key), Terms: x.key.termsOf(r, slips),
		OrderID: orderID(r), StopClass: stop.Class, StopReason: Phrase{stop.Reason}, ResolvedIn: stop.ResolvedIn,
	}
}

func (x *Index) storeRuns(tx *sqlx.Tx, batch []message, skip func(message, error)) error {
	upsert, err := tx.PrepareNamed(upsertRun)
	if err != nil {
		return err
	}
	defer upsert.Close()
	for _, m := range batch {
		if strings.HasPrefix(m.Subject, bus.Runs.Subject(bus.PartsPrefix)) { // its run's head has all that a row needs
			continue
		}
		var r pb.Run
		if len(m.Data) == 0 { // a delete marker
			id := strings.ReplaceAll(strings.TrimPrefix(m.Subject, bus.Runs.Subject("")), ".", "_")
			_, err = tx.Exec("DELETE FROM runs WHERE id = ?1; DELETE FROM held WHERE id = ?1", id)
		} else if unreadable := kv.Unmarshal(m.Data, &r); unreadable != nil {
			skip(m, unreadable)
		} else if r.State == run.Held {
			err = storeHeld(tx, &r, m.Sequence)
		} else {
			run.Upgrade(&r)
			_, err = upsert.Exec(x.rowOf(&r, m.Sequence))
		}
		if err != nil {
			return err
		}
	}
	return indexTrigrams(tx)
}
