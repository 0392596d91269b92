package bus

import (
	"sync"
	"time"
)

// A Receipt answers a delivery. An answer that is lost only means another delivery.
type Receipt interface {
	Ack() error
	NakWithDelay(time.Duration) error
	InProgress() error
}

// Hold keeps a message from being delivered again, until release is called. Answer it after that:
// a late InProgress would replace a Nak's delay.
func Hold(receipt Receipt, ackWait time.Duration) (release func()) {
	var mu sync.Mutex
	mu.Lock()
	defer mu.Unlock()
	var timer *time.Timer
	timer = time.AfterFunc(ackWait/3, func() {
		mu.Lock()
		defer mu.Unlock()
		if timer != nil {
			_ = receipt.InProgress()
			timer.Reset(ackWait / 3)
		}
	})
	return func() {
		mu.Lock()
		defer mu.Unlock()
		timer.Stop()
		timer = nil
	}
}
