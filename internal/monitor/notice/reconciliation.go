package notice

import (
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/mask"
)

// discrepancies says what a reconciliation found wrong, a line for each kind of difference.
func (a Author) discrepancies(r alert.Reconciliation) string {
	masker := mask.New(a.config.Secrets, nil, nil)
	var lines []string
	add := func(id string, keys []string) {
		if len(keys) > 0 {
			named := slices.Sorted(slices.Values(keys))[:min(len(keys), alert.MaxNamed)]
			lines = append(lines, a.text(id, values{
				Count: len(keys), Order: masker.Reason(strings.Join(named, ", ")), More: len(keys) - len(named),
			}))
		}
	}
	add("reconciled.missing", r.Missing)
	add("reconciled.absent", r.Absent)
	add("reconciled.duplicated", r.Duplicated)
	if !r.Incomplete.IsZero() {
		lines = append(lines, a.text("reconciled.incomplete", values{Reason: masker.Reason(a.translate(r.Incomplete))}))
	}
	return strings.Join(lines, "\n")
}

// ReconciliationLine is what the digest says of a reconciliation.
func (a Author) ReconciliationLine(flow string, r alert.Reconciliation) string {
	detail := strings.ReplaceAll(a.discrepancies(r), "\n", " ")
	return a.text("reconciled.line", values{Flow: a.config.FlowTitle(flow), Count: r.Checked, Detail: detail})
}

// NotReconciled is what the digest says of a reconciliation that has not run.
func (a Author) NotReconciled(flow string) string {
	return a.text("reconciled.never", values{Flow: a.config.FlowTitle(flow)})
}
