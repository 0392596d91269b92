package config_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config/configtest"
)

func TestChangesNameKeysAndPassOverSpelling(t *testing.T) {
	const before = `
version: 1
templates:
  usual: {sources: {web: {platform: token, secrets: ["${CHANGES_TOKEN}"]}}, flows: [order]}
shops:
  hoa-my: {extends: usual, destinations: {kho: {type: http, url: "http://kho.test"}}}
flows:
  order:
    on: {source: web}
    key: .id
    steps:
      - {name: slip, to: kho, body: {order: .id, total: .total}}
      - {name: invoice, to: kho, body: {order: .id}}
`
	const slip, invoice = "      - {name: slip, to: kho, body: {order: .id, total: .total}}\n", "      - {name: invoice, to: kho, body: {order: .id}}\n"
	t.Setenv("CHANGES_TOKEN", "the-first-token-0123456789")
	old := configtest.Load(t, before)
	changes := func(pairs ...string) (lines []string) {
		for _, c := range configtest.Load(t, strings.NewReplacer(pairs...).Replace(before)).ChangesSince(old) {
			lines = append(lines, c.Kind+" "+strings.Join(c.Path, "."))
		}
		return lines
	}
	require.Empty(t, changes("order: .id, total: .total", "total: '.total', order: .id", "key: .id", "key: .id # the order"))
	require.Equal(t, []string{"removed flows.order.steps.slip.body.total", "added flows.order.steps.slip.body.sum"}, changes("total:", "sum:"))
	require.Equal(t, []string{"reordered flows.order.steps"}, changes(slip+invoice, invoice+slip))
	require.Equal(t, []string{"removed flows.order.steps.invoice"}, changes(invoice, ""))
	require.Equal(t, []string{"changed shops.hoa-my.sources.web.platform"}, changes("platform: token", "platform: hmac, header: X-Sign")[:1])
	t.Setenv("CHANGES_TOKEN", "the-second-token-0123456789")
	require.Equal(t, []string{"changed shops.hoa-my.sources.web.secrets"}, changes())
}
