package drill

import (
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/destination/httpapi"
	"github.com/motlan/motlan/internal/dryrun"
)

// waitEnder names the destination that withoutWaits adds.
const waitEnder = "motlan-drill-wait"

// withoutWaits returns the flow with each wait and approval turned into a read, whose example is what it waits for.
// So the steps after it are played at once, and with the result that they would have had.
func withoutWaits(f flow.Flow, awaited []dryrun.Sample) (flow.Flow, error) {
	records, err := callbacks(f, awaited)
	own, shop := *f.Flow, *f.Shop
	own.Steps, shop.Destinations = slices.Clone(own.Steps), maps.Collect(maps.All(shop.Destinations))
	shop.Destinations[waitEnder] = &config.Destination{
		Name: waitEnder, Type: "http", Driver: httpapi.Driver, URL: "http://stand-in.invalid", Zone: shop.Timezone,
		Retry: config.Retry{Attempts: 10}, Concurrency: 4,
	}
	for i, step := range f.Steps {
		if step.To != "" {
			continue
		}
		read := *step
		read.Wait, read.Approve, read.To, read.Method, read.Success = nil, nil, waitEnder, http.MethodGet, always
		read.Example.Value, own.Steps[i] = waitResult(step, records[step.ID()]), &read
	}
	return flow.Flow{Flow: &own, Shop: &shop, Config: f.Config}, err
}

// callbacks returns, by step, the record that ends its wait.
func callbacks(f flow.Flow, awaited []dryrun.Sample) (map[string]string, error) {
	records := map[string]string{}
	for _, s := range awaited {
		ends := false
		for _, a := range dryrun.Classify(f, s.Event).Entries {
			if a.Callback != nil {
				records[a.Callback.Step], ends = a.Callback.Record, true
			}
		}
		if !ends {
			return nil, fmt.Errorf("%s ends none of the flow's waits; after its sample, a drill takes only SOURCE=FILE "+
				"for a step that waits for that source, and makes up the edit and the cancellation itself", s.Name)
		}
	}
	return records, nil
}

// waitResult stands in for a record that no sample has given, with one that has no field of the source's.
func waitResult(step *config.Step, record string) any {
	switch {
	case step.Approve != nil:
		return dryrun.ExampleApproval(step)
	case step.Wait.Source == "":
		return true
	case record != "":
		return flow.Stored(record)
	}
	return map[string]any{"stand_in": true}
}

// adviceOnWaits is for a sample that does not run, perhaps for want of a wait's record.
func adviceOnWaits(f flow.Flow, awaited []dryrun.Sample) string {
	for _, step := range f.Steps {
		given := func(s dryrun.Sample) bool { return s.Event.Source == step.Wait.Source }
		if step.Wait != nil && step.Wait.Source != "" && !slices.ContainsFunc(awaited, given) {
			return fmt.Sprintf("; if a step reads the record that %s waits for, add one as %s=FILE", step.Name, step.Wait.Source)
		}
	}
	return ""
}
