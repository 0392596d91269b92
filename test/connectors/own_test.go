package connectors

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/outside"
)

// ownConnector returns my-kho, as the manual shows it.
func ownConnector(t *testing.T) string {
	page, err := os.ReadFile("../../docs/connectors.md")
	require.NoError(t, err)
	block := regexp.MustCompile("(?s)```yaml\n(connectors:\n.*?)```").FindStringSubmatch(string(page))
	require.NotNil(t, block)
	require.Less(t, strings.Count(block[1], "\n"), 40)
	return block[1]
}

// kho is the API that my-kho is written for. A repeat makes a second slip.
type kho struct {
	*outside.Server
	slips []slip
}

type slip struct {
	ID        string  `json:"id"`
	Reference string  `json:"ref"`
	Total     float64 `json:"total"`
}

func newKho(t *testing.T) *kho {
	k := &kho{Server: outside.NewServer(t)}
	k.Write("POST /api/slips", k.guard(k.create))
	k.Read("GET /api/slips", k.guard(k.search))
	k.Write("DELETE /api/slips/{id}", k.guard(k.remove))
	return k
}

func (k *kho) service() service {
	list := func() []slip { return outside.Copy(k.Server, &k.slips) }
	return serve(k.Server, names(list, func(s slip) string { return s.ID }), "type: my-kho, token: %q", k.Token)
}

func (k *kho) guard(next outside.Handler) outside.Handler {
	return func(c outside.Call) outside.Reply {
		if !k.AcceptsLasting(c.Bearer()) {
			return outside.JSON(http.StatusUnauthorized, outside.Object{"message": "Sai token"})
		}
		return next(c)
	}
}

func (k *kho) create(c outside.Call) outside.Reply {
	made := slip{ID: fmt.Sprint("PK-", len(k.slips)+1)}
	if !c.Decode(&made) || made.Total <= 0 {
		return outside.JSON(http.StatusUnprocessableEntity, outside.Object{"message": "Tổng phải lớn hơn không"})
	}
	k.slips = append(k.slips, made)
	return outside.OK(made)
}

func (k *kho) search(c outside.Call) outside.Reply {
	found := slices.DeleteFunc(append([]slip{}, k.slips...), func(s slip) bool { return s.Reference != c.Query.Get("ref") })
	return outside.OK(outside.Object{"slips": found})
}

func (k *kho) remove(c outside.Call) outside.Reply {
	i := slices.IndexFunc(k.slips, func(s slip) bool { return s.ID == c.PathValue("id") })
	if i < 0 {
		return outside.JSON(http.StatusNotFound, outside.Object{})
	}
	k.slips = slices.Delete(k.slips, i, i+1)
	return outside.OK(outside.Object{})
}

func addOwnUndo(s *stage) {
	s.add("my-kho undo reply lost", newKho(s.t).service(), func(p *play) {
		p.send(theOrder)
		p.requireDone(theOrder)
		p.NextWrite(outside.LoseReply)
		p.send(theOrder, cancellation)
		require.Equal(p, "closed", p.awaitRun(theOrder, "closed", "dead", "changed").State)
		require.Empty(p, p.held())
		require.Zero(p, p.FaultsLeft())
	}, operations["my-kho create_slip"])
}
