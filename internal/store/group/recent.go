package group

import "hash/maphash"

// recentKeys is the size of each of the two generations.
const recentKeys = 1 << 15

// recent remembers at least the last recentKeys keys. One that it has forgotten costs only speed.
type recent struct{ newer, older map[uint64]bool }

var recentSeed = maphash.MakeSeed()

// repeats remembers a key, and reports whether it was remembered already.
func (r *recent) repeats(key string) bool {
	if r.newer == nil || len(r.newer) == recentKeys {
		r.newer, r.older = map[uint64]bool{}, r.newer
	}
	hash := maphash.String(recentSeed, key)
	seen := r.newer[hash] || r.older[hash]
	r.newer[hash] = true
	return seen
}
