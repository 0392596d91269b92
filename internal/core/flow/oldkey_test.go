package flow

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/run"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Four spellings of ĐỀ-Ừ.
const (
	composed   = "Đ\u1ec0-\u1eea"
	decomposed = "ĐE\u0302\u0300-U\u031b\u0300"
	windows    = "Đ\u00ca\u0300-\u01af\u0300"
	mixed      = "Đ\u1ec0-U\u031b\u0300"
)

func keyedFlow(t *testing.T, key string) Flow {
	t.Helper()
	f, _ := Find(configtest.Load(t, `
version: 1
shops:
  later:
    renamed_from: first
    sources: {web: {platform: token, secrets: [secret]}}
    destinations: {kho: {type: http, url: "http://kho.test"}}
    flows: [slip]
flows:
  slip: {on: {source: web}, key: '`+key+`', per_delivery: true, label: .name.first, steps: [{name: slip, to: kho}]}
`), "first", "slip")
	return f
}

func keyed(t *testing.T, key string, record map[string]any) run.Arrival {
	t.Helper()
	return keyedFlow(t, key).Classify(&pb.Input{EventId: "event-id"}, record)
}

func oldTexts(a run.Arrival) (texts []string) {
	for _, old := range a.OldKeys {
		texts = append(texts, old.Text)
	}
	return texts
}

func TestEverySpellingOfAKeyIsOneKey(t *testing.T) {
	for _, sent := range []string{composed, decomposed, windows, mixed} {
		a := keyed(t, ".id", map[string]any{"id": sent})
		require.Equal(t, composed, a.Key.Text)
		require.Equal(t, sent, a.OldKeys[0].Text)
		require.Subset(t, oldTexts(a), []string{composed, decomposed, windows})

		stored := run.Key{Text: mixed, Kind: run.PlainKey}
		r := &pb.Run{Id: run.ID("first", "slip", stored), Key: mixed}
		require.Equal(t, r.Id, a.For(r).RunID(), "a replay stays with its run")
	}
	require.Equal(t, "[\"\\n\u0303\",\""+composed+"\"]",
		keyed(t, "[.a, .b]", map[string]any{"a": "\n\u0303", "b": decomposed}).Key.Text)
	require.Empty(t, keyed(t, ".id", map[string]any{"id": "HD-1"}).OldKeys, "most keys cost no read")
}

func TestAKeyThatIsComputedFromTextIsOneKeyToo(t *testing.T) {
	for _, key := range []string{".id | ascii_downcase", ".id | @uri", "$record.id[1:2]", "[.id | length, 1]"} {
		want := keyed(t, key, map[string]any{"id": composed})
		for _, sent := range []string{decomposed, windows, mixed} {
			require.Equal(t, want.Key, keyed(t, key, map[string]any{"id": sent}).Key, key)
		}
	}
	require.Contains(t, oldTexts(keyed(t, ".id | ascii_downcase", map[string]any{"id": composed})), "Đe\u0302\u0300-u\u031b\u0300")
	require.Empty(t, keyed(t, ".id | ascii_downcase", map[string]any{"id": "HD-1", "buyer": composed}).OldKeys)
}

func TestInAKeyTheShopHasItsFirstName(t *testing.T) {
	a := keyed(t, `"\($shop)-\(.id)"`, map[string]any{"id": "7"})
	require.Equal(t, "first-7", a.Key.Text)
	require.Equal(t, []string{"later-7", "first-7"}, oldTexts(a))

	other := run.Key{Text: "later-8", Kind: run.PlainKey}
	require.Equal(t, a.Key, a.For(&pb.Run{Id: run.ID("first", "slip", other), Key: other.Text}).Key)
}

func TestARunUnderARoundedKeyIsInDoubt(t *testing.T) {
	const key = `"HD-\(.id | floor)"`
	a := keyed(t, key, map[string]any{"id": json.Number("820982911946154508")})
	require.Equal(t, "HD-820982911946154508", a.Key.Text)
	require.Equal(t, []string{"HD-820982911946154500"}, oldTexts(a))
	require.ErrorContains(t, a.OldKeys[0].Doubt.Reason, run.ID(a.Shop, a.Flow, a.OldKeys[0].Key))
	require.Empty(t, keyed(t, key, map[string]any{"id": json.Number("31.5")}).OldKeys)
}

func TestTheKeyStandsInForALabelThatFails(t *testing.T) {
	a := keyed(t, ".id", map[string]any{"id": "7", "name": "#7"})
	require.Nil(t, a.Refusal)
	require.Equal(t, "7", a.Label)
}

func TestInAKeyNowIsTheTimeOfTheDelivery(t *testing.T) {
	f := keyedFlow(t, "now")
	at := func(position uint32) string {
		return f.Classify(&pb.Input{ReceivedAt: timestamppb.New(time.Unix(1800000000, 0)), Position: position}, map[string]any{}).Key.Text
	}
	require.Equal(t, "1800000000", at(0), "a replay or a second classification gives the same key")
	require.Equal(t, "1800000000.000001", at(1), "the records of a batch differ")
}
