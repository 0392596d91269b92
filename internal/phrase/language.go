package phrase

import (
	"cmp"
	"embed"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/goccy/go-yaml"
	"github.com/nicksnyder/go-i18n/v2/i18n"
	"golang.org/x/text/language"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// The languages of the texts.
const (
	English    = "en"
	Vietnamese = "vi"
)

//go:embed text/*.yaml
var texts embed.FS

var bundle = sync.OnceValue(func() *i18n.Bundle {
	b := i18n.NewBundle(language.English)
	b.RegisterUnmarshalFunc("yaml", yaml.Unmarshal)
	files, _ := fs.Glob(texts, "text/*.yaml") // the pattern is well formed
	for _, file := range files {
		if _, err := b.LoadMessageFileFS(texts, file); err != nil {
			panic(err) // the files are compiled in
		}
	}
	return b
})

// In words p in a language, which may be given as in Accept-Language. One that has no texts gets English.
func (p Phrase) In(language string) string {
	if p.IsZero() || p.ID() == verbatim {
		return p.stored.GetValues()["Text"]
	}
	causes := make([]string, len(p.stored.Causes))
	for i, cause := range p.stored.Causes {
		causes[i] = Phrase{cause}.In(language)
	}
	holes := map[string]string{"Cause": strings.Join(causes, "; ")}
	maps.Copy(holes, p.stored.Values)
	text, _ := localize(language, p.ID(), holes)
	return cmp.Or(strings.TrimSpace(text), p.ID())
}

func localize(language, id string, holes map[string]string) (string, error) {
	return i18n.NewLocalizer(bundle(), language).Localize(&i18n.LocalizeConfig{MessageID: id, TemplateData: holes})
}

// known reports whether this release has every text of a phrase that another may have stored.
func known(p *pb.Phrase) bool {
	_, err := localize(English, p.Id, nil)
	return (err == nil || p.Id == verbatim) && !slices.ContainsFunc(p.Causes, func(cause *pb.Phrase) bool { return !known(cause) })
}

// Locale returns the language of whoever runs a command, from the variables that POSIX defines for it.
func Locale(getenv func(string) string) string {
	if strings.HasPrefix(cmp.Or(getenv("LC_ALL"), getenv("LC_MESSAGES"), getenv("LANG")), Vietnamese) {
		return Vietnamese
	}
	return English
}
