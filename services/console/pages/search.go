package pages

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/contact"
	"github.com/motlan/motlan/internal/core/mask"
)

// searchFields are those of the list of orders, besides the shop and the text.
var searchFields = []string{"state", "class", "flow", "from", "to", "batch"}

// submitSearch sends the visitor to the list that a search box asks for. The form is posted so that whatever may name a
// buyer reaches the URL only sealed, and so stays out of the browser's history and a proxy's log.
func submitSearch(v *visit) error {
	text := v.Param("q")
	path, pairs := "/runs", []string{"q", text}
	_, isContact := contact.Parse(text)
	if isContact || text != "" && !mask.IsOrderNumber(strings.TrimSpace(text)) {
		sealer, err := v.sealer()
		if err != nil {
			return err
		}
		pairs = []string{"buyer", base64.RawURLEncoding.EncodeToString(sealer.Seal(nil, nil, []byte(text), nil))}
	}
	if !isContact && v.Param("in") == "events" {
		path = "/events"
	}
	for _, name := range searchFields {
		pairs = append(pairs, name, v.Param(name))
	}
	return v.redirect(v.Link(path, pairs...), "")
}

// sealer is keyed by the session's cookie, which no store holds. So a sealed text opens only in this session.
func (v *visit) sealer() (cipher.AEAD, error) {
	key := sha256.Sum256([]byte("search\x00" + v.Sessions.Token(v.ctx())))
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// withSearchText gives a page what the visitor typed. A text that another session has sealed leads back to the list at path.
func withSearchText(path string, show func(v *visit, text string) error) page {
	return func(v *visit) error {
		if v.Param("buyer") == "" {
			return show(v, v.Param("q"))
		}
		sealer, err := v.sealer()
		if err != nil {
			return err
		}
		sealed, _ := base64.RawURLEncoding.DecodeString(v.Param("buyer")) // what is damaged does not open
		text, err := sealer.Open(nil, nil, sealed, nil)
		if err != nil {
			return v.redirect(v.Link(path), v.T("search.expired"))
		}
		return show(v, string(text))
	}
}

type runsPage struct {
	api.RunList
	Text    string
	Problem *errorText
}

func search(v *visit, text string) error {
	list, err := v.client.Runs(v.ctx(), v.runQuery(text))
	if refused, ok := errors.AsType[*api.Error](err); ok && refused.Status == http.StatusUnprocessableEntity {
		return v.renderAs(refused.Status, "runs", runsPage{Text: text, Problem: v.explain(refused)})
	} else if err != nil {
		return err
	}
	return v.render("runs", runsPage{RunList: list, Text: text})
}

func (v *visit) runQuery(text string) api.RunQuery {
	return api.RunQuery{
		Shop: v.Shop, State: v.Param("state"), Class: v.Param("class"), Flow: v.Param("flow"), Batch: v.Param("batch"),
		Q: text, From: v.Param("from"), To: v.Param("to"), Page: api.Page{Cursor: v.Param("cursor")},
	}
}

// Tab is the same search, for another state or class.
func (v *visit) Tab(state, class string) string {
	var pairs []string
	for _, name := range append([]string{"q", "buyer"}, searchFields...) {
		pairs = append(pairs, name, v.Param(name))
	}
	return v.Link("/runs", append(pairs, "state", state, "class", class)...)
}

// Flows lists those of the shops that the page is about.
func (v *visit) Flows() (names []string) {
	for _, shop := range v.Shops() {
		names = append(names, shop.Flows...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
