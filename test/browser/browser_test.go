//go:build browser

// Package browser drives the console in Chromium, with scripts turned off.
package browser

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

func TestMain(m *testing.M) {
	rig.Main(m)
	stopChromium()
	agency.Close()
}

const password = "một câu ngắn dễ nhớ"

const withRules = `
watchdog: {every: 500ms}
shops:
  hoa-my: {name: Mỹ phẩm Hoa Mỹ, owner: Lan, language: vi, destinations: {kho: {breaker: "off", timeout: 5s, settle: 50ms}}}
flows:
  stock-slip:
    rules: [{value: ".line_items[].quantity", is: "gt=0", message: Số lượng phải lớn hơn 0}]
    steps: [{name: slip, to: kho, path: /slips, body: {order: .id, items: .line_items, phone: .customer.phone}}]
`

type screen struct {
	name          string
	width, height int64
}

var screens = []screen{{"desktop", 1280, 800}, {"phone", 390, 740}}

// chromium is started by the first test that needs it, and serves them all.
var (
	chromium = sync.OnceValues(func() (context.Context, error) {
		path, err := exec.LookPath("chromium")
		if err != nil {
			return nil, fmt.Errorf("%w; install it with: apt-get install chromium fonts-noto-core", err)
		}
		ctx, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
			chromedp.ExecPath(path), chromedp.NoSandbox, chromedp.WSURLReadTimeout(90*time.Second))...)
		ctx, closeTab := chromedp.NewContext(ctx)
		stopChromium = func() { closeTab(); stop() }
		return ctx, chromedp.Do(ctx)
	})
	stopChromium = func() {}
)

// A tab is a window with cookies of its own, in front of a running site.
type tab struct {
	*testing.T
	site   *rig.Site
	ctx    context.Context
	origin string
	// link sets the password of Lan, who owns the shop of openTab.
	link string
	// clicks counts presses, and boxes that were typed in. heights has the path and the height of each page loaded.
	clicks  int
	heights []string
}

// openTab starts a site of one shop, whose owner Lan has a link but no password yet.
func openTab(t *testing.T, layers ...string) *tab {
	t.Parallel()
	site := rig.New(t, append([]string{rig.Shop, withRules}, layers...)...)
	site.Serve()
	b := newTab(t, site)
	_, code, _ := strings.Cut(site.MustRun("user", "add", "Lan", "--role", "operator", "--shops", "hoa-my"), "/welcome/")
	b.link = "/welcome/" + strings.TrimSpace(code)
	return b
}

func newTab(t *testing.T, site *rig.Site) *tab {
	browser, err := chromium()
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(browser, 8*time.Minute)
	t.Cleanup(cancel)
	b := &tab{T: t, site: site, origin: site.Console()}
	b.ctx, cancel = chromedp.NewContext(ctx, chromedp.WithNewBrowserContext())
	t.Cleanup(cancel)
	b.do()
	_, err = chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	require.NoError(t, err)
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	require.NoError(b, chromedp.Do(b.ctx, steps...))
}

// load does what leads to another page, and waits for that page.
func (b *tab) load(step chromedp.Action[chromedp.Void]) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, b.site.Timeout)
	defer cancel()
	response, err := chromedp.RunResponse(ctx, step)
	require.NoError(b, err)
	require.Less(b, int(response.Status), 500)
	b.heights = append(b.heights, evaluate[string](b,
		`location.pathname.replace(/[\w-]{30,}/, "ID") + " " + document.documentElement.scrollHeight + " px"`))
}

func (b *tab) visit(path string) { b.Helper(); b.load(chromedp.Navigate(b.origin + path)) }

func (b *tab) press(label string) {
	b.Helper()
	b.clicks++
	b.load(chromedp.Click(chromedp.Search(`(//a|//button)[contains(., "` + label + `")][not(ancestor::details[not(@open)])]`)))
}

// unfold opens the folded part with this summary.
func (b *tab) unfold(label string) {
	b.Helper()
	b.clicks++
	b.do(chromedp.Click(chromedp.Search(`//summary[contains(., "` + label + `")]`)))
}

func (b *tab) fill(selector, text string) {
	b.clicks++
	b.do(chromedp.SendKeys(chromedp.CSS(selector), text))
}

func evaluate[T any](b *tab, expression string) T {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	require.NoError(b, err)
	return value
}

func (b *tab) sees(text string) {
	b.Helper()
	require.Contains(b, evaluate[string](b, "document.body.innerText"), text)
}

func (b *tab) choosePassword() {
	b.visit(b.link)
	b.fill("[name=password]", password)
	b.fill("[name=again]", password)
	b.load(chromedp.Click(chromedp.CSS("button.primary")))
}

// haveANight leaves #1001 refused by a rule, and #1002 written but in doubt.
func (b *tab) haveANight() {
	empty := standin.NewOrder(1001)
	empty.Items[0].Quantity = 0
	b.site.Send(empty.Created())
	b.site.Warehouse.Follow(standin.Always(standin.Commit(standin.Reset)))
	b.site.Send(standin.NewOrder(1002).Created())
	b.site.AwaitRuns("state=dead", 2)
	b.site.Warehouse.Follow(nil)
}
