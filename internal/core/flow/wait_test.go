package flow

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/motlan/motlan/internal/config/configtest"
)

func TestOnlyMoneyThatHasComeEndsAWaitForAPayment(t *testing.T) {
	payments, transfers := []string{"paid", "failed", "test"}, []string{"in", "out"}
	for _, c := range []struct {
		platform, wait string
		sent, want     []string
	}{
		{"vnpay", "", payments, []string{"paid"}},
		{"momo, access_key: abcdefgh", "when: .amount > 0", payments, []string{"paid"}},
		{"zalopay", "", payments, []string{"paid"}},
		{"payos", "", payments, []string{"paid"}},
		{"payos", "events: [failed]", payments, []string{"failed"}},
		{"payos", `events: ["*"]`, payments, payments},
		{"sepay", "", transfers, []string{"in"}},
		{"sepay", `when: '.transferType == "out"'`, transfers, transfers},
		{"token", "", transfers, transfers},
	} {
		f, _ := Find(configtest.Load(t, `
version: 1
shops:
  shop:
    sources: {web: {platform: haravan, secrets: [secret]}, pay: {platform: `+c.platform+`, secrets: [other]}}
    flows: [flow]
flows:
  flow: {on: {source: web, events: [orders/create]}, key: .id, steps: [{name: paid, wait: {source: pay, key: .order, `+c.wait+`}}]}
`), "shop", "flow")
		taken := slices.DeleteFunc(slices.Clone(c.sent), func(event string) bool { return !f.Awaits("pay", event) })
		assert.Equal(t, c.want, taken, "%s %s", c.platform, c.wait)
	}
}
