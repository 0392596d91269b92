package doctor

import (
	"context"
	"fmt"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/poll"
	"github.com/motlan/motlan/internal/poll/sheet"
)

// pollChecks read each polled file to its end, and make every other poll's first call. They store nothing.
func pollChecks(c *config.Config, scope Scope, client *destination.Client) (checks []Check) {
	for _, s := range poll.Sources(c) {
		check := Check{Kind: "poll", Subject: s.Shop.Slug + "/" + s.Name}
		switch {
		case !s.Descriptor.Polls, scope.Shop != nil && s.Shop != scope.Shop:
			continue
		case s.File != "":
			check.Kind, check.run = "file", func(context.Context) error {
				file, err := sheet.Load(s.File, s.Format)
				if err != nil {
					return err
				}
				return readCells(s, file, s.File)
			}
		case c.Destination(s.Shop, s.To).Refreshes():
			check.Skipped, check.Reason = true, inLocale(phrase.New("grant.not_tried"))
		default:
			check.run = func(ctx context.Context) error {
				file, err := s.Try(ctx, client, time.Now())
				if err != nil || file.Format == "" {
					return err
				}
				return readCells(s, file, "FILE")
			}
		}
		checks = append(checks, check)
	}
	return checks
}

func readCells(s poll.Source, file sheet.File, name string) error {
	return sheet.Read(s.Source, file, func(record map[string]any, _ int) error {
		if at := expr.At(record, config.UnreadableField, "at"); at != nil {
			return fmt.Errorf("cell %s cannot be read; to see why, run `motlan try FLOW %s`", at, name)
		}
		return nil
	})
}
