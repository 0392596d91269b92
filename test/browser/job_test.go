//go:build browser

package browser

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

var staff atomic.Int32

// doJob has an operator of all the agency's shops do a job on each screen, and logs its clicks and the heights of its
// pages. nth is the screen's index, for a job that needs an order of its own on each.
func doJob(t *testing.T, job func(b *tab, nth int)) { doJobAs(t, "operator", job) }

func doJobAs(t *testing.T, role string, job func(b *tab, nth int)) {
	t.Parallel()
	for nth, s := range screens {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			b := atAgency(t, role, "*")
			b.do(chromedp.EmulateViewport(s.width, s.height))
			b.clicks, b.heights = 0, nil
			job(b, nth)
			t.Logf("at %d px: %d clicks; pages: %s", s.width, b.clicks, strings.Join(b.heights, ", "))
		})
	}
}

// atAgency opens a tab in which a new user of the agency is signed in. shops are separated by commas.
func atAgency(t *testing.T, role, shops string) *tab {
	b, name := newTab(t, agency.For(t)), fmt.Sprint("Thu", staff.Add(1))
	grant, err := json.Marshal(map[string]any{"name": name, "role": role, "shops": strings.Split(shops, ",")})
	require.NoError(t, err)
	b.site.Post("/users", string(grant))
	var user struct{ Link string }
	require.NoError(t, json.Unmarshal([]byte(b.site.Post("/users/"+name+"/link", `{"sign_in": true}`)), &user))
	_, code, _ := strings.Cut(user.Link, "/welcome/")
	b.visit("/welcome/" + code)
	return b
}

// pageOf is the path of an order's run in a flow.
func (b *tab) pageOf(o order, flow string) string {
	return "/runs/" + b.site.AwaitRuns("flow="+flow+"&key="+o.Key(), 1)[0].ID
}
