package bus

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
)

// pageOverlap is how many subjects may be removed between two pages before a remaining one is missed.
const pageOverlap = server.JSMaxSubjectDetails / 10

type subjectPage struct {
	Error *jetstream.APIError
	Total int
	State jetstream.StreamState
}

// eachSubject visits the subjects of a stream that match filter, some of them twice.
//
// The client's own paging goes on until it has as many as the server counts. That never happens if a subject is added
// to a page that it has already read.
func (b *Bus) eachSubject(ctx context.Context, stream, filter string, visit func(subject string)) error {
	for offset := 0; ; offset += server.JSMaxSubjectDetails - pageOverlap {
		page, err := b.subjectsFrom(ctx, stream, filter, offset)
		if err != nil {
			return err
		}
		for subject := range page.State.Subjects {
			visit(subject)
		}
		if offset+len(page.State.Subjects) >= page.Total {
			return nil
		}
	}
}

func (b *Bus) subjectsFrom(ctx context.Context, stream, filter string, offset int) (page subjectPage, _ error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request, err := json.Marshal(server.JSApiStreamInfoRequest{
		ApiPagedRequest: server.ApiPagedRequest{Offset: offset}, SubjectsFilter: filter,
	})
	if err != nil {
		return page, err
	}
	reply, err := b.Conn.RequestWithContext(ctx, fmt.Sprintf(server.JSApiStreamInfoT, stream), request)
	if err != nil {
		return page, err
	}
	if err := json.Unmarshal(reply.Data, &page); err != nil || page.Error == nil {
		return page, err
	}
	return page, page.Error
}
