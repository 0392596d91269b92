package bus

import "context"

// Embedded reports whether the server runs in this process.
func (b *Bus) Embedded() bool { return b.embedded != nil }

// RequestRestart asks the process to replace every service, and the embedded server, as a new start would.
// People are told why.
func (b *Bus) RequestRestart(why error) { b.fail(why) }

// Working ends once a restart is needed, with the reason as its cause. A failed write of the embedded server is one:
// its stream refuses every later write.
func (b *Bus) Working() context.Context { return b.working }

// Halt stops the embedded server, so that Open can load its store again. To b's users, NATS is unreachable.
func (b *Bus) Halt() {
	b.embedded.RefuseClients()
	_ = b.Conn.ForceReconnect() // ends the requests that would otherwise wait out their time
	b.overflow.close()
	b.embedded.Stop()
	b.closeMarks()
}

// Redirect connects a halted Bus to the server of the one that replaces it.
func (b *Bus) Redirect(to *Bus) {
	b.embedded.Redirect(to.embedded)
	b.marks.Store(to.marks.Load())
	_ = b.Conn.ForceReconnect() // it only skips the pause before the next try
}
