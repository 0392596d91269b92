// Package stack spares short-lived goroutines the cost of growing.
package stack

// Reserve gives a new goroutine a stack of 16 KiB in one step, while there is nothing on it to copy.
// Left to grow by doubling in the middle of its work, a goroutine per order took 4% of all CPU time.
func Reserve() { touch(0) }

// ReserveTwice is Reserve for 32 KiB.
func ReserveTwice() { touchTwice(0) }

//go:noinline
func touchTwice(i int) byte {
	var frame [24 << 10]byte
	return frame[i]
}

//go:noinline
func touch(i int) byte {
	var frame [11 << 10]byte
	return frame[i]
}
