//go:build browser

package browser

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
)

const reconciled = `
flows:
  stock-slip:
    reconcile: {at: "06:00", source: {to: kho, path: /slips, items: "[.slips[] | {id: .order}]"}}
`

// A page that scrolls sideways, has a box with no label, or shows a message's id in place of its text is flawed.
const flaws = `[
	document.documentElement.scrollWidth > innerWidth && "scrolls sideways",
	[...document.querySelectorAll("input:not([type=hidden]), textarea")]
		.some(e => !e.labels.length && !e.ariaLabel) && "no label",
	/<no value>|\b(act|class|state|step|gate|run|effect|outcome|decision|change|wait|needs|approval|correction|difference|timeline|done|round|trouble|shop|history|users)\.[a-z]/.exec(document.body.innerText)?.[0],
].filter(Boolean)`

func TestEveryPageFitsBothScreensInBothLanguages(t *testing.T) {
	b := openTab(t)
	b.look("door", map[string]string{"sign-in": "/sign-in", "welcome": b.link, "spent": "/welcome/spent"})
	b.choosePassword()
	pages := map[string]string{
		"overview": "/", "inbox": "/inbox", "runs": "/runs", "events": "/events", "rejected": "/rejected",
		"reconciliation": "/reconciliation", "shop": "/shops/hoa-my", "history": "/history",
	}
	b.look("empty", pages)

	b.site.Configure(reconciled)
	b.site.Post("/reload", "")
	b.site.SendOrders("hoa-my", 993, 1000)
	b.site.AwaitRuns("state=done", 8)
	b.haveANight()
	b.site.Warehouse.Follow(standin.FirstWrites(standin.Reject(http.StatusUnprocessableEntity, "Không có mã hàng KEM-99")))
	event := b.site.Send(standin.NewOrder(1003).Created()).Event
	b.site.AwaitRuns("state=dead", 3)
	forger := b.site.Shop("hoa-my")
	forger.Secret = "an old secret"
	for id := range int64(5) {
		_, err := forger.Send(t.Context(), standin.NewOrder(id).Created())
		require.NoError(t, err)
	}
	b.visit("/reconciliation")
	b.load(chromedp.Click(chromedp.CSS("main button")))
	pages["run"] = "/runs/" + b.site.AwaitState("1002", "dead").ID
	pages["correct"] = "/runs/" + b.site.AwaitState("1001", "dead").ID + "/correct"
	pages["bulk"], pages["event"], pages["missing"] = "/inbox/replay?shop=hoa-my", "/events/"+event, "/runs/none"
	b.site.Post("/shops/hoa-my/destinations/kho/pause", "{}")
	b.site.Send(standin.NewOrder(1004).Created())
	pages["queued"] = "/runs/" + b.site.AwaitRuns("key=1004", 1)[0].ID
	b.look("full", pages)
}

// narrowest is the width of a small phone.
const narrowest = 375

func (b *tab) look(when string, pages map[string]string) {
	for _, language := range []string{"vi", "en"} {
		b.visit("/language/" + language)
		for name, path := range pages {
			b.visit(path)
			require.Equal(b, language, evaluate[string](b, "document.documentElement.lang"))
			b.do(chromedp.EmulateViewport(narrowest, 740))
			require.Empty(b, evaluate[[]string](b, flaws), "%s in %s at %d px", path, language, narrowest)
			for _, s := range screens {
				b.do(chromedp.EmulateViewport(s.width, s.height))
				require.Empty(b, evaluate[[]string](b, flaws), "%s in %s on a %s", path, language, s.name)
				b.photograph(fmt.Sprint(when, "-", name, "-", language, "-", s.name))
			}
		}
	}
}

func (b *tab) photograph(name string) {
	folder := os.Getenv("SCREENSHOTS")
	if folder == "" {
		return
	}
	for _, scheme := range []string{"light", "dark"} {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		require.NoError(b, err)
		picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
		require.NoError(b, err)
		require.NoError(b, os.WriteFile(filepath.Join(folder, name+"-"+scheme+".png"), picture, 0o600))
	}
}
