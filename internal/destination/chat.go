package destination

import (
	"errors"
	"sort"
	"strings"
	"unicode/utf16"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/expr"
)

// A chat is a service that shows short messages to people.
type chat struct {
	// defuse keeps text from being read as markup. It gets the whole message, since a template's own
	// brackets could turn a harmless value into a mention.
	defuse func(string) string
	// limit is the longest defused message, as size measures it.
	limit int
	size  func(string) int
	// post fills in the request. The link, if any, is also at the end of the text.
	post func(r *Request, text, link string) error
}

func (c chat) step(r *Request, step *config.Step) error {
	text, err := r.render("text", step.Text, asText)
	if err != nil {
		return err
	}
	if strings.TrimSpace(text) == "" {
		return errors.New("`text` is empty; give the step a `when` to skip it")
	}
	return c.post(r, c.fit(text, ""), "")
}

func (c chat) notice(r *Request, n Notice) error {
	return c.post(r, c.fit(n.Message, n.linkLine()), n.Link)
}

// fit defuses text and tail, and cuts the text where both would not fit. It never cuts through an escape.
func (c chat) fit(text, tail string) string {
	text = mask.Clip(text, c.limit) // no character measures less than one
	clipped := func(length int) string { return c.defuse(mask.Clip(text, length) + tail) }
	longest := sort.Search(c.limit, func(length int) bool { return c.size(clipped(length+1)) > c.limit })
	return clipped(max(longest, 1))
}

// utf16Units is the strictest reading of a limit in characters: an emoji is two.
func utf16Units(text string) int { return len(utf16.Encode([]rune(text))) }

func jsonBytes(text string) int { return len(expr.Encode(text)) }
