// Package builtin embeds the connectors that come with Motlan.
package builtin

import "embed"

// Files has NAME.yaml for each connector. Each is a file that a config could include.
//
//go:embed *.yaml
var Files embed.FS
