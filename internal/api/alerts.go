package api

import (
	"context"
	"time"
)

// AlertList holds the alerts that are firing, oldest first.
type AlertList struct {
	Alerts []Alert `json:"alerts" nullable:"false"`
}

// Alert is something that is wrong now.
type Alert struct {
	Kind    string    `json:"kind" enum:"silence,ignored,dead_letters,oldest,error_rate,breaker,budget,credit,signatures,backlog,storage,reconcile,watchdog"`
	Shop    string    `json:"shop" doc:"Empty when the whole installation is concerned"`
	About   string    `json:"about,omitempty" doc:"The source, destination or flow"`
	Message string    `json:"message" doc:"In the shop's language: what is wrong on the first line, then what to do"`
	Since   time.Time `json:"since" doc:"When it fired"`
}

// Alerts lists the alerts that are firing.
func (c Client) Alerts(ctx context.Context) (AlertList, error) {
	return get[AlertList](ctx, c, "/alerts")
}
