package bus

import "github.com/motlan/motlan/internal/config"

const maxResults = 2 << 20

// Limits are the sizes, in bytes, under which a run's record always fits in one message.
type Limits struct {
	// Record bounds a request's body, and one record of it as JSON.
	Record int
	// Results bounds the results of all the steps of one run together.
	Results int
}

// Limits says what fits on this server. Record is max_body unless the server's max_payload is too small for that.
func (b *Bus) Limits(maxBody config.Size) Limits {
	return limitsFor(int(b.Conn.MaxPayload()), int(maxBody))
}

// limitsFor divides the size of a message among the parts of a run. Stored as text, JSON at most doubles; a run holds two records (the
// first and a later one) and its results, and a tenth is left for its history.
func limitsFor(maxPayload, maxBody int) Limits {
	results := min(maxResults, maxPayload*15/100)
	return Limits{Record: min(maxBody, (maxPayload*9/10-2*results)/4), Results: results}
}
