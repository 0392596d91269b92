package connectors

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/outside"
	"github.com/motlan/motlan/test/internal/rig"
)

// A promise is what `motlan connectors` says of an operation.
type promise struct {
	Name      string `json:"name"`
	Writes    bool   `json:"writes"`
	LostReply string `json:"lost_reply"`
}

// promises lists every operation under the name that it has in `operations`.
func promises(t *testing.T, layers ...string) map[string]promise {
	var listing struct {
		Connectors []struct {
			Name       string    `json:"name"`
			Operations []promise `json:"operations"`
		} `json:"connectors"`
	}
	require.NoError(t, json.Unmarshal([]byte(rig.New(t, append(layers, rig.Shop)...).MustRun("connectors", "--json")), &listing))
	all := map[string]promise{}
	for _, connector := range listing.Connectors {
		for _, p := range connector.Operations {
			all[connector.Name+" "+p.Name] = p
		}
	}
	return all
}

// A clause is one thing that goes wrong, and what must follow.
type clause func(*play, operation, promise)

var (
	writeClauses = map[string]clause{
		"reply lost":    leavesDoubt(outside.LoseReply, true),
		"request lost":  leavesDoubt(outside.LoseRequest, false),
		"overlap":       leavesDoubt(outside.Slow(slowCall), true),
		"token expired": tokenExpires,
		"throttled":     throttled,
		"refused":       refused,
	}
	readClauses = map[string]clause{"every fault": readSurvives, "unknown id": readFindsNothing}
)

func TestEveryOperationKeepsTheContract(t *testing.T) {
	s, own := newStage(t), ownConnector(t)
	promised := promises(t, own)
	require.ElementsMatch(t, slices.Collect(maps.Keys(promised)), slices.Collect(maps.Keys(operations)), "each operation needs a case")
	var askPeople []string
	for name, o := range operations {
		clauses := readClauses
		if promised[name].Writes {
			clauses = writeClauses
		}
		for fault, holds := range clauses {
			s.add(name+" "+fault, o.open(s), func(p *play) { holds(p, o, promised[name]) }, o)
		}
		if promised[name].LostReply == "person" {
			askPeople = append(askPeople, name)
		}
	}
	require.ElementsMatch(t, []string{"viettel-post create_shipment", "zalo-zns send_template"}, askPeople)
	s.run(own)
}

// requireOnce requires one write, and that the step's result is that write's.
func (p *play) requireOnce(o operation) {
	p.Helper()
	result := p.requireDone(theOrder)
	require.Equal(p, []string{o.made}, p.held())
	require.Equal(p, o.made, result, "the step's result")
}

// leavesDoubt is a fault after which Motlan cannot tell whether the service has written.
func leavesDoubt(fault outside.Fault, written bool) clause {
	return func(p *play, o operation, promised promise) {
		p.NextWrite(fault)
		p.send(theOrder)
		if promised.LostReply != "person" {
			p.requireOnce(o)
			return
		}
		p.requireDead(theOrder, "unknown")
		if written {
			require.Equal(p, []string{o.made}, p.held())
		} else {
			require.Empty(p, p.held())
		}
	}
}

func tokenExpires(p *play, o operation, _ promise) {
	p.NextWrite(outside.ExpireToken)
	p.send(theOrder)
	if p.TokenURL != "" {
		p.requireOnce(o)
		require.Equal(p, 2, p.Logins())
		return
	}
	// With no login, only a person can bring a token that works.
	dead := p.requireDead(theOrder, "auth")
	require.Empty(p, p.held())
	p.RestoreToken()
	p.replay(dead)
	p.requireOnce(o)
}

func throttled(p *play, o operation, _ promise) {
	p.NextWrite(outside.Throttle)
	p.send(theOrder)
	p.requireOnce(o)
}

func refused(p *play, o operation, _ promise) {
	p.send(theOrder, refusable)
	reason := p.requireDead(theOrder, "business").Reason
	require.Contains(p, reason, o.refusal)
	require.NotContains(p, reason, "`", "the connector's own jq")
	require.Empty(p, p.held())
}

// Each login after the first needs the refresh token that the last one gave.
func readSurvives(p *play, o operation, _ promise) {
	p.NextRead(outside.ExpireToken, outside.Throttle, outside.LoseReply)
	p.send(theOrder)
	require.Equal(p, o.made, p.requireDone(theOrder))
	p.NextRead(outside.ExpireToken)
	p.send("101")
	require.Equal(p, o.made, p.requireDone("101"))
	require.Equal(p, 3, p.Logins())
}

// A push can come before its order can be read, so an empty answer is asked for again. It is never a result.
func readFindsNothing(p *play, _ operation, _ promise) {
	p.send(theOrder, refusable)
	p.requireDead(theOrder, "exhausted")
}
