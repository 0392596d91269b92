// Package sql is the `sql` driver, for PostgreSQL, MySQL and MariaDB.
//
// A write and its step key commit in one transaction, so sending a write again is always harmless: the repeat waits
// for the first call's transaction, and then finds its key or takes its place.
package sql

import (
	"context"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/expr"
)

// keyWindow is how long a step key stays in motlan_writes. It may only ever be shortened, since an earlier release
// has removed the older keys.
const keyWindow = 180 * 24 * time.Hour

// Driver is the type `sql`.
var Driver = &destination.Driver{DriverSpec: spec, Prepare: prepare, CheckLogin: checkLogin, StandIn: standIn}

var spec = config.DriverSpec{
	Type: "sql", Transactional: true,
	Keys:     config.Keys{Required: []string{"url"}},
	StepKeys: config.Keys{Required: []string{"sql"}, Optional: []string{"min_rows"}},
	Content:  []string{"sql"},
	Complete: func(to *config.Destination) { // the header is for a drill
		to.Idempotency = &config.Idempotency{Header: "Idempotency-Key", Window: config.Duration{Duration: keyWindow}}
	},
	CheckURL: checkURL, CheckSQL: checkSQL,
}

func checkURL(url config.Secret) (secrets []string, _ error) {
	a, err := parseAddress(url)
	if err != nil {
		return nil, err
	}
	if a.password() == "" {
		return nil, nil
	}
	return []string{string(url), a.User.String(), a.password()}, nil
}

func checkSQL(to *config.Destination, sql *expr.Template, reads bool) error {
	a, err := parseAddress(to.URL)
	if err == nil {
		_, err = parse(a.dialect.syntax, sql, reads)
	}
	return err
}

// A call is a destination.Call, and for a read also a destination.Rows.
type call struct {
	to      *config.Destination
	address address
	query
	reads   bool
	minRows int
	stepKey string
	// fingerprint tells whether an earlier write with this key was for the same record. It leaves out the clock.
	fingerprint string
}

func prepare(to *config.Destination, step *config.Step, scope expr.Scope) (destination.Call, error) {
	c := &call{to: to, reads: step.Reads(to), minRows: step.MinRows, stepKey: expr.Text(scope.StepKey)}
	var err error
	if c.address, err = parseAddress(to.URL); err != nil {
		return nil, err
	}
	s, err := parse(c.address.dialect.syntax, step.SQL, c.reads)
	if err == nil {
		c.query, c.fingerprint, err = bind(c.address.dialect, s, scope)
	}
	return c, destination.InField("sql", err)
}

// Preview implements destination.Call.
func (c *call) Preview() destination.Preview {
	body := strings.TrimSpace(c.text)
	if len(c.values) > 0 {
		body += "\n-- with " + expr.Encode(c.values)
	}
	return destination.Preview{Method: "SQL", URL: c.address.shown(), Body: []byte(body)}
}

// Send implements destination.Call.
func (c *call) Send(ctx context.Context, client *destination.Client, _ destination.Credential) run.Reply {
	if !c.reads {
		return c.write(ctx, client)
	}
	list := rowList{limit: destination.MaxReply}
	room := client.Room(c.to.ID)
	defer room.Release()
	reply := c.EachRow(ctx, client, func(row []byte) error {
		if err := list.add(row); err != nil {
			return err
		}
		return room.Add(ctx, len(row))
	})
	if reply.Outcome == run.OK {
		reply.Result = list.json()
	}
	return reply
}

// EachRow implements destination.Rows.
func (c *call) EachRow(ctx context.Context, client *destination.Client, use func(row []byte) error) run.Reply {
	return c.inTransaction(ctx, client, func(s *session) (run.Reply, error) {
		if err := c.execute(ctx, s, use); err != nil {
			return run.Reply{}, err
		}
		return run.Reply{Outcome: run.OK}, s.end(ctx, rollback)
	})
}

func checkLogin(ctx context.Context, client *destination.Client, to *config.Destination, _ destination.Credential) *run.Reply {
	c := &call{to: to, reads: true, query: query{text: "select 1"}}
	var err error
	if c.address, err = parseAddress(to.URL); err != nil {
		return new(replyTo(err, false))
	}
	if reply := c.Send(ctx, client, destination.Credential{}); reply.Outcome != run.OK {
		return &reply
	}
	return nil
}
