package config

import (
	"errors"
	"regexp"

	"github.com/motlan/motlan/internal/phrase"
)

// A token of the admin address needs this many characters, and this many different ones.
const (
	minToken         = 16
	minTokenAlphabet = 6
)

// published finds a placeholder of the examples, alone or as part of a URL, a header or a bot's token.
var published = regexp.MustCompile(`(?:^|[ :/])(replace-[a-z-]+)(?:$|/)`)

// CheckServable refuses credentials that anybody knows or could guess. Only a server asks, so that an example can be
// checked and tried as it is published.
func (c *Config) CheckServable() error {
	var problems []error
	seen := map[string]bool{}
	for _, secret := range c.Secrets {
		if found := published.FindStringSubmatch(secret); found != nil && !seen[found[1]] {
			seen[found[1]] = true
			problems = append(problems, phrase.New("privacy.published_secret", "Placeholder", found[1]))
		}
	}
	if isWeak(c.Server.AdminToken) {
		problems = append(problems, phrase.New("privacy.weak_token", "Key", "server.admin_token", "Length", minToken))
	}
	if isWeak(c.Server.MetricsToken) {
		problems = append(problems, phrase.New("privacy.weak_token", "Key", "server.metrics_token", "Length", minToken))
	}
	return errors.Join(problems...)
}

func isWeak(token Secret) bool {
	alphabet := map[rune]bool{}
	for _, r := range token {
		alphabet[r] = true
	}
	return token != "" && (len(token) < minToken || len(alphabet) < minTokenAlphabet)
}
