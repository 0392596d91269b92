package flow

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
)

// OldKeys lists the keys that an earlier release may have made where e now gives value, or nil if there is only one.
// That release kept a key's accents as they were sent, and gave $shop the name that the shop had then.
func (f Flow) OldKeys(e *expr.Expr, input any, scope expr.Scope, value any) []run.OldKey {
	var values []any
	if len(f.Shop.LaterNames) > 0 && strings.Contains(e.String(), "$shop") {
		for _, name := range f.Shop.LaterNames {
			scope.Shop = name
			if earlier, err := e.Key(input, scope); err == nil {
				values = append(values, earlier)
			}
		}
	}
	var keys []run.OldKey
	for _, value := range append(values, value) {
		for _, spell := range spellings {
			key, err := keyIn(spell, value)
			if old := (run.OldKey{Key: key}); err == nil && !slices.Contains(keys, old) {
				keys = append(keys, old)
			}
			if err == nil && isASCII(key.Text) {
				break
			}
		}
	}
	if len(keys) == 1 {
		return nil
	}
	return keys
}

// spellings are the ways in which senders encode accents. As sent comes first: if an earlier release opened a run
// for each, that is the run which this sender's other events have reached.
var spellings = []func(string) string{asSent, norm.NFC.String, norm.NFD.String, tonesApart}

func asSent(text string) string { return text }

// tonesApart spells text as Windows' Vietnamese keyboard and UniKey's "Unicode tổ hợp" do: ê, ă and ơ are
// one character each, and the tone mark follows.
func tonesApart(text string) string {
	const tones = "\u0300\u0301\u0303\u0309\u0323"
	var spelled strings.Builder
	for _, letter := range norm.NFC.String(text) {
		var base, tone []rune
		for _, part := range norm.NFD.String(string(letter)) {
			if strings.ContainsRune(tones, part) {
				tone = append(tone, part)
			} else {
				base = append(base, part)
			}
		}
		spelled.WriteString(norm.NFC.String(string(base)) + string(tone))
	}
	return spelled.String()
}

func isASCII(text string) bool { return utf8.RuneCountInString(text) == len(text) }
