package index

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A term is a whole value that a run is found by. It is stored as a keyed hash of three characters, which is one token
// of the table trigrams. So the file holds no phone number, and without the key none can be found by trying them all.

// keyFileName is the key's file, beside the index. An index that was built with another key is rebuilt.
const keyFileName = "index.key"

type termKey []byte

// The kinds of term.
const (
	shopTerm    = "shop"
	flowTerm    = "flow"
	codeTerm    = "code" // a SKU or a slip's number, folded
	contactTerm = "contact"
)

func loadKey(path string) (termKey, error) {
	key, err := os.ReadFile(path)
	if err == nil && len(key) == sha256.Size {
		return key, nil
	}
	key = make([]byte, sha256.Size)
	_, _ = rand.Read(key) // it never fails
	return key, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, key, 0o600))
}

// term takes its characters from the block of Chinese ideographs, where each holds 14 bits in three bytes.
func (k termKey) term(kind, value string) string {
	mac := hmac.New(sha256.New, k)
	mac.Write([]byte(kind + "\x00" + value))
	bits := binary.BigEndian.Uint64(mac.Sum(nil))
	const first, mask = 0x4e00, 1<<14 - 1
	return string([]rune{first + rune(bits&mask), first + rune(bits>>14&mask), first + rune(bits>>28&mask)})
}

func (k termKey) termsOf(r *pb.Run, slips []string) string {
	var terms strings.Builder
	terms.WriteString(k.term(shopTerm, r.Shop) + k.term(flowTerm, r.Flow))
	for _, codes := range [][]string{r.Summary.GetSkus(), slips} {
		for _, code := range codes {
			terms.WriteString(k.term(codeTerm, fold(code)))
		}
	}
	for _, contact := range r.Summary.GetContacts() {
		terms.WriteString(k.term(contactTerm, contact))
	}
	return terms.String()
}

// terms lists those of which a run must have one, unless its key or label matches.
func (s Search) terms(k termKey) (terms []string) {
	if text := fold(s.Text); s.Codes && text != "" {
		terms = append(terms, k.term(codeTerm, text))
	}
	if s.Contact != "" {
		terms = append(terms, k.term(contactTerm, s.Contact))
	}
	return terms
}
