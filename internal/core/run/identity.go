package run

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// What this file computes is stored in ledgers and at destinations. It must never change.

// A Key names the business thing that a run is about.
type Key struct {
	Text string
	Kind KeyKind
}

// KeyKind keeps keys that happen to read alike apart.
type KeyKind string

// The kinds of key.
const (
	PlainKey    KeyKind = "plain"
	CompoundKey KeyKind = "compound" // Text is a JSON list of strings
	EventKey    KeyKind = "event"    // stands in for a record that has no usable key
	ExtraKey    KeyKind = "extra"    // of a tick on request, whose text a scheduled tick will have too
	onceKey     KeyKind = "once"     // a step and a value of its `once`
)

// ID names the run of a flow for a key: "{shop}_{flow}_{hash of key}".
func ID(shop, flow string, key Key) string {
	return shop + "_" + flow + "_" + hex.EncodeToString(digest(string(key.Kind), key.Text))
}

var idPattern = regexp.MustCompile(`^[a-z0-9-]+_[a-z0-9-]+_[0-9a-f]{32}$`)

// ShopOf returns the shop's id from a run's.
func ShopOf(id string) string {
	shop, _, _ := strings.Cut(id, "_")
	return shop
}

// ValidID reports whether text has the form of a run's id.
func ValidID(text string) bool { return idPattern.MatchString(text) }

// LedgerKey is where the run is kept in the RUNS bucket: "{shop}.{flow}.{hash of key}".
func LedgerKey(id string) string { return strings.ReplaceAll(id, "_", ".") }

// StepKey is the idempotency key of a unit of work. It has the form of a UUID, which some destinations demand.
// That of a value of `once` is the same in every run.
func StepKey(r *pb.Run, u Unit) string {
	s := Find(r, u)
	parts := []string{r.Id, u.Step, strconv.Itoa(int(s.GetGeneration()))}
	if s.GetShared() {
		parts[0] = OnceID(r, u)
	} else if u != (Unit{Step: u.Step}) {
		parts = append(parts, strconv.Itoa(int(u.Revision)), strconv.Itoa(int(s.GetDirection())), u.Item)
	}
	b := digest(parts...)
	b[6], b[8] = b[6]&0x0f|0x80, b[8]&0x3f|0x80 // version 8, RFC 9562 variant
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// Fingerprint is a short hash, by which a run tells whether a record or a request has changed.
func Fingerprint(text string) string {
	var block [512]byte // a record is hashed without a copy of it
	hash := sha256.New()
	for len(text) > 0 {
		n := copy(block[:], text)
		hash.Write(block[:n])
		text = text[n:]
	}
	return hex.EncodeToString(hash.Sum(block[:0])[:8])
}

// FingerprintOfParts is the Fingerprint of a text that is too long to hold, and that write gives in parts.
func FingerprintOfParts(write func(add func(part string))) string {
	hash := sha256.New()
	write(func(part string) { hash.Write([]byte(part)) })
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

func digest(parts ...string) []byte {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return sum[:16]
}
