package api

import (
	"context"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/motlan/motlan/internal/monitor/check"
)

// AlertList holds the alerts that are firing, oldest first.
type AlertList struct {
	Alerts []Alert `json:"alerts" nullable:"false"`
}

// Alert is something that is wrong now.
type Alert struct {
	Kind     string    `json:"kind"`
	Shop     string    `json:"shop" doc:"Empty when the whole installation is concerned"`
	About    string    `json:"about,omitempty" doc:"The source, destination or flow"`
	Message  string    `json:"message" doc:"What is wrong on the first line, then what to do on the pages. In the language of Accept-Language, or else the shop's"`
	Commands string    `json:"commands,omitempty" doc:"What to do at the command line, if that is something else"`
	Since    time.Time `json:"since" doc:"When it fired"`
}

// TransformSchema gives the OpenAPI document the kinds of alert.
func (Alert) TransformSchema(_ huma.Registry, s *huma.Schema) *huma.Schema {
	kind := s.Properties["kind"]
	for _, c := range check.All() {
		kind.Enum = append(kind.Enum, c.Name)
	}
	return s
}

// Alerts lists the alerts that are firing.
func (c Client) Alerts(ctx context.Context) (AlertList, error) {
	return get[AlertList](ctx, c, "/alerts")
}
