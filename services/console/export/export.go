// Package export writes lists of runs for a spreadsheet.
package export

import (
	"cmp"
	"io"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/phrase"
)

// A Table says how runs become rows.
type Table struct {
	Config   *config.Config
	Language phrase.Language
	// Inbox picks the columns for runs that need a person.
	Inbox bool
}

// A cell is an amount, a time, or else text.
type cell struct {
	text     string
	isAmount bool
	at       time.Time
}

type column struct {
	// name is that of its heading among the texts, and width is in characters.
	name  string
	width float64
	of    func(api.Run) cell
}

// A sheet takes rows one at a time. Nothing is whole until finish; close frees what it holds either way.
type sheet interface {
	add([]cell) error
	finish() error
	close()
}

// Write writes a file in one of the API's formats. list passes the runs to add, a page at a time.
func (t Table) Write(out io.Writer, format string, list func(add func([]api.Run) error) error) (err error) {
	columns := t.columns()
	var s sheet
	if format != api.XLSX {
		s = newCSV(out)
	} else if s, err = newXLSX(out, columns); err != nil {
		return err
	}
	defer s.close()
	row := make([]cell, len(columns))
	for i, c := range columns {
		row[i] = cell{text: t.Language.Text("page.column." + c.name)}
	}
	if err := s.add(row); err != nil {
		return err
	}
	err = list(func(runs []api.Run) error {
		for _, r := range runs {
			for i, c := range columns {
				row[i] = c.of(r)
			}
			if err := s.add(row); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return s.finish()
}

func (t Table) columns() []column {
	text := func(name string, width float64, of func(api.Run) string) column {
		return column{name, width, func(r api.Run) cell { return cell{text: of(r)} }}
	}
	when := func(name string, of func(api.Run) time.Time) column {
		return column{name, 20, func(r api.Run) cell { return cell{at: of(r).In(t.shop(r).Timezone.Location)} }}
	}
	worded := map[string]string{}
	word := func(id string) string {
		if _, known := worded[id]; !known {
			worded[id] = t.Language.Text("page." + id)
		}
		return worded[id]
	}
	var (
		shop     = text("shop", 24, func(r api.Run) string { return t.shop(r).Name })
		flow     = text("flow", 18, func(r api.Run) string { return t.Config.FlowTitle(r.Flow) })
		order    = text("order", 14, func(r api.Run) string { return r.Label })
		key      = text("key", 16, func(r api.Run) string { return r.Key })
		state    = text("state", 16, func(r api.Run) string { return word("state." + r.State) })
		total    = column{"total", 14, func(r api.Run) cell { return cell{text: r.Total, isAmount: true} }}
		currency = text("currency", 9, func(r api.Run) string { return r.Currency })
		slips    = text("slips", 20, func(r api.Run) string { return strings.Join(r.Slips, " ") })
		cause    = text("cause", 32, func(r api.Run) string { return word("class." + cmp.Or(r.Class, r.Needs) + ".title") })
		reason   = text("reason", 40, func(r api.Run) string { return r.Reason })
		owner    = text("owner", 16, func(r api.Run) string { return r.Owner })
		arrived  = when("arrived", func(r api.Run) time.Time { return r.CreatedAt })
		finished = when("finished", func(r api.Run) time.Time { return r.FinishedAt })
		since    = when("since", func(r api.Run) time.Time { return cmp.Or(r.DiedAt, r.NeedsSince) })
		id       = text("run", 52, func(r api.Run) string { return r.ID })
	)
	if t.Inbox {
		return []column{shop, flow, order, key, cause, reason, owner, since, id, total, currency, slips}
	}
	return []column{shop, flow, order, key, arrived, state, total, currency, slips, finished, cause, reason, id}
}

// shop stands in for one that has been removed.
func (t Table) shop(r api.Run) *config.Shop {
	if shop := t.Config.Shops[r.Shop]; shop != nil {
		return shop
	}
	return &config.Shop{Name: r.Shop, Timezone: config.Zone{Location: time.UTC}}
}
