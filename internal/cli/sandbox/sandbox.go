// Package sandbox runs every service in this process, on a temporary folder, and waits for their work to end.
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
