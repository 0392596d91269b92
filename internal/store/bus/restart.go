package bus

import "context"

// Embedded reports whether the server runs in this process.
func (b *Bus) Embedded() bool { return b.embedded != nil }

// RequestRestart asks the process to replace the embedded server and every service, as a new start would.
// People are told why. With an outside server it does nothing.
func (b *Bus) RequestRestart(why error) {
	if b.embedded != nil {
		b.embedded.Fail(why)
	}
}

// Working ends once the embedded server needs a restart, with the reason as its cause. A failed write is one:
// its stream refuses every later write.
func (b *Bus) Working() context.Context {
	if b.embedded == nil {
		return context.Background()
	}
	return b.embedded.Working()
}

// Halt stops the embedded server, so that Open can load its store again. To b's users, NATS is unreachable.
func (b *Bus) Halt() {
	b.embedded.RefuseClients()
	_ = b.Conn.ForceReconnect() // ends the requests that would otherwise wait out their time
	b.overflow.close()
	b.embedded.Halt()
	b.closeMarks()
}

// Redirect connects a halted Bus to the server of the one that replaces it.
func (b *Bus) Redirect(to *Bus) {
	b.embedded.Redirect(to.embedded)
	b.marks.Store(to.marks.Load())
	_ = b.Conn.ForceReconnect() // it only skips the pause before the next try
}
