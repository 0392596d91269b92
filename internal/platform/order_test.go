package platform

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/order"
)

func TestEachSampleWithAnAmountShowsIt(t *testing.T) {
	for name, lines := range map[string]int{
		"haravan": 1, "sapo": 1, "shopify": 1, "woocommerce": 1, "kiotviet": 1,
		"sepay": 0, "vnpay": 0, "momo": 0, "zalopay": 0, "payos": 0, "stripe": 0,
	} {
		p := Named(name)
		record := decode(t, p.Starter.Sample)
		if p.webhook.split != nil {
			records, err := p.webhook.split(&config.Source{}, p.Starter.Event, record)
			require.NoError(t, err, name)
			record = records[0].Value
		}
		got := order.Read(p.Order, record)
		require.Equal(t, "380000", got.Total, name)
		require.Len(t, got.Lines, lines, name)
		for _, line := range got.Lines {
			require.Equal(t, []string{"TRA-SEN-100", "2", "190000"}, []string{line.SKU, line.Quantity, line.Price}, name)
		}
	}
	inCents := decode(t, `{"data": {"object": {"amount": 1050, "currency": "usd"}}}`)
	require.Equal(t, order.Order{Total: "10.5", Currency: "USD"}, order.Read(stripe.Order, inCents))
}
