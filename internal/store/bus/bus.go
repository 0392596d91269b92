// Package bus is Motlan's use of NATS JetStream: the streams, their subjects and their messages.
package bus

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/retry"
	"github.com/motlan/motlan/internal/store/datadir"
	"github.com/motlan/motlan/internal/store/embedded"
	"github.com/motlan/motlan/internal/store/group"
	"github.com/motlan/motlan/internal/store/integrity"
)

// requestTimeout bounds one request, so that a lost reply costs a retry and not the caller's whole deadline.
const requestTimeout = 5 * time.Second

// A Bus is a connection to an installation whose streams exist.
type Bus struct {
	Conn *nats.Conn
	JS   jetstream.JetStream
	// Settings are read at the start; a reload does not change them.
	Settings config.NATS

	id       string // distinguishes this process from the others
	embedded *embedded.Server
	groups   map[string]*group.Group         // by stream
	marks    atomic.Pointer[integrity.Marks] // only on the embedded server
	overflow *overflow                       // only on the embedded server
	// closeMarks closes this Bus's own marks, and not those that it shares with a successor.
	closeMarks func()
	// ledgerLost is set once a write has shown that the running ledger has lost a run.
	ledgerLost atomic.Bool
	skew       atomic.Int64
	disk       atomic.Pointer[Disk] // the last measurement
	// open ends at Close.
	open context.Context
	stop context.CancelFunc
	// working is what Working returns, and fail ends it.
	working context.Context
	fail    context.CancelCauseFunc
}

// Open connects to nats.url, or starts the embedded server in data_dir, and creates what is missing.
func Open(ctx context.Context, c *config.Config, log zerolog.Logger) (*Bus, error) {
	b, err := Connect(c, log)
	if err != nil {
		return nil, err
	}
	if err = b.MarkInUse(); err == nil {
		err = b.setUp(ctx, log)
	}
	if err == nil && b.embedded != nil {
		b.overflow = newOverflow(b, filepath.Join(c.Server.DataDir, datadir.Overflow), log)
		err = b.followStore(ctx)
	} else if err == nil && b.Settings.Replicas > 1 {
		err = b.startClusterGroups(ctx, log)
	}
	if err != nil {
		b.Close()
		return nil, err
	}
	if b.embedded == nil {
		b.checkDurability(ctx, log)
		b.MeasureSkew(ctx)
		go b.syncClock(b.open)
		if b.Settings.Replicas > 1 {
			go b.failOver(b.open, log)
		}
	}
	return b, nil
}

// Connect is Open for a command that must leave the streams as they are. They need not exist.
func Connect(c *config.Config, log zerolog.Logger) (_ *Bus, err error) {
	b := &Bus{Settings: c.NATS, id: rand.Text(), groups: map[string]*group.Group{}, closeMarks: func() {}}
	b.open, b.stop = context.WithCancel(context.Background())
	defer func() {
		if err != nil {
			b.Close()
		}
	}()
	b.working, b.fail = context.WithCancelCause(context.Background())
	options := clientOptions(c.NATS, log)
	if c.NATS.URL == "" {
		if err = b.checkStore(c.Server.DataDir, log); err != nil {
			return nil, err
		}
		if b.embedded, err = embedded.Start(c.NATS.Listen, c.Server.DataDir, log); err != nil {
			return nil, err
		}
		b.working, b.fail = b.embedded.Working(), b.embedded.Fail
		options = append(options, b.embedded.ClientOptions()...)
	}
	if b.Conn, err = nats.Connect(string(c.NATS.URL), options...); err != nil {
		if malformed, ok := errors.AsType[*url.Error](err); ok {
			err = malformed.Err // the rest quotes the URL, with its password
		}
		return nil, fmt.Errorf("cannot reach NATS: %w; check nats.url and that the server is running", err)
	}
	trace := jetstream.WithClientTrace(&jetstream.ClientTrace{RequestSent: b.noteRemoval})
	if b.JS, err = jetstream.New(b.Conn, jetstream.WithDefaultTimeout(requestTimeout), trace); err != nil {
		return nil, err
	}
	if b.embedded == nil {
		return b, nil
	}
	b.startEmbeddedGroups(c.Server.DataDir, log)
	if err = group.Redo(context.Background(), c.Server.DataDir, b.openLedger, log); err != nil {
		return nil, fmt.Errorf("cannot check the ledger after a crash: %w", err)
	}
	if err = b.embedded.Listen(); err != nil {
		return nil, err
	}
	return b, nil
}

func clientOptions(settings config.NATS, log zerolog.Logger) []nats.Option {
	refusals := log.Sample(&zerolog.BurstSampler{Burst: 1, Period: time.Minute}) // each attempt to connect causes one
	options := []nats.Option{
		nats.Name("motlan"), nats.MaxReconnects(-1), nats.ReconnectWait(250 * time.Millisecond),
		nats.IgnoreAuthErrorAbort(), // or two refused logins in a row would close the connection permanently
		nats.PingInterval(2 * time.Second), nats.MaxPingsOutstanding(2),
		nats.ReconnectBufSize(-1), // fail now, rather than publish long after the caller gave up
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			if err != nil {
				log.Warn().Err(err).Msg("lost the connection to NATS")
			}
		}),
		nats.ReconnectHandler(func(*nats.Conn) { log.Info().Msg("connected to NATS again") }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			if errors.Is(err, nats.ErrAuthorization) {
				refusals.Error().Err(err).Msg("NATS refuses the login; check its users, and nats.url or nats.credentials")
			} else {
				log.Warn().Err(err).Msg("NATS")
			}
		}),
	}
	if settings.Role != "" { // so that permissions can keep one service from receiving another's replies
		options = append(options, nats.CustomInboxPrefix(nats.InboxPrefix+settings.Role))
	}
	if settings.Credentials != "" {
		options = append(options, nats.UserCredentials(settings.Credentials))
	}
	if tls := settings.TLS; tls != nil {
		options = append(options, nats.Secure())
		if tls.CA != "" {
			options = append(options, nats.RootCAs(tls.CA))
		}
		if tls.Cert != "" {
			options = append(options, nats.ClientCert(tls.Cert, tls.Key))
		}
	}
	return options
}

// Close sends the acknowledgements still buffered, disconnects, and stops the embedded server.
func (b *Bus) Close() {
	b.stop()
	b.overflow.close()
	if b.Conn != nil {
		_ = b.Conn.FlushTimeout(time.Second) // a lost ack only means a redelivery
		b.Conn.Close()
	}
	if b.embedded != nil {
		b.embedded.Stop()
		b.closeMarks()
	}
}

// Publish stores one message and waits for the stream's acknowledgement.
func (b *Bus) Publish(ctx context.Context, msg *nats.Msg) (ack *jetstream.PubAck, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	retry.Until(ctx, 5*time.Millisecond, func() bool {
		ack, err = b.JS.PublishMsg(ctx, msg)
		return !hasCode(err, codeDuplicateInProcess) // a copy is being replicated, and may still fail
	})
	if err == nil && !isBucket(ack.Stream) { // Swap notes a bucket's writes, with their keys
		b.marks.Load().Stored(ack.Stream, "", ack.Sequence)
	}
	return ack, err
}

// ClientVariables are the environment variables with which the nats CLI connects as Motlan does. One that is not needed is empty.
func ClientVariables(c *config.Config) (variables map[string]string, err error) {
	url, tls := c.NATS.URL, config.TLS{}
	if url == "" {
		url, err = embedded.URL(c.Server.DataDir)
	}
	if c.NATS.TLS != nil {
		tls = *c.NATS.TLS
	}
	return map[string]string{
		"NATS_URL": string(url), "NATS_CREDS": c.NATS.Credentials,
		"NATS_CA": tls.CA, "NATS_CERT": tls.Cert, "NATS_KEY": tls.Key,
	}, err
}
