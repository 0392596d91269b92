//go:build deploy

package deploy

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/internal/store/bus/bustest"
	"github.com/motlan/motlan/test/internal/rig"
)

// shown is what each command of the manual must print, in the manual's order.
var shown = []string{
	`EVENTS`,
	`hoa-my_kho +│ Pull +│ Explicit +│ [^│]+│ 0 +│ 0 +│ 2\b`,
	`Unprocessed Messages: 0`,
	`(hoa-my\.stock-slip\.[0-9a-f]{32}\n){4}`,
	`"key": ?"1001".*"state": ?"STATE_DONE"`,
	`"key": ?"1002".*"reason": ?"[^\n]*no such product`,
	`(?s)Motlan-Event-Type: orders/create.*"id":1004`,
	`"note": ?"stocktaking"`,
}

// withNATS runs a command in a shell that has evaluated `motlan env`.
func withNATS(t *testing.T, site *rig.Site, command string) string {
	t.Helper()
	user := shell{dir: site.Dir, env: append([]string{
		"PATH=" + filepath.Dir(rig.Binary()) + ":" + os.Getenv("PATH"), "XDG_CONFIG_HOME=" + t.TempDir(),
	}, site.Env...)}
	return user.run(t, "sh", "-ec", `variables=$(motlan env); eval "$variables"; `+command)
}

func TestEveryCommandOfTheManualWorksWithTheNATSCLI(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop)
	site.Serve()
	site.Send(standin.NewOrder(1001).Created())
	site.AwaitState("1001", "done")
	site.Warehouse.Follow(standin.Always(standin.Reject(422, "no such product")))
	site.Send(standin.NewOrder(1002).Created())
	site.Await("the dead letter", func() bool { return len(site.Channel.Notices("dead_letter")) > 0 })
	site.Post("/shops/hoa-my/destinations/kho/pause", `{"note": "stocktaking"}`)
	site.Send(standin.NewOrder(1003).Created())
	site.Send(standin.NewOrder(1004).Created())
	site.AwaitClassified()

	manual := shell{dir: checkout}.run(t, "cat", "docs/nats-cli.md")
	commands := regexp.MustCompile(`(?m)^nats .*`).FindAllString(manual, -1)
	require.Len(t, commands, len(shown))
	for i, command := range commands {
		// A pull that was open at the pause may hold a job for a moment.
		rig.Await(t, patience, command+" to show "+shown[i], func() bool {
			return regexp.MustCompile(shown[i]).MatchString(withNATS(t, site, command))
		})
	}
}

// operated starts a server that knows its users by their JWTs, and returns the .creds file of one.
func operated(t *testing.T) (url string, creds []byte) {
	pair := func(create func() (nkeys.KeyPair, error)) (nkeys.KeyPair, string) {
		key, err := create()
		require.NoError(t, err)
		public, err := key.PublicKey()
		require.NoError(t, err)
		return key, public
	}
	signed := func(claims jwt.Claims, by nkeys.KeyPair) string {
		token, err := claims.Encode(by)
		require.NoError(t, err)
		return token
	}
	operator, operatorID := pair(nkeys.CreateOperator)
	_, systemID := pair(nkeys.CreateAccount)
	account, accountID := pair(nkeys.CreateAccount)
	user, userID := pair(nkeys.CreateUser)
	claims, accounts := jwt.NewAccountClaims(accountID), new(server.MemAccResolver)
	claims.Limits.DiskStorage, claims.Limits.MemoryStorage = jwt.NoLimit, jwt.NoLimit
	require.NoError(t, accounts.Store(accountID, signed(claims, operator)))
	require.NoError(t, accounts.Store(systemID, signed(jwt.NewAccountClaims(systemID), operator)))
	seed, err := user.Seed()
	require.NoError(t, err)
	creds, err = jwt.FormatUserConfig(signed(jwt.NewUserClaims(userID), account), seed)
	require.NoError(t, err)
	return bustest.Outside(t, func(o *server.Options) {
		o.TrustedKeys, o.AccountResolver, o.SystemAccount = []string{operatorID}, accounts, systemID
	}).ClientURL(), creds
}

func TestACredentialsFileServesMotlanAndTheNATSCLI(t *testing.T) {
	t.Parallel()
	url, creds := operated(t)
	site := rig.New(t, rig.Shop, fmt.Sprintf("nats: {url: %q}", url))
	out, err := site.Motlan("serve")
	require.Error(t, err)
	require.Contains(t, out, "Authorization Violation")

	site.WriteFile("Lan's user.creds", string(creds))
	site.Configure(`nats: {credentials: "Lan's user.creds"}`)
	site.Serve()
	site.Send(standin.NewOrder(1001).Created())
	site.AwaitState("1001", "done")
	require.Contains(t, withNATS(t, site, "nats kv ls RUNS"), "hoa-my.stock-slip.")
}
