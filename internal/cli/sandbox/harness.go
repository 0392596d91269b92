// Package sandbox surrounds the real services with stand-ins for the outside world: a shop, a warehouse and a
// chat channel, all on HTTP. The demo, the drill and the tests share it.
package sandbox

// The six failures that every flow must survive, as the demo and the drill name them.
const (
	Resend    = "The shop sends an order again"
	Overlap   = "Deliveries overlap"
	Outage    = "The network fails"
	WrongData = "The data is wrong"
	Forgery   = "The signature is wrong"
	Silence   = "The orders stop coming"
)
