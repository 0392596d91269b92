package api

import "context"

// ResumeAll asks for every pause to end.
type ResumeAll struct {
	Remark
	GapChecked bool `json:"gap_checked,omitempty" doc:"Also end the last restore's doubt about new runs"`
}

// Resumed is the answer to ResumeAll.
type Resumed struct {
	Resumed    []ShopDestination `json:"resumed" nullable:"false" doc:"The destinations that were paused"`
	GapChecked bool              `json:"gap_checked" doc:"It was asked for, and there has been a restore"`
}

// ShopDestination names a destination, or a channel that a shop's steps call.
type ShopDestination struct {
	Shop        string `json:"shop"`
	Destination string `json:"destination"`
}

// ResumeAll ends every pause.
func (c Client) ResumeAll(ctx context.Context, request ResumeAll) (Resumed, error) {
	return post[Resumed](ctx, c, "/resume", request)
}
