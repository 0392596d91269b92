package config

import (
	"encoding/hex"

	"github.com/motlan/motlan/internal/config/decode"
)

// ID is a short name for what the files say, which runs and the history give.
func (c *Config) ID() string { return c.id }

func idOf(d decode.Document) string { return hex.EncodeToString(d.Digest()[:4]) }

// ChangesSince lists what c's files say that those of an earlier config did not.
func (c *Config) ChangesSince(earlier *Config) []decode.Change {
	return decode.Changes(earlier.document, c.document)
}
