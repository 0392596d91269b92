package watchdog

import (
	"fmt"
	"io"
	"net"
	"testing"
	"time"

	"github.com/emersion/go-smtp"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
)

// A mailbox is an SMTP session that passes on the recipient and the text of each letter.
type mailbox struct {
	letters chan<- [2]string
	to      string
}

func (*mailbox) Reset()                                      {}
func (*mailbox) Logout() error                               { return nil }
func (*mailbox) Mail(string, *smtp.MailOptions) error        { return nil }
func (m *mailbox) Rcpt(to string, _ *smtp.RcptOptions) error { m.to += to; return nil }

func (m *mailbox) Data(r io.Reader) error {
	text, err := io.ReadAll(r)
	m.letters <- [2]string{m.to, string(text)}
	return err
}

func TestTheCreatorOfARefusedRecordIsMailedAndTheirAddressKeptNowhere(t *testing.T) {
	t.Parallel()
	letters := make(chan [2]string, 10)
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &mailbox{letters: letters}, nil }))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	office := fmt.Sprintf("office: {type: email, host: 127.0.0.1, port: %d, tls: none, from: shop@example.vn}",
		listener.Addr().(*net.TCPAddr).Port)
	f := setUp(t, "owner: Lan", "owner: Lan\n    mail: office", "key: .id", "key: .id\n    creator: .staff",
		"spare: {", office+"\n      spare: {")
	f.start()
	f.awaitDeath(f.admit(1, killed(run.ClassUnknown, "HTTP 504")))
	f.awaitDeath(f.admit(2, killed(run.ClassBusiness, "quantity is 0")))

	select {
	case letter := <-letters:
		require.Equal(t, "minh@example.vn", letter[0])
		require.Contains(t, letter[1], "quantity is 0")
	case <-time.After(deadline):
		t.Fatal("no letter came")
	}
	f.await(f.staff, "dead_letter", 2)
	require.Equal(t, 3, f.stored(bus.Notices))

	kept := f.logs.String()
	for _, name := range []string{bus.Notices, bus.Alerts.Stream()} {
		stream, err := f.Bus.JS.Stream(t.Context(), name)
		require.NoError(t, err)
		for next := uint64(1); ; {
			msg, err := stream.GetMsg(t.Context(), next, jetstream.WithGetMsgSubject(">"))
			if err != nil {
				break
			}
			kept, next = kept+msg.Subject+string(msg.Data), msg.Sequence+1
		}
	}
	require.Contains(t, kept, "creator_of")
	for _, private := range personal {
		require.NotContains(t, kept, private)
	}
}
