package bus

// These keys belong to records that other packages keep. A move or an erasure must find them too.

// TallyKey is where ALERTS keeps a shop's costs and outages.
func TallyKey(shop string) string { return "tally." + shop }

// ReconcilePrefix begins each ReconcileKey.
const ReconcilePrefix = "reconcile."

// ReconcileKey is where META keeps one kind of a flow's records of reconciliation.
func ReconcileKey(kind, shop, flow string) string {
	return ReconcilePrefix + kind + "." + shop + "." + flow
}
