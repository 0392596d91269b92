package outside

import (
	"regexp"
	"slices"
	"time"
)

// A Shipment is a parcel that a carrier has agreed to take.
type Shipment struct {
	// Code is the carrier's number, and Reference the shop's.
	Code, Reference     string
	PickedUp, Cancelled bool
	// Request is the body that made it.
	Request Object

	made time.Time
}

// A carrier is what the three carriers share.
type carrier struct {
	*Server
	shipments []Shipment
}

var vietnamesePhone = regexp.MustCompile(`^0\d{9}$`)

// Shipments returns every shipment, cancelled ones included.
func (c *carrier) Shipments() []Shipment { return Copy(c.Server, &c.shipments) }

// PickUp takes a parcel from the shop, after which it cannot be cancelled.
func (c *carrier) PickUp(code string) { c.Do(func() { c.byCode(code).PickedUp = true }) }

func (c *carrier) add(s Shipment) Shipment {
	s.made = c.now()
	c.shipments = append(c.shipments, s)
	return s
}

func (c *carrier) byCode(code string) *Shipment {
	return c.find(func(s Shipment) bool { return s.Code == code })
}

func (c *carrier) byReference(reference string) *Shipment {
	return c.find(func(s Shipment) bool { return reference != "" && s.Reference == reference })
}

func (c *carrier) find(match func(Shipment) bool) *Shipment {
	if i := slices.IndexFunc(c.shipments, match); i >= 0 {
		return &c.shipments[i]
	}
	return nil
}
