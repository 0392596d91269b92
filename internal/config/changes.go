package config

import "github.com/motlan/motlan/internal/config/decode"

// ChangesSince lists what c's files say that those of an earlier config did not.
func (c *Config) ChangesSince(earlier *Config) []decode.Change {
	return decode.Changes(earlier.document, c.document)
}
