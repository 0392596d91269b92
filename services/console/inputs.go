package console

import "github.com/motlan/motlan/internal/api"

// The shapes of requests, which huma fills and passes to the operations.

type runQuery struct {
	Caller
	api.RunQuery
}

type eventQuery struct {
	Caller
	api.EventQuery
}

type inboxQuery struct {
	Caller
	api.InboxQuery
}

type batchQuery struct {
	Caller
	api.BatchQuery
}

type exportQuery struct {
	Caller
	api.ExportQuery
}

type monthQuery struct {
	Caller
	Shop string `path:"shop"`
	api.MonthQuery
}

type activityQuery struct {
	Caller
	api.ActivityQuery
}

type eraseRequest struct {
	Caller
	Shop string `path:"shop"`
	Body *api.Erase
}

type historyQuery struct {
	Caller
	api.HistoryQuery
}

type statusQuery struct {
	Caller
	api.StatusQuery
}

type ofShop struct {
	Caller
	Shop string `path:"shop"`
}

type onWholeShop[Body any] struct {
	Caller
	Shop string `path:"shop"`
	Body *Body
}

type onUser[Body any] struct {
	Caller
	Name string `path:"name"`
	Body *Body
}

type byID struct {
	Caller
	ID string `path:"id"`
}

type onRun[Body any] struct {
	Caller
	ID   string `path:"id"`
	Body *Body
}

type onShop[Body any] struct {
	Caller
	Shop string `path:"shop"`
	Name string `path:"name"`
	Body *Body
}

type onFlow struct {
	Caller
	Shop string `path:"shop"`
	Flow string `path:"flow"`
}

type onAll[Body any] struct {
	Caller
	Body *Body
}

// orZero returns the body, or its zero value if the request had none.
func orZero[Body any](body *Body) Body {
	if body == nil {
		return *new(Body)
	}
	return *body
}
