package decode

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
)

// Digest is the same for Documents whose files say the same. The values of variables do not count: they may be
// secrets, and may differ between the processes of one installation.
func (d Document) Digest() []byte {
	hash := sha256.New()
	d.root.writeTo(hash)
	return hash.Sum(nil)
}

func (n *Node) writeTo(w io.Writer) {
	fmt.Fprintf(w, "%q %d %d", n.Text, len(n.Items), len(n.Entries))
	for _, item := range n.Items {
		item.writeTo(w)
	}
	for _, e := range slices.SortedFunc(slices.Values(n.Entries), func(a, b Entry) int { return cmp.Compare(a.Key, b.Key) }) {
		fmt.Fprintf(w, "%q", e.Key)
		e.Value.writeTo(w)
	}
}
