package mask

import "strings"

// SecretHider hides secrets in any number of texts. Building one costs far more than using it.
func SecretHider(secrets []string) *strings.Replacer { return replacer(secrets) }

// IsCode reports whether text is shown where a field holds an id.
func IsCode(text string) bool { return isCode(text) }
