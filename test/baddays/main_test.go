// Package baddays_test plays, against the built binary, what happens to a small server over the years: a full
// disk, damaged files, too much at once, and one shop that crowds the others.
package baddays_test

import (
	"testing"

	"github.com/motlan/motlan/test/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
