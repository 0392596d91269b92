package watchdog

import (
	"errors"

	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// unlessGone forgives a run that retention has trimmed.
func unlessGone(err error) error {
	if errors.Is(err, kv.ErrNotFound) {
		return nil
	}
	return err
}

func (w *watchdog) logRun(r *pb.Run) *zerolog.Event {
	return w.Log.Warn().Str("shop", r.Shop).Str("flow", r.Flow).Str("run", r.Id).Str("state", r.State.Name())
}
