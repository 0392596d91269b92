package config

import (
	"slices"
	"time"

	"github.com/motlan/motlan/internal/expr"
)

// A Driver is one `type` of destination. This is the part that Load needs; package destination has the rest.
type Driver interface {
	Spec() *DriverSpec
}

// A DriverSpec declares a driver's keys, abilities and defaults. Code asks it, and never compares a `type`.
type DriverSpec struct {
	// Type is the driver's name in a config.
	Type string
	// Keys are those of a destination, and StepKeys those of a step that calls one.
	Keys, StepKeys Keys
	// Content lists the StepKeys that say what is sent; the first of them that a step has is its $sent. Unsent lists
	// those that have no part in the request. An edit is told by every other one, and by Content.
	Content, Unsent []string
	// NewOptions, if set, returns a pointer to a struct with the keys that Destination has no field for, tagged as
	// its fields are. Keys must list them too. Load fills the struct, and puts it in Destination.Options.
	NewOptions func() any

	// ReadsOnly means that no step can change anything there.
	ReadsOnly bool
	// IsModel means that a language model writes the results.
	IsModel bool
	// TakesNotices lets a destination be named under `notify`.
	TakesNotices bool
	// AddressesPeople means that each message names its recipients, so a destination can be a shop's `mail`.
	AddressesPeople bool
	// ServesLists lets reconciliation read a paged list from a destination.
	ServesLists bool
	// PlainURL means that `url` is not itself a credential, so an error may name its host and path.
	PlainURL bool
	// Transactional means that a write commits together with its step key, which is then recognised whatever the
	// repeat holds. Complete says for how long, in Destination.Idempotency.
	Transactional bool

	// CheckURL, if set, takes a `url` that is not an HTTP one, and lists the parts of it that are credentials.
	CheckURL func(Secret) (secrets []string, _ error)
	// CheckSQL is needed if a step takes `sql`. Its error, like that of CheckURL, is a phrase: the problem, a semicolon and a hint.
	CheckSQL func(to *Destination, sql *expr.Template, reads bool) error

	// Timeout, if set, replaces the usual default of `timeout`.
	Timeout time.Duration
	// Rate is the default of `rate`. Zero is no limit.
	Rate Rate
	// Complete, if set, fills in the defaults that depend on another key. It runs before Rate is applied.
	Complete func(*Destination)
}

// Spec makes a Driver of whatever embeds a DriverSpec.
func (s *DriverSpec) Spec() *DriverSpec { return s }

// driverTypes lists the types of the drivers for which able is true.
func (c Catalog) driverTypes(able func(*DriverSpec) bool) (types []string) {
	for _, driver := range c.Drivers {
		if spec := driver.Spec(); able(spec) {
			types = append(types, spec.Type)
		}
	}
	return types
}

// DriverTypes lists what a destination's `type` may be.
func (c Catalog) DriverTypes() []string { return c.driverTypes(func(*DriverSpec) bool { return true }) }

// driver is nil for an unknown type.
func (c Catalog) driver(name string) Driver {
	if i := slices.Index(c.DriverTypes(), name); i >= 0 {
		return c.Drivers[i]
	}
	return nil
}
