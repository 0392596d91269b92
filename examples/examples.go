// Package examples holds the installations that `motlan init --example` writes.
package examples

import "embed"

// Files has a folder for each example. The patterns leave out the .env, the keys and the data of one that was run in place.
//
//go:embed */README.md */motlan.yaml */.env.example */sample.json */*.gs */shops/*.yaml
var Files embed.FS
