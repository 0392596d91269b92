// Package faults_test plays, against the built binary, each known way for a run to end done with the wrong thing
// at its destination.
package faults_test

import (
	"testing"

	"github.com/motlan/motlan/test/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
