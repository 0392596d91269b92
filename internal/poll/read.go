package poll

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/httpapi"
	"github.com/motlan/motlan/internal/destination/paging"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/fair"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/poll/sheet"
	"github.com/motlan/motlan/internal/store/bus"
)

// fileLimits bound the files that one process parses at once.
var fileLimits = fair.Limits{Shared: 2, Reserve: 1, Little: 1}

// A taker takes a list's next item, with its row's number if it is from a file.
type taker = func(record any, row int) error

// anyEvent stands for the events that the round will store.
func (r round) anyEvent() bus.Event {
	e := r.event(nil, "")
	e.ReceivedAt = r.began
	return e
}

// read passes every item of the source's list to take. It returns nil only at the list's end.
func (r round) read(ctx context.Context, take taker) error {
	switch {
	case r.SQL != nil:
		return r.readRows(ctx, take)
	case r.Items != nil:
		return r.readPages(ctx, take)
	}
	file, err := r.fetchFile(ctx)
	if err != nil {
		return err
	}
	place, err := r.parsing.Acquire(ctx, r.Shop.ID(), 1)
	if err != nil {
		return err
	}
	defer place.Release()
	return sheet.Read(r.Source.Source, file, func(record map[string]any, row int) error { return errors.Join(ctx.Err(), take(record, row)) })
}

func (r round) reader() paging.Reader {
	return paging.Reader{Caller: r.Caller, Gates: r.Gates, Now: r.Bus.Now}
}

func (r round) destination() *config.Destination { return r.Config.Destination(r.Shop, r.To) }

func (r round) scope() expr.Scope {
	return expr.Scope{
		Shop: r.Shop.Slug, Vars: r.Shop.Vars.Value, Zone: r.Zone.Location,
		From: r.from.UTC().Format(time.RFC3339), To: r.began.Add(time.Second).UTC().Format(time.RFC3339),
	}
}

func (r round) readPages(ctx context.Context, take taker) error {
	list := paging.Listing{
		Listing: &config.Listing{Path: r.Path, Items: r.Items, Next: r.Next}, To: r.destination(), Scope: r.scope(),
		Adjust: func(first *destination.Request) { first.Call.(*httpapi.Call).AsPolledList(r.Next != nil) },
	}
	err := r.reader().Read(ctx, list, func(items []any) error {
		for _, item := range items {
			if err := take(item, 0); err != nil {
				return err
			}
		}
		return nil
	})
	if errors.Is(err, paging.ErrTooLong) {
		return errTooLong
	}
	return err
}

// fetchFile reads the source's file, or downloads it.
func (r round) fetchFile(ctx context.Context) (file sheet.File, _ error) {
	if r.File != "" {
		return sheet.Open(ctx, r.File, r.Format)
	}
	request, err := destination.Prepare(r.destination(), &config.Step{Method: http.MethodGet, Path: r.Path}, r.scope())
	if err != nil {
		return file, err
	}
	r.downloadInto(&file, request)
	if err = r.reader().Send(ctx, request); err == nil && file.Format == "" {
		err = phrase.New("poll.no_download")
	}
	return file, err
}

// downloadInto has a request's reply stored in file.
func (r round) downloadInto(file *sheet.File, request *destination.Request) {
	request.Call.(*httpapi.Call).AsDownload(sheet.MaxSize, func(got httpapi.File) {
		*file = sheet.File{Format: r.Format, Data: got.Data, Charset: got.Charset}
	})
}

// A rowStream is a query whose rows are taken as they arrive. After a retry some come twice, which changes nothing.
type rowStream struct {
	destination.Rows
	take taker
}

func (s rowStream) Send(ctx context.Context, c *destination.Client, _ destination.Credential) run.Reply {
	return s.EachRow(ctx, c, func(row []byte) error { return s.take(flow.Stored(string(row)), 0) })
}

func (r round) readRows(ctx context.Context, take taker) error {
	request, err := destination.Prepare(r.destination(), &config.Step{SQL: r.SQL, ReadOnly: new(true)}, r.scope())
	if err != nil {
		return err
	}
	request.Call = rowStream{request.Call.(destination.Rows), take}
	return r.reader().Send(ctx, request)
}
