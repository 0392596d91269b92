package alert

import "github.com/motlan/motlan/internal/phrase"

// A Reconciliation is what came of comparing one flow's platform, ledger and target.
type Reconciliation struct {
	// Checked counts the orders compared.
	Checked int
	// The keys of the orders that are at the platform and never came, done here and not at the target, and there twice.
	Missing, Absent, Duplicated []string
	// Incomplete says why not everything could be read; zero if it could.
	Incomplete phrase.Phrase
}

// Clean reports whether everything was read and all of it agrees.
func (r Reconciliation) Clean() bool {
	return len(r.Missing)+len(r.Absent)+len(r.Duplicated) == 0 && r.Incomplete.IsZero()
}
