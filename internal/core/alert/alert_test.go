package alert_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const settings = `
version: 1
channels:
  it: {type: webhook, url: "http://127.0.0.1:1"}
  packing: {type: webhook, url: "http://127.0.0.1:1"}
watchdog: {notify: [it]}
shops:
  hoa:
    timezone: Asia/Ho_Chi_Minh
    notify: [packing]
    hours: {mon-sat: 08:00-21:00}
    holidays: [2027-02-05..2027-02-10]
    alerts: {digest: "08:00"}
    sources: {web: {platform: token, secrets: [source-secret], silence: 3h}}
    destinations: {kho: {type: http, url: "http://127.0.0.1:1"}}
    flows: [slip]
flows:
  slip: {on: {source: web}, key: .id, steps: [{name: write, to: kho, path: /slips}]}
`

func load(t *testing.T, edits ...string) (*config.Config, *config.Shop) {
	c := configtest.Load(t, strings.NewReplacer(edits...).Replace(settings))
	return c, c.Shops["hoa"]
}

func TestAnAudienceWithNoChannelUsesTheOthers(t *testing.T) {
	it, packing := []string{"_channels.it"}, []string{"_channels.packing"}
	c, shop := load(t)
	require.Equal(t, packing, alert.Business.Channels(c, shop))
	require.Equal(t, it, alert.Technical.Channels(c, shop))
	require.Equal(t, append(it, packing...), alert.Everyone.Channels(c, shop))
	require.Equal(t, it, alert.Uninformed(c, shop))

	c, shop = load(t, "notify: [packing]", "")
	require.Equal(t, it, alert.Business.Channels(c, shop))
	require.Empty(t, alert.Uninformed(c, shop))

	c, shop = load(t, "{notify: [it]}", "{}")
	require.Equal(t, packing, alert.Technical.Channels(c, shop))
	require.Equal(t, packing, alert.Technical.Channels(c, nil))
}

func TestDeadLettersMakeAHandfulOfMessagesWhateverTheirReasons(t *testing.T) {
	for name, c := range map[string]struct {
		reason   func(int) string
		messages int
	}{
		"numbers differ": {func(i int) string { return fmt.Sprintf("no product SKU-%d, request 0a%x", i, i) }, 4},
		"words differ":   {func(i int) string { return "no product " + strings.Repeat("x", i+1) }, 5 + 4},
	} {
		var memo pb.Memo
		var messages, told int
		start := time.Date(2027, 1, 12, 9, 0, 0, 0, time.UTC)
		for i := range 3000 { // one dies every 3 seconds for 10 minutes, and is delivered twice
			if death := (&pb.Mention{Run: fmt.Sprint(i), Reason: c.reason(i % 200)}); i < 200 {
				require.True(t, alert.Count(&memo, death))
				require.False(t, alert.Count(&memo, death))
			}
			groups, _ := alert.Due(&memo, time.Minute, start.Add(time.Duration(i)*3*time.Second))
			require.True(t, i > 0 || len(groups) == 1, "the first is told at once")
			for _, group := range groups {
				messages, told = messages+1, told+group.Count
			}
		}
		require.Equal(t, 200, told, name)
		require.Equal(t, c.messages, messages, name)
		require.Empty(t, memo.Causes, "a cause that has stopped is forgotten")
	}
}

func TestACauseIsThePhraseAndNotItsWording(t *testing.T) {
	var memo pb.Memo
	for i, reason := range []phrase.Phrase{
		phrase.New("run.step_gone", "Step", "slip-1"), phrase.New("run.step_gone", "Step", "slip-2"),
		phrase.New("run.step_gone", "Step", "invoice"), phrase.New("run.flow_gone", "Flow", "slip-1"),
	} {
		require.True(t, alert.Count(&memo, &pb.Mention{Run: fmt.Sprint(i), Reason: strings.Repeat("x", i), Phrase: reason.Stored()}))
	}
	require.Len(t, memo.Causes, 3)
	require.EqualValues(t, 2, memo.Causes[0].Untold)
}
