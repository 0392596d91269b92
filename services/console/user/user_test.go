package user

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"

	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
)

const password = "mật khẩu của Thuỷ"

// withThuy returns a directory with one operator, who has set a password.
func withThuy(t *testing.T) *Directory {
	d, err := Open(t.Context(), bustest.Open(t, configtest.Load(t, `
version: 1
shops:
  hoa:
    sources: {web: {platform: token, secrets: [hook-secret]}}
    destinations: {kho: {type: http, url: "http://127.0.0.1:1"}}
    flows: [slip]
flows:
  slip: {on: {source: web}, key: .id, steps: [{name: write, to: kho, path: /slips}]}`)))
	require.NoError(t, err)
	_, err = d.Add(t.Context(), "Thuỷ", Grant{Operator, []string{"hoa"}})
	require.NoError(t, err)
	_, code, err := d.NewLink(t.Context(), "Thuỷ", false)
	require.NoError(t, err)
	_, err = d.Redeem(t.Context(), code, "short")
	require.ErrorIs(t, err, ErrPasswordLength)
	_, err = d.Redeem(t.Context(), code, password)
	require.NoError(t, err)
	_, err = d.Redeem(t.Context(), code, "someone else's password")
	require.ErrorIs(t, err, ErrDenied)
	return d
}

func TestNamesAndPasswordsMatchHoweverAKeyboardTypesThem(t *testing.T) {
	d := withThuy(t)
	for range 2 * nameGuesses { // a right password uses no guess
		u, err := d.SignIn(t.Context(), norm.NFD.String("THUỶ "), norm.NFD.String(password), "here")
		require.NoError(t, err)
		require.Equal(t, "Thuỷ", u.Name)
	}
	_, err := d.Add(t.Context(), "thuỷ", Everything())
	require.ErrorIs(t, err, ErrExists)
}

func TestGuessingIsThrottledAlikeForUsersAndStrangers(t *testing.T) {
	for _, name := range []string{"Thuỷ", "nobody"} {
		d := withThuy(t)
		for range nameGuesses {
			_, err := d.SignIn(t.Context(), name, "a wrong guess", "here")
			require.ErrorIs(t, err, ErrDenied)
		}
		_, err := d.SignIn(t.Context(), name, password, "elsewhere")
		require.ErrorIs(t, err, ErrThrottled)
		_, ok := d.byName.take(ID(name), time.Now().Add(nameRefill))
		require.True(t, ok)
	}
}

func TestDisablingEndsEveryCredentialAndEnablingRevivesOnlyThePassword(t *testing.T) {
	d, ctx := withThuy(t), t.Context()
	u, token, err := d.NewToken(ctx, "Thuỷ")
	require.NoError(t, err)
	_, code, err := d.NewLink(ctx, "Thuỷ", true)
	require.NoError(t, err)
	working := func() [4]bool {
		_, byPassword := d.SignIn(ctx, "Thuỷ", password, "here")
		_, byToken := d.ByToken(ctx, token)
		_, _, byLink := d.ByLink(ctx, code)
		_, bySession := d.ByStamp(ctx, u.Name, u.Stamp)
		return [4]bool{byPassword == nil, byToken == nil, byLink == nil, bySession == nil}
	}
	require.Equal(t, [4]bool{true, true, true, true}, working())
	stored, err := d.bus.Entries(ctx, bus.Users, "*")
	require.NoError(t, err)
	require.Len(t, stored, 1)
	for _, secret := range []string{password, token, code} {
		require.NotContains(t, string(stored[ID("Thuỷ")].Value), secret)
	}
	_, err = d.ByToken(ctx, code)
	require.ErrorIs(t, err, ErrDenied)

	_, err = d.Disable(ctx, "Thuỷ")
	require.NoError(t, err)
	require.Equal(t, [4]bool{}, working())
	_, _, err = d.NewToken(ctx, "Thuỷ")
	require.ErrorIs(t, err, ErrDisabled)
	_, err = d.Enable(ctx, "Thuỷ")
	require.NoError(t, err)
	require.Equal(t, [4]bool{true}, working())
}

func TestALinkExpires(t *testing.T) {
	u, code, err := withThuy(t).NewLink(t.Context(), "Thuỷ", false)
	require.NoError(t, err)
	require.NotNil(t, findLink(u, code, time.Now()))
	require.Nil(t, findLink(u, code, time.Now().Add(linkLife+time.Minute)))
}

func TestAGrantMustSayWhatAndWhere(t *testing.T) {
	for _, g := range []Grant{{0, []string{"hoa"}}, {Viewer, nil}, {Admin, []string{"hoa"}}} {
		require.Error(t, g.check(), "%v", g)
	}
}
