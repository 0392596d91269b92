package flow

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

// MaxKey is the longest key, in bytes.
const MaxKey = 512

// KeyOf turns the value of a `key` expression into a key. 1001, 1001.0 and "1001" are one key,
// and so are the composed and decomposed forms of a text.
func KeyOf(value any) (run.Key, error) { return keyIn(norm.NFC.String, value) }

// KeyAsSent is KeyOf as earlier releases had it, which composed no accents.
func KeyAsSent(value any) (run.Key, error) { return keyIn(asSent, value) }

func keyIn(spell func(string) string, value any) (key run.Key, err error) {
	if list, compound := value.([]any); compound && len(list) > 0 {
		parts := make([]any, len(list))
		for i, part := range list {
			text, err := keyText(part)
			if parts[i] = spell(text); err != nil {
				return run.Key{}, phrase.New("run.key_part").Because(err)
			}
		}
		key = run.Key{Kind: run.CompoundKey, Text: expr.Encode(parts)}
	} else {
		text, err := keyText(value)
		if err != nil {
			return run.Key{}, err
		}
		key = run.Key{Kind: run.PlainKey, Text: spell(text)}
	}
	if len(key.Text) > MaxKey {
		return run.Key{}, phrase.New("run.key_long", "Limit", MaxKey)
	}
	return key, nil
}

func keyText(value any) (string, error) {
	switch value := value.(type) {
	case nil:
		return "", phrase.Verbatim("null")
	case string:
		if strings.TrimSpace(value) == "" {
			return "", phrase.New("run.key_empty")
		}
		return strings.ToValidUTF8(value, "\ufffd"), nil
	case json.Number:
		return wholeDigits(value.String()), nil
	case float64:
		if !(math.Abs(value) < 1<<53) {
			return "", phrase.New("run.key_inexact")
		}
		return strconv.FormatFloat(value, 'f', -1, 64), nil
	case int, *big.Int:
		return fmt.Sprint(value), nil
	}
	return "", phrase.New("run.key_type")
}

// wholeDigits rewrites 1001.0 and 1.001e3 as 1001, and leaves every other number as it was sent.
func wholeDigits(number string) string {
	_, exponent, _ := strings.Cut(strings.ToLower(number), "e")
	if strings.ContainsAny(number, ".eE") && len(number) <= MaxKey && len(exponent) <= 4 {
		if exact, ok := new(big.Rat).SetString(number); ok && exact.IsInt() {
			return exact.Num().String()
		}
	}
	return number
}
