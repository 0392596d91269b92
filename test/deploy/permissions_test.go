//go:build deploy

package deploy

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/store/bus"
)

func (s *stack) aReceiverCannotReadTheLedger(t *testing.T) {
	dir := t.TempDir()
	s.run(t, "docker", "cp", s.containers(t, "prepare")[0]+":/credentials/.", dir)
	url := "tls://" + strings.Replace(s.address(t, "nats-1", "4222"), "127.0.0.1", "localhost", 1)
	trust := nats.RootCAs(filepath.Join(dir, "admin/ca.pem"))
	as := func(user string) *nats.Conn {
		conn, err := nats.Connect(url, trust, nats.Timeout(patience), nats.CustomInboxPrefix("_INBOX."+user),
			nats.ClientCert(filepath.Join(dir, user, "cert.pem"), filepath.Join(dir, user, "key.pem")),
			nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
		require.NoError(t, err)
		t.Cleanup(conn.Close)
		return conn
	}
	_, err := nats.Connect(url, trust, nats.Timeout(patience))
	require.ErrorContains(t, err, "certificate")

	ledger, anyRun := bus.Runs.Stream(), []byte(`{"seq": 1, "next_by_subj": "`+bus.Runs.Subject(">")+`"}`)
	for _, user := range []string{"admin", "writer"} {
		reply, err := as(user).Request("$JS.API.STREAM.MSG.GET."+ledger, anyRun, patience)
		require.NoError(t, err)
		require.Contains(t, string(reply.Data), bus.Runs.Subject(""), user)
	}

	refused := func(subject string, try func(*nats.Conn) error) {
		receiver := as("receiver")
		require.NoError(t, try(receiver))
		require.NoError(t, receiver.FlushTimeout(patience)) // the refusal comes before the pong
		require.ErrorIs(t, receiver.LastError(), nats.ErrPermissionViolation, subject)
	}
	for _, subject := range []string{
		"$JS.API.STREAM.MSG.GET." + ledger, "$JS.API.DIRECT.GET." + ledger, "$JS.API.CONSUMER.CREATE." + ledger,
		"$JS.API.STREAM.SNAPSHOT." + ledger, "$JS.API.STREAM.MSG.GET." + bus.Events,
		"$JS.API.STREAM.MSG.GET." + bus.Tokens.Stream(), "$JS.API.STREAM.UPDATE." + bus.Rejected, bus.Runs.Subject("a.b.c"),
	} {
		refused(subject, func(c *nats.Conn) error { return c.PublishRequest(subject, c.NewInbox(), anyRun) })
	}
	for _, subject := range []string{bus.Runs.Subject(">"), "_INBOX.>", "_INBOX.writer.>", "motlan.>", ">"} {
		refused(subject, func(c *nats.Conn) error { _, err := c.SubscribeSync(subject); return err })
	}
}
