package phrase

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// holes lists, for each of a language's texts, the holes in it.
func holes(t *testing.T, language string) map[string][]string {
	all := map[string][]string{}
	paths, err := fs.Glob(texts, "text/*."+language+".yaml")
	require.NoError(t, err)
	for _, path := range paths {
		data, err := texts.ReadFile(path)
		require.NoError(t, err)
		file, err := i18n.ParseMessageFileBytes(data, path, map[string]i18n.UnmarshalFunc{"yaml": yaml.Unmarshal})
		require.NoError(t, err)
		for _, m := range file.Messages {
			require.NotContains(t, all, m.ID)
			require.NotEmpty(t, m.Other, m.ID)
			if !strings.HasPrefix(m.ID, "notice.") { // those compare numbers, so their package's test fills them
				_, err := Language(language).localize(m.ID, map[string]string{}, nil)
				require.NoError(t, err, m.ID)
			}
			all[m.ID] = slices.Compact(slices.Sorted(slices.Values(regexp.MustCompile(`{{\.\w+}}`).FindAllString(m.One+m.Other, -1))))
		}
	}
	return all
}

func TestEveryPhraseInTheSourceHasBothLanguages(t *testing.T) {
	english := holes(t, English)
	require.Equal(t, english, holes(t, Vietnamese))

	var used []string
	use := regexp.MustCompile(`(?:phrase\.New|\bl\.say)\(\s*"([\w.]+[a-z0-9])"[,)]`)
	require.NoError(t, filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		source, err := os.ReadFile(path)
		for _, match := range use.FindAllSubmatch(source, -1) {
			used = append(used, string(match[1]))
		}
		return err
	}))
	require.NotEmpty(t, used)
	require.Subset(t, slices.Collect(maps.Keys(english)), used)
}

func TestCausesAreWordedInTheSameLanguage(t *testing.T) {
	gone := New("run.step_gone", "Step", "{{.Cause}}")
	p := New("run.out_of_attempts", "Attempts", 7).Because(fmt.Errorf("x: %w", gone), errors.New("EOF"))
	require.Equal(t, "gave up after 7 attempts: x: step {{.Cause}} is no longer in the flow; EOF", p.Error())
	require.Equal(t, "đã dừng sau 7 lần thử: x: bước {{.Cause}} không còn trong luồng; EOF", p.In("vi-VN,en;q=0.5"))
	require.Equal(t, p.String(), p.In("fr"))
	require.Equal(t, "gave up after 7 attempts: X: step {{.CAUSE}} is no longer in the flow; EOF", p.Map(strings.ToUpper).String())

	data, err := p.MarshalBinary()
	require.NoError(t, err)
	var decoded Phrase
	require.NoError(t, decoded.UnmarshalBinary(data))
	require.Equal(t, p.In(Vietnamese), decoded.In(Vietnamese))
}

func TestARecordShowsItsTextWhenItsPhraseIsMissingOrUnknown(t *testing.T) {
	require.Equal(t, "as stored", From(&pb.Death{Reason: "as stored"}).In(Vietnamese))
	require.Equal(t, "as stored", From(&pb.Death{Reason: "as stored", Phrase: &pb.Phrase{Id: "later.text"}}).In(Vietnamese))
	require.True(t, From((*pb.Death)(nil)).IsZero())
}

func TestTheKeyIsMadeOfIDsAndValues(t *testing.T) {
	failed := func(step, why string) Phrase { return New("run.in_step", "Step", step).Because(Verbatim(why)) }
	require.Equal(t, `run.in_step map["Step":"slip"] ["no stock"]`, failed("slip", "no stock").Key())
	require.NotEqual(t, failed("slip", "no stock").Key(), failed("slip", "no price").Key())
	require.Equal(t, "as stored", From(&pb.Death{Reason: "as stored"}).Key())
	require.Empty(t, Phrase{}.Key())
}

func TestSpans(t *testing.T) {
	for d, want := range map[time.Duration][2]string{
		0:                {"under a second", "0 s"},
		time.Millisecond: {"under a second", "under 1 s"},
		time.Second:      {"1 second", "1 s"},
		90 * time.Second: {"1 minute 30 seconds", "90 s"},
		47 * time.Hour:   {"1 day 23 hours", "47 hours"},
		48 * time.Hour:   {"2 days", "2 days"},
	} {
		require.Equal(t, want, [2]string{Language(English).Span(d), Language(English).ShortSpan(d)})
	}
}

func TestWhyAGateIsShutIsTranslated(t *testing.T) {
	waited := New("run.waited_behind", "To", "kho", "Gate", "hold")
	require.Equal(t, "đã chờ kho lâu hơn max_wait, do bên nhận bảo chờ", waited.In(Vietnamese))
}
