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
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/poll/sheet"
)

// tryWindow is how far back $from lies in a trial.
const tryWindow = time.Hour

// Try makes a poll's first call, for `motlan doctor`, and stores nothing. It returns the file, if that is what the
// poll downloads.
func (s Source) Try(ctx context.Context, c *destination.Client, now time.Time) (file sheet.File, _ error) {
	r := round{Source: s, from: now.Add(-tryWindow), began: now}
	to, step := r.destination(), &config.Step{Method: http.MethodGet, Path: s.Path}
	if s.SQL != nil {
		step = &config.Step{SQL: s.SQL, ReadOnly: new(true)}
	}
	request, err := destination.Prepare(to, step, r.scope())
	if err != nil {
		return file, err
	}
	gotRow := false
	switch {
	case s.SQL != nil:
		request.Call = rowStream{request.Call.(destination.Rows), func(any, int) error {
			gotRow = true
			return errors.New("one row is enough")
		}}
	case s.Items != nil:
		request.Call.(*httpapi.Call).AsPolledList(s.Next != nil)
	default:
		r.downloadInto(&file, request)
	}
	reply := c.WithLocalToken(ctx, to, func(with destination.Credential) run.Reply {
		ctx, cancel := context.WithTimeout(ctx, to.Timeout.Duration)
		defer cancel()
		return c.Send(ctx, request, with)
	})
	switch {
	case reply.Outcome != run.OK && !gotRow:
		return file, reply.Reason
	case s.Items != nil:
		return file, r.tryPage(request, flow.Stored(reply.Result))
	case s.SQL == nil && file.Format == "":
		return file, phrase.New("poll.no_download")
	}
	return file, nil
}

func (r round) tryPage(request *destination.Request, body any) error {
	items, err := r.Items.One(body, r.scope())
	if err != nil {
		return phrase.New("list.in_key", "Key", "items").Because(err)
	} else if _, isList := items.([]any); !isList {
		return phrase.New("list.not_a_list", "Items", r.Items)
	}
	_, err = request.NextPath(r.Next, body)
	return err
}
