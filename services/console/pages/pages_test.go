package pages

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/nicksnyder/go-i18n/v2/i18n"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

var vietnamese = &visit{Language: phrase.Vietnamese}

// holes lists, for each of a language's messages, the holes in it.
func holes(t *testing.T, language string) map[string][]string {
	paths, err := filepath.Glob("../../../internal/phrase/text/*." + language + ".yaml")
	require.NoError(t, err)
	all, hole := map[string][]string{}, regexp.MustCompile(`{{.*?}}`)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		file, err := i18n.ParseMessageFileBytes(data, path, map[string]i18n.UnmarshalFunc{"yaml": yaml.Unmarshal})
		require.NoError(t, err)
		for _, m := range file.Messages {
			if id, ofPage := strings.CutPrefix(m.ID, "page."); ofPage {
				require.NotEmpty(t, m.Other, m.ID)
				all[id] = slices.Sorted(slices.Values(hole.FindAllString(m.Other, -1)))
			}
		}
	}
	return all
}

func TestBothLanguagesHaveEveryMessage(t *testing.T) {
	english := holes(t, "en")
	require.Equal(t, english, holes(t, "vi"))

	var wanted []string
	code, _ := filepath.Glob("*.go")
	html, _ := filepath.Glob("templates/*")
	for _, path := range append(code, html...) {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		for _, use := range regexp.MustCompile(`\.T[ (]"([\w.]+[a-z])"`).FindAllSubmatch(text, -1) {
			wanted = append(wanted, string(use[1]))
		}
	}
	require.Greater(t, len(wanted), 100)
	for n := int32(1); n < 100; n++ {
		for _, enum := range []struct {
			values map[int32]string
			id     string
		}{
			{pb.State_name, "state." + pb.State(n).Name()}, {pb.Class_name, "class." + pb.Class(n).Name() + ".text"},
			{pb.Outcome_name, "outcome." + pb.Outcome(n).Name()}, {pb.Action_name, "decision." + pb.Action(n).Name()},
			{pb.Effect_name, "effect." + pb.Effect(n).Name()}, {pb.Role_name, "role." + pb.Role(n).Name()},
		} {
			if enum.values[n] != "" && enum.id != "state.held" { // which is no run's
				wanted = append(wanted, enum.id)
			}
		}
	}
	require.Subset(t, slices.Collect(maps.Keys(english)), wanted)
}

func TestDaysAreTheShops(t *testing.T) {
	now := time.Date(2027, 3, 2, 8, 0, 0, 0, time.FixedZone("", 7*60*60))
	midnight := time.Date(2027, 3, 1, 17, 0, 0, 0, time.UTC)
	require.Equal(t, "00:00 hôm nay", vietnamese.RelativeTime(midnight, now))
	require.Equal(t, "23:00 yesterday", phrase.Language(phrase.English).RelativeTime(midnight.Add(-time.Hour), now))

	c := vietnamese.plot("", []api.Hour{
		{Start: midnight.AddDate(0, 0, -30), Orders: 100},
		{Start: midnight.Add(-time.Hour), Orders: 4, ManualOrders: 1}, {Start: midnight, Orders: 2},
	}, lastDays(now), phrase.Day)
	require.Equal(t, 6, c.Orders)
	require.Equal(t, []string{"01/03", "0.00%", "75.00%"}, []string{c.Bars[28].Label, c.Bars[28].Top, c.Bars[28].ManualTop})
	require.Equal(t, "50.00%", c.Bars[29].Top)
}

func TestAReasonIsCutToWhatTheDestinationSaid(t *testing.T) {
	require.Equal(t, "Nơi nhận báo: “hết hàng”", vietnamese.Why(api.Run{Class: "business", Reason: "trả lời 422", Said: "hết hàng"}))
	require.Equal(t, "Đơn không có hàng", vietnamese.Why(api.Run{Class: "business", Reason: "Đơn không có hàng"}))
}
