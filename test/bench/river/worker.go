package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

type slipJob struct {
	OrderID int64           `json:"order_id" river:"unique"`
	Order   json.RawMessage `json:"order"`
}

func (slipJob) Kind() string { return "slip" }

func (slipJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{UniqueOpts: river.UniqueOpts{ByArgs: true, ByState: rivertype.JobStates()}}
}

type slipWorker struct {
	river.WorkerDefaults[slipJob]
	warehouse string
	client    *http.Client
}

func newSlipWorker(warehouse string) *slipWorker {
	return &slipWorker{
		warehouse: warehouse,
		client:    &http.Client{Timeout: 2 * time.Second, Transport: &http.Transport{MaxIdleConnsPerHost: workers}},
	}
}

func (*slipWorker) NextRetry(job *river.Job[slipJob]) time.Time {
	return time.Now().Add(250 * time.Millisecond << min(job.Attempt-1, 4))
}

// Work posts the slip. Before a retry it asks whether the slip is already there.
func (w *slipWorker) Work(ctx context.Context, job *river.Job[slipJob]) error {
	if job.Attempt > 1 {
		if found, err := w.lookUp(ctx, job.Args.OrderID); found || err != nil {
			return err
		}
	}
	status, _, err := w.call(ctx, http.MethodPost, "/slips", fmt.Sprintf(`{"order":"%d"}`, job.Args.OrderID))
	switch {
	case err != nil || status/100 == 2:
		return err
	case status/100 == 4:
		return river.JobCancel(fmt.Errorf("the warehouse refused with %d", status))
	}
	return fmt.Errorf("the warehouse answered %d", status)
}

func (w *slipWorker) lookUp(ctx context.Context, order int64) (found bool, err error) {
	status, reply, err := w.call(ctx, http.MethodGet, fmt.Sprintf("/slips?order=%d", order), "")
	if err != nil {
		return false, err
	}
	if status != http.StatusOK {
		return false, fmt.Errorf("the lookup was answered %d", status)
	}
	var page struct{ Slips []json.RawMessage }
	err = json.Unmarshal(reply, &page)
	return len(page.Slips) > 0, err
}

func (w *slipWorker) call(ctx context.Context, method, path, body string) (status int, reply []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, method, w.warehouse+path, strings.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := w.client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	reply, err = io.ReadAll(io.LimitReader(response.Body, maxBody))
	return response.StatusCode, reply, err
}
