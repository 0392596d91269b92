package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/test/internal/rig"
)

func TestSecretsAndPersonalDataReachNobody(t *testing.T) {
	const inURL, inHeader = "url-secret-7f3a9c", "header-secret-52be01"
	site := alone(t, rig.Kho(`url: "${WAREHOUSE}?key=${URL_KEY}", headers: {Authorization: "Bearer ${KHO_TOKEN}"},
  retry: {attempts: 2}, breaker: off`))
	site.Env = append(site.Env, "URL_KEY="+inURL, "KHO_TOKEN="+inHeader)
	site.Warehouse.Follow(func(r standin.Request) standin.Fault {
		echo := fmt.Sprintf("refused %s and %s for %s", r.Header.Get("Authorization"), inURL, order.Customer.Phone)
		return map[string]standin.Fault{
			"1": standin.Reject(http.StatusBadRequest, echo), "2": standin.Reject(http.StatusUnauthorized, echo),
			"3": standin.Reject(http.StatusServiceUnavailable, echo), "4": standin.Reset,
			"5": standin.Reject(http.StatusOK, echo),
		}[r.Order]
	})
	process := site.Serve()
	site.SendOrders("hoa-my", 1, 5)
	site.AwaitIdle()
	require.Equal(t, "Bearer "+inHeader, site.Warehouse.Requests()[0].Header.Get("Authorization"))
	site.Warehouse.Refuse() // Go's error for a refused connection quotes the URL
	site.SendOrders("hoa-my", 6, 6)
	for _, dead := range site.AwaitRuns("state=dead", 5) {
		site.Await("the notice of "+dead.Label, func() bool { return site.Channel.Received("dead_letter", dead.Label) })
	}

	seen := map[string]string{
		"the log":      process.Log(),
		"dead letters": strings.Join(site.Messages(bus.DeadLetters), "\n"),
		"the list":     site.Get("/runs"),
		"the status":   site.Get("/status"),
		"alerts":       site.Get("/alerts"),
		"events":       site.Get("/events"),
		"notices":      fmt.Sprint(site.Channel.Notices("")),
	}
	for _, run := range site.Runs("") {
		seen["run "+run.Key] = site.Get("/runs/" + run.ID)
	}
	require.Contains(t, seen["run 1"], "refused", "the reason is shown, less its secrets")
	secrets := []string{inURL, inHeader, rig.Secret, rig.AdminToken, order.Customer.Phone, order.Customer.Name}
	for place, text := range seen {
		for _, secret := range secrets {
			require.NotContains(t, text, secret, place)
		}
	}
}
