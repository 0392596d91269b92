package api

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
)

// MaxExport is how many runs one export takes.
const MaxExport = 100_000

// The formats of an export.
const (
	CSV  = "csv"
	XLSX = "xlsx"
)

// ExportTypes has the media type of each format.
var ExportTypes = map[string]string{
	CSV: "text/csv; charset=utf-8", XLSX: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

// An ExportQuery picks runs as a RunQuery does. It takes all of them, whatever its limit.
type ExportQuery struct {
	RunQuery
	Format string `query:"format" json:"format,omitempty" enum:"csv,xlsx" doc:"csv by default"`
	Inbox  bool   `query:"inbox" json:"inbox,omitempty" doc:"Only the runs that need a person, with the inbox's columns"`
}

// Export passes a file of runs to save, unless it is refused. It keeps a phone number or an email address out of the URL.
func (c Client) Export(ctx context.Context, q ExportQuery, save func(file io.Reader) error) error {
	read := func(response *http.Response) error {
		if response.Header.Get("Content-Disposition") == "" {
			return errNotTheAPI
		}
		return save(response.Body)
	}
	if q.Q == "" {
		return c.exchange(ctx, http.MethodGet, "/runs/export"+queryOf(q), nil, read)
	}
	body, err := json.Marshal(q)
	if err != nil {
		return err
	}
	return c.exchange(ctx, http.MethodPost, "/runs/export/search", bytes.NewReader(body), read)
}
