package console_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/api"
)

func TestOnlyAnAdminMarksAShopAsMoving(t *testing.T) {
	f := setUp(t)
	lan := api.Client{Address: f.Address, Token: strings.TrimPrefix(f.hire("Lan", "operator", "hoa").token, "Bearer ")}
	_, err := lan.PauseShop(t.Context(), "hoa", api.PauseShop{Moving: api.MovingOut})
	requireRefusal(t, err, http.StatusForbidden, "admin")
	_, err = f.PauseShop(t.Context(), "hoa", api.PauseShop{Moving: "sideways"})
	require.Error(t, err)
	require.False(t, f.status().Shops[0].Paused)
}
