package mask

import "strings"

// SecretHider hides secrets in any number of texts. Building one costs far more than using it.
func SecretHider(secrets []string) *strings.Replacer { return replacer(secrets) }
