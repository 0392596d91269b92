package faults_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

func TestOAuth2AuthenticatesTheClientOnce(t *testing.T) {
	t.Parallel()
	issuer := openOutsider(t, func(r *http.Request, body string) (int, string) {
		if id, secret, _ := r.BasicAuth(); id != "app" || secret != "app-secret" || strings.Contains(body, "client_secret") {
			return http.StatusBadRequest, `{"error": "invalid_request"}`
		}
		return http.StatusOK, `{"access_token": "a-token"}`
	})
	site := rig.New(t, rig.Shop, rig.Kho("oauth2: {client_id: app, client_secret: app-secret, token_url: "+issuer.URL+"}"))
	site.Configure(rig.Kho("oauth2: {token_url: '" + strings.Replace(issuer.URL, "//", "//app:app-secret@", 1) + "'}"))
	out, err := site.Motlan("check")
	require.Error(t, err)
	require.Contains(t, out, "auth: basic")
	require.NotContains(t, out, "app-secret")

	site.Configure(rig.Kho("oauth2: {auth: basic}"))
	site.Serve()
	site.Send(standin.NewOrder(1).Created())
	site.RequireOnce(1, 1)
}

func TestAFailedLoginIsNeverTakenForAToken(t *testing.T) {
	t.Parallel()
	kho := openOutsider(t, func(*http.Request, string) (int, string) { return http.StatusOK, `{"id": 1}` })
	layers, flows := []string{rig.Shop}, map[string]string{}
	for name, c := range map[string]struct{ login, reply string }{
		"refused":  {"login: {url: %q, token: .token}", `{"success": false, "token": "guest"}`},
		"error":    {"login: {url: %q, token: .token}", `{"error": "locked", "token": "guest"}`},
		"page":     {"login: {url: %q, token: .}", `<html><body>Sign in</body></html>`},
		"null":     {`login: {url: %q, token: '"Token " + .token'}`, `{"token": null}`},
		"hole":     {`login: {url: %q, token: '"Bearer \(.token)"'}`, `{"token": null}`},
		"absent":   {`login: {url: %q, token: '"session=" + .token'}`, `{"jwt": "a-token"}`},
		"no-grant": {"oauth2: {token_url: %q, client_id: app, client_secret: app-secret}", `{"success": false, "access_token": "guest"}`},
	} {
		issuer := openOutsider(t, func(*http.Request, string) (int, string) { return http.StatusOK, c.reply })
		layers = append(layers, destinationLayer(name+"-kho", "type: http, url: %q, retry: {attempts: 1}, %s", kho.URL, fmt.Sprintf(c.login, issuer.URL)))
		flows[name+"-slip"] = "{name: slip, to: " + name + "-kho, body: {order: .id}}"
	}
	site := rig.New(t, append(layers, flowsByNote(flows))...)
	site.Serve()
	id := int64(0)
	for name := range flows {
		id++
		site.Send(orderNoted(id, name))
	}
	site.AwaitIdle()
	calls, _ := kho.seen()
	require.Zero(t, calls)
	site.AwaitRuns("state=dead", len(flows))
}

func TestALoginThatIsThrottledWithA403Waits(t *testing.T) {
	t.Parallel()
	asked := 0
	issuer := openOutsider(t, func(*http.Request, string) (int, string) {
		if asked++; asked < 4 {
			return http.StatusForbidden, `{"message": "API rate limit exceeded"}`
		}
		return http.StatusOK, `{"token": "a-token"}`
	})
	site := rig.New(t, rig.Shop, rig.Kho(quickWaits+", login: {token: .token, url: "+issuer.URL+"}"))
	site.Serve()
	site.Send(standin.NewOrder(1).Created())
	site.RequireOnce(1, 1)
}

func TestDoctorNamesSePaysTwoSwitches(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, `shops: {hoa-my: {sources: {bank: {platform: sepay, secrets: [sepay-api-key]}}}}`)
	out := site.MustRun("doctor", "--listen", site.Serve().Hooks)
	require.Contains(t, out, "8 times in about 33 minutes")
	require.Contains(t, out, "payment verification")
}
