package api

import "context"

// Reload reads the config again.
type Reload struct {
	Force bool `json:"force,omitempty" doc:"Accept a rename or a changed key, forgetting what was done under the old one"`
}

// Reloaded says that the config was put in force.
type Reloaded struct {
	Shops int `json:"shops"`
	Flows int `json:"flows"`
}

// Reload makes every process read its config again.
func (c Client) Reload(ctx context.Context, r Reload) (Reloaded, error) {
	return post[Reloaded](ctx, c, "/reload", r)
}
