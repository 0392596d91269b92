package main

import (
	"encoding/json"
	"errors"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/cli/display"
	"github.com/motlan/motlan/internal/cli/input"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/dryrun"
)

// tryEvent has the server try a stored event. c only supplies the flow's conditions, for printing.
func tryEvent(r *remote, c *config.Config, chosen input.Choice, flowName, eventID string) error {
	tried, err := r.Try(r.Context(), eventID, api.Try{Flow: flowName, Shop: chosen.Shop, Type: chosen.EventType})
	if err != nil {
		return err
	}
	var result dryrun.Result
	if err := json.Unmarshal(tried.Result, &result); err != nil {
		return err
	}
	chosen.Shop = result.Shop
	if result.Applied, err = chosen.Flow(c, flowName); err != nil {
		return err
	}
	for i := range result.Records {
		result.Records[i].Started = true // one event meets no earlier run
	}
	return errors.Join(printWith(display.Tried, r.OutOrStdout(), result, r.asJSON), result.Err())
}
