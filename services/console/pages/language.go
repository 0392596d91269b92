package pages

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
)

const languageCookie = "motlan_language"

// languages holds those that the pages have, by tag.
var languages = map[string]phrase.Language{phrase.English: phrase.English, phrase.Vietnamese: phrase.Vietnamese}

// chosenLanguage is the one that the visitor has asked for, or empty.
func chosenLanguage(r *http.Request) phrase.Language {
	if cookie, err := r.Cookie(languageCookie); err == nil {
		return languages[cookie.Value]
	}
	return ""
}

// languageBeforeSignIn is the visitor's choice, or else the main shop's language.
func languageBeforeSignIn(r *http.Request, c *config.Config) phrase.Language {
	shop := cmp.Or(alert.MainShop(c), &config.Shop{})
	return cmp.Or(chosenLanguage(r), languages[shop.Language], phrase.Vietnamese)
}

func setLanguage(v *visit) error {
	chosen, known := languages[v.r.PathValue("tag")]
	if !known || v.readForm(maxForm) != nil {
		return errNotFound
	}
	http.SetCookie(v.w, &http.Cookie{
		Name: languageCookie, Value: string(chosen), Path: "/", Expires: time.Now().AddDate(1, 0, 0),
		HttpOnly: true, Secure: v.overTLS(), SameSite: http.SameSiteLaxMode,
	})
	return v.redirect(v.Back(), "")
}

// T is one of the pages' texts, its holes filled from name and value pairs. The value of Count picks the plural.
func (v *visit) T(id string, pairs ...any) string { return cmp.Or(v.Text("page."+id, pairs...), id) }

// Why is the part of a dead run's reason that helps a shop owner: of a refusal, the destination's own words.
// The timeline has all of it.
func (v *visit) Why(r api.Run) string {
	refusals := []string{run.ClassBusiness.Name(), run.ClassAuth.Name(), run.ClassExhausted.Name()}
	if r.Said != "" && slices.Contains(refusals, r.Class) {
		return v.T("run.answered", "Text", r.Said)
	}
	if r.Class == run.ClassOverdue.Name() { // its class says the rest
		return v.T("change.step", "Step", r.Step)
	}
	return r.Reason
}
