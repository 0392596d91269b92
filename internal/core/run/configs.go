package run

import (
	"slices"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// keptConfigs counts the first config of a run and its newest.
const keptConfigs = 5

// UseConfig notes that work on a run is done under the config with this id.
func UseConfig(r *pb.Run, id string) {
	if n := len(r.Configs); id == "" || n > 0 && r.Configs[n-1] == id {
		return
	}
	if r.Configs = append(r.Configs, id); len(r.Configs) > keptConfigs {
		r.Configs = slices.Delete(r.Configs, 1, 2)
	}
}
