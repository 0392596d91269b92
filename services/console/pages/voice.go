package pages

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/nicksnyder/go-i18n/v2/i18n"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/number"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
)

const languageCookie = "motlan_language"

// A voice speaks one language.
type voice struct {
	Language  string
	localizer *i18n.Localizer
}

var voices = func() map[string]voice {
	bundle := i18n.NewBundle(language.English)
	bundle.RegisterUnmarshalFunc("yaml", yaml.Unmarshal)
	loaded := map[string]voice{}
	for _, tag := range []string{"vi", "en"} {
		if _, err := bundle.LoadMessageFileFS(files, "words/"+tag+".yaml"); err != nil {
			panic(err) // the files are compiled in
		}
		loaded[tag] = voice{tag, i18n.NewLocalizer(bundle, tag)}
	}
	return loaded
}()

// chosenVoice is the one that the visitor has asked for, or zero.
func chosenVoice(r *http.Request) voice {
	if cookie, err := r.Cookie(languageCookie); err == nil {
		return voices[cookie.Value]
	}
	return voice{}
}

func chooseVoice(r *http.Request, c *config.Config) voice {
	shop := cmp.Or(alert.MainShop(c), &config.Shop{})
	return cmp.Or(chosenVoice(r), voices[shop.Language], voices["vi"])
}

func setLanguage(v *visit) error {
	chosen, known := voices[v.r.PathValue("tag")]
	if !known || v.readForm(maxForm) != nil {
		return errNotFound
	}
	http.SetCookie(v.w, &http.Cookie{
		Name: languageCookie, Value: chosen.Language, Path: "/", Expires: time.Now().AddDate(1, 0, 0),
		HttpOnly: true, Secure: v.overTLS(), SameSite: http.SameSiteLaxMode,
	})
	return v.done(v.Back(), "")
}

// T is a message, its holes filled from name and value pairs. The value of Count picks the plural.
func (v voice) T(id string, pairs ...any) string { return cmp.Or(v.lookUp(id, pairs...), id) }

func (v voice) lookUp(id string, pairs ...any) string {
	holes, asked := map[string]any{}, i18n.LocalizeConfig{MessageID: id}
	for pair := range slices.Chunk(pairs, 2) {
		name, value := fmt.Sprint(pair[0]), pair[1]
		if name == "Count" {
			asked.PluralCount = value
		}
		if n, isNumber := value.(int); isNumber {
			value = v.Number(n)
		}
		holes[name] = value
	}
	asked.TemplateData = holes
	text, _ := v.localizer.Localize(&asked) // a text with no singular comes with an error, in its general form
	return text
}

func (v voice) printer() *message.Printer { return message.NewPrinter(language.Make(v.Language)) }

// Number groups digits as the language does.
func (v voice) Number(n int) string { return v.printer().Sprint(number.Decimal(n)) }

// Percent shows a share.
func (v voice) Percent(share float64) string {
	return v.printer().Sprint(number.Percent(share, number.MaxFractionDigits(1)))
}

// Span gives seconds in the largest unit of which there are two.
func (v voice) Span(seconds float64) string {
	switch d := time.Duration(seconds * float64(time.Second)); {
	case d >= 48*time.Hour:
		return v.T("unit.day", "Count", int(d.Hours()/24))
	case d >= 2*time.Hour:
		return v.T("unit.hour", "Count", int(d.Hours()))
	case d >= 2*time.Minute:
		return v.T("unit.minute", "Count", int(d.Minutes()))
	case d > 0 && d < time.Second:
		return v.T("unit.moment")
	default:
		return v.T("unit.second", "Count", int(d.Seconds()))
	}
}

// moment words t as seen from now, in now's zone.
func (v voice) moment(t, now time.Time) string {
	t = t.In(now.Location())
	switch t.Format(time.DateOnly) {
	case now.Format(time.DateOnly):
		return v.T("time.today", "Time", t.Format("15:04"))
	case now.AddDate(0, 0, -1).Format(time.DateOnly):
		return v.T("time.yesterday", "Time", t.Format("15:04"))
	}
	return t.Format(v.T("time.full"))
}
