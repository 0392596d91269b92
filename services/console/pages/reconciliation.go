package pages

import "github.com/motlan/motlan/internal/api"

type reconciled struct {
	Shop, Flow string
	api.Reconciliations
}

func reconciliation(v *visit) error {
	var flows []reconciled
	for _, shop := range v.Shops() {
		for _, flow := range shop.Reconciled {
			reports, err := v.client.Reconciliations(v.ctx(), shop.Shop, flow)
			if err != nil {
				return err
			}
			flows = append(flows, reconciled{shop.Shop, flow, reports})
		}
	}
	return v.render("reconciliation", flows)
}

func reconcile(v *visit) error {
	report, err := v.client.Reconcile(v.ctx(), v.r.PathValue("shop"), v.r.PathValue("name"))
	if err != nil {
		return err
	}
	return v.redirect(v.Back(), v.T("done.reconcile", "Count", report.Checked))
}
