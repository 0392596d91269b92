package mask

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/expr"
)

const (
	// HiddenSecret stands in place of a secret.
	HiddenSecret = "[secret]"
	minSecret    = 4 // shorter text would match everywhere
)

// WithoutSecrets returns users' JSON with its secrets hidden, also in the names of fields, and its personal data left.
func WithoutSecrets(secrets []string, value any) any {
	if len(secrets) == 0 {
		return value
	}
	return replaceAll(value, SecretHider(secrets))
}

func replaceAll(value any, hide *strings.Replacer) any {
	switch value := value.(type) {
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = replaceAll(item, hide)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(value))
		for name, field := range value {
			object[hide.Replace(name)] = replaceAll(field, hide)
		}
		return object
	case string:
		return hide.Replace(value)
	}
	return value
}

// SecretHider hides secrets in any number of texts. Building one costs far more than using it.
func SecretHider(secrets []string) *strings.Replacer {
	var pairs []string
	for _, secret := range slices.SortedFunc(slices.Values(secrets), longestFirst) {
		if len(secret) >= minSecret {
			quoted := expr.Encode(secret)
			pairs = append(pairs, secret, HiddenSecret, url.QueryEscape(secret), HiddenSecret,
				quoted[1:len(quoted)-1], HiddenSecret)
		}
	}
	return strings.NewReplacer(pairs...)
}

func longestFirst(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
