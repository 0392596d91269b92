package notice

import (
	"cmp"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/mask"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// These keep the digest over all shops to about one chat message.
const (
	maxShopLines = 15
	maxLine      = 160
)

// Digest sums up a shop's day.
func (a Author) Digest(day time.Time, f alert.Figures) *pb.Notice {
	title := a.text("digest.title", values{Time: a.day(day)})
	return a.notice(kindDigest, alert.Business, a.overviewLink(), title, append(a.figures(f), f.Reconciliations...)...)
}

// DigestOfAll sums up every shop's day, and names those that most need attention.
func (a Author) DigestOfAll(day time.Time, shops []alert.Figures) *pb.Notice {
	lines := a.figures(alert.Sum(shops))
	worstFirst := slices.SortedFunc(slices.Values(shops), func(x, y alert.Figures) int {
		return cmp.Or(y.Alerts-x.Alerts, y.Awaiting-x.Awaiting, cmp.Compare(x.Shop.Slug, y.Shop.Slug))
	})
	for _, f := range worstFirst[:min(len(shops), maxShopLines)] {
		lines = append(lines, a.text("digest.shop", values{About: f.Shop.Name, Total: f.Orders, Count: f.Awaiting, More: f.Alerts}))
		for _, line := range f.Reconciliations {
			lines = append(lines, "  "+mask.Clip(line, maxLine))
		}
	}
	if len(shops) > maxShopLines {
		lines = append(lines, a.text("digest.other_shops", values{Count: len(shops) - maxShopLines}))
	}
	title := a.text("digest.title_all", values{Time: a.day(day)})
	return a.notice(kindDigest, alert.Technical, a.overviewLink(), title, lines...)
}

func (a Author) figures(f alert.Figures) []string {
	ratio := func(id string, part, whole int) string {
		return a.text(id, values{Count: part, Total: whole, Share: a.language.Percent(float64(part) / float64(max(whole, 1)))})
	}
	lines := []string{ratio("digest.runs", f.Manual, f.Orders)}
	if f.LongestWait > 0 {
		lines = append(lines, a.text("digest.wait", values{Span: a.language.Span(f.LongestWait)}))
	}
	lines = append(lines, a.text("digest.awaiting", values{Count: f.Awaiting, Time: a.time(f.Oldest)}))
	if f.Approvals+f.Changed > 0 {
		lines = append(lines, a.text("digest.needs", values{Count: f.Approvals, More: f.Changed}))
	}
	if f.Sleeping > 0 {
		lines = append(lines, a.text("digest.sleeping", values{Count: f.Sleeping}))
	}
	if f.Money > 0 {
		lines = append(lines, a.text("digest.cost", values{Count: f.Calls, Money: a.language.Amount(f.Money)}))
	}
	if f.AIRuns > 0 {
		lines = append(lines, ratio("digest.ai", f.BadAIRuns, f.AIRuns))
	}
	if f.Alerts > 0 {
		lines = append(lines, a.text("digest.alerts", values{Count: f.Alerts}))
	}
	return lines
}
