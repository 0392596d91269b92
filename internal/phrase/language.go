package phrase

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"go.yaml.in/yaml/v3" // several times as fast as the config's parser, which keeps positions
	"golang.org/x/text/language"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Language words texts, numbers and times. It is a tag such as "vi".
type Language string

// The languages of the texts.
const (
	English    = "en"
	Vietnamese = "vi"
)

//go:embed text/*.yaml
var texts embed.FS

// Reading the texts is much of a command's time, so one that only speaks English reads no others.
var (
	englishTexts = sync.OnceValue(func() *i18n.Bundle { return load("text/*.en.yaml") })
	allTexts     = sync.OnceValue(func() *i18n.Bundle { return load("text/*.yaml") })
)

func load(pattern string) *i18n.Bundle {
	b := i18n.NewBundle(language.English)
	b.RegisterUnmarshalFunc("yaml", yaml.Unmarshal)
	files, _ := fs.Glob(texts, pattern) // the pattern is well formed
	for _, file := range files {
		if _, err := b.LoadMessageFileFS(texts, file); err != nil {
			panic(err) // the files are compiled in
		}
	}
	return b
}

// Fill returns the text with this id, or "" if there is none. Its holes are the fields or keys of data.
// count, unless it is nil, picks the singular or the plural.
func (l Language) Fill(id string, data, count any) string {
	// A text with no singular comes with an error, in its general form.
	text, _ := l.localize(id, data, count)
	return strings.TrimSpace(text)
}

// Text is Fill with pairs of a hole's name and its value. An int is written as a Number, and Count picks the plural.
func (l Language) Text(id string, pairs ...any) string {
	var count any
	holes := map[string]any{}
	for pair := range slices.Chunk(pairs, 2) {
		name, value := fmt.Sprint(pair[0]), pair[1]
		if name == "Count" {
			count = value
		}
		if n, isNumber := value.(int); isNumber {
			value = l.Number(n)
		}
		holes[name] = value
	}
	return l.Fill(id, holes, count)
}

func (l Language) localize(id string, data, count any) (string, error) {
	bundle := allTexts
	if l == English {
		bundle = englishTexts
	}
	return i18n.NewLocalizer(bundle(), string(l)).Localize(&i18n.LocalizeConfig{MessageID: id, TemplateData: data, PluralCount: count})
}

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
	return cmp.Or(Language(language).Fill(p.ID(), holes, nil), p.ID())
}

// known reports whether this release has every text of a phrase that another may have stored.
func known(p *pb.Phrase) bool {
	_, err := Language(English).localize(p.Id, map[string]string{}, nil)
	return (err == nil || p.Id == verbatim) && !slices.ContainsFunc(p.Causes, func(cause *pb.Phrase) bool { return !known(cause) })
}

// Locale returns the language of whoever runs a command, from the variables that POSIX defines for it.
func Locale(getenv func(string) string) string {
	if strings.HasPrefix(cmp.Or(getenv("LC_ALL"), getenv("LC_MESSAGES"), getenv("LANG")), Vietnamese) {
		return Vietnamese
	}
	return English
}
