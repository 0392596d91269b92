package app

import (
	"os"
	"runtime"

	"github.com/motlan/motlan/internal/fair"
)

// addThreadForSyncs is for the embedded server, unless the operator has set GOMAXPROCS. A goroutine that syncs a file
// keeps its processor until Go notices, and so many syncs would leave a small machine a tenth idle in a rush.
func addThreadForSyncs() {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(fair.Cores + 1)
	}
}
