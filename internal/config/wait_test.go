package config_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/motlan/motlan/internal/config"
)

func TestTheEndsOfAWait(t *testing.T) {
	wait := func(text string) *config.Wait { return firstStep(t, "{name: a, wait: "+text+"}").Wait }
	assert.Equal(t, 90*time.Minute, wait("1h30m").For.Duration)
	assert.Equal(t, &config.Moment{TimeOfDay: 8*60 + 30}, wait("{at: 08:30}").At)
	assert.Equal(t, &config.Moment{}, wait("{at: '00:00'}").At)
	assert.Equal(t, "3600 + now", wait("{at: 3600 + now}").At.Expr.String())
	assert.Equal(t, 30*24*time.Hour, wait("{until: .paid}").Within.Duration)
	assert.Equal(t, []string{"*"}, wait(`{source: web, key: .id, events: ["*"]}`).Events, "it takes more than no list does")
}

func TestRefusalsOfWaitsAndApprovals(t *testing.T) {
	for _, c := range []struct{ keys, want string }{
		{"when: .paid", "needs `to`, `wait` or `approve`"},
		{"wiat: 1h", "did you mean `wait`?"},
		{"wait: 1h, to: kho", "takes no `to`"},
		{"wait: 1h, body: .", "takes no `body`"},
		{"wait: 1h, undo: {path: /a}", "takes no `undo`"},
		{"wait: 1h, approve: {text: ok}", "takes no `approve`"},
		{"approve: {text: ok}, amend: ignore", "takes no `amend`"},
		{"approve: {by: [lan]}", "needs `text`"},
		{"approve: {text: ok, within: 401d}", "out of range"},
		{`approve: {text: '\($steps.a.by)'}`, "has not run yet"},
		{"wait: 401d", "out of range"},
		{"wait: 5", "has no unit"},
		{"wait: [1h]", "must be a mapping"},
		{"wait: {within: 2d}", "needs `at`, `until` or `source`"},
		{"wait: {untl: .paid}", "did you mean `until`?"},
		{"wait: {at: 08:00, until: .paid}", "a wait has one end"},
		{"wait: {until: .paid, source: web, key: .id}", "a wait has one end"},
		{"wait: {at: 08:00, within: 1h}", "never late"},
		{"wait: {at: 08:00, late: continue}", "never late"},
		{"wait: {at: 25:00}", "is not a time of day"},
		{"wait: {at: 2027-02-05}", "is not a time of day"},
		{"wait: {at: tomorrow}", "or jq that gives a time"},
		{"wait: {at: $vars.at}", "is not in the `vars`"},
		{"wait: {at: $steps.b.at}", "there is no step `b`"},
		{"wait: {until: .paid, late: skip}", "choose from: stop, continue"},
		{"wait: {until: now > .due}", "to wait for a time use `at`"},
		{`wait: {until: $event.type == "orders/paid"}`, "only a change in the record"},
		{"wait: {until: .paid, key: .id}", "`key` needs `source`"},
		{"wait: {source: web}", "`source` needs `key`"},
		{"wait: {source: wbe, key: .id}", "did you mean `web`?"},
		{"wait: {source: web, key: $key}", "may come before the run"},
		{"wait: {source: web, key: .id, events: [order/paid]}", "did you mean `orders/paid`?"},
	} {
		assert.Contains(t, onlyProblem(t, withSteps("{name: a, "+c.keys+"}")).String(), c.want, c.keys)
	}
}
