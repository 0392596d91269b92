package erase

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/contact"
	"github.com/motlan/motlan/internal/destination/token"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// requestFor is about a shop that the config no longer has.
func requestFor(t *testing.T, shop string) Request {
	c := configtest.Load(t, configtest.Edit())
	b := bustest.Open(t, c)
	runs, err := ledger.Open(t.Context(), b, config.NewLive(c))
	require.NoError(t, err)
	return Request{Bus: b, Ledger: runs, Config: c, Shop: shop}
}

func tableOf[R kv.Record](t *testing.T, r Request, bucket bus.Bucket, records map[string]R) kv.Table[R] {
	store, err := r.Bus.Store(t.Context(), bucket)
	require.NoError(t, err)
	table := kv.Table[R]{Store: store}
	for key, record := range records {
		_, err := table.Swap(t.Context(), key, record, 0)
		require.NoError(t, err)
	}
	return table
}

func TestARefreshTokenGoesWithTheLastShopThatUsedIt(t *testing.T) {
	r := requestFor(t, "lan")
	tableOf(t, r, bus.Tokens, map[string]*pb.Token{
		token.RefreshPrefix + "own":    {Owners: []string{"lan"}},
		token.RefreshPrefix + "shared": {Owners: []string{"lan", "mai"}},
		token.RefreshPrefix + "other":  {Owners: []string{"cuc"}},
	})
	eraseAll := func(shop string) []string {
		r.Shop, r.All = shop, true
		_, err := Erase(t.Context(), r)
		require.NoError(t, err)
		left, err := r.Bus.Keys(t.Context(), bus.Tokens, ">")
		require.NoError(t, err)
		return left
	}
	require.ElementsMatch(t, []string{token.RefreshPrefix + "shared", token.RefreshPrefix + "other"}, eraseAll("lan"))
	require.Equal(t, []string{token.RefreshPrefix + "other"}, eraseAll("mai"))
}

func TestAnAlertLosesTheBuyerInEveryLanguage(t *testing.T) {
	r := requestFor(t, "lan")
	r.Buyer, _ = contact.NewPattern("Quách Zyxna")
	memos := tableOf(t, r, bus.Alerts, map[string]*pb.Memo{"alert.lan.failing": {Alert: &pb.Alert{
		Shop: "lan", Title: "Kho is down", Message: "3 orders wait\nIt said: no Quách Zyxna",
		Wordings: map[string]*pb.Wording{"vi": {Text: "3 đơn đang chờ\nKho báo: no Quách Zyxna"}},
	}}})
	_, err := Erase(t.Context(), r)
	require.NoError(t, err)
	memo, _, err := memos.Get(t.Context(), "alert.lan.failing")
	require.NoError(t, err)
	require.Equal(t, "3 orders wait\n***", memo.Alert.Message)
	require.Equal(t, "3 đơn đang chờ\n***", memo.Alert.Wordings["vi"].Text)
}
