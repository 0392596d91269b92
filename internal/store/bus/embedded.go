package bus

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/store/datadir"
)

const (
	// EmbeddedMaxPayload is just under the largest message that the file store takes.
	EmbeddedMaxPayload = 31 << 20
	startTimeout       = 10 * time.Minute // a large store is checked after a crash
	// maxConsumers, per stream, bounds the destinations of all shops together. The server's default is 1,000.
	maxConsumers = 10_000
)

type embedded struct {
	server  *server.Server
	token   string
	dataDir string
	logger  *serverLog
}

// startEmbedded loads the store. Only this process can reach it until listen.
func startEmbedded(listen, dataDir string, log zerolog.Logger) (*embedded, error) {
	host, portText, _ := net.SplitHostPort(listen) // the config has checked its form
	port, _ := strconv.Atoi(portText)
	if port == 0 {
		port = server.RANDOM_PORT
	}
	token, err := datadir.Token(dataDir, datadir.NATSToken)
	if err != nil {
		return nil, err
	}
	s, err := server.NewServer(&server.Options{
		ServerName: "motlan", Host: host, Port: port, Authorization: token, NoSigs: true, DontListen: true,
		JetStream: true, StoreDir: filepath.Join(dataDir, "nats"), SyncAlways: true,
		// Left to itself the server derives a limit from the free disk, and past it refuses to load streams.
		JetStreamMaxStore: 1 << 60, JetStreamMaxMemory: 1 << 30,
		JetStreamLimits: server.JSLimitOpts{DefaultMaxConsumers: maxConsumers},
		MaxPayload:      EmbeddedMaxPayload, MaxPending: 8 * EmbeddedMaxPayload,
	})
	if err != nil {
		return nil, fmt.Errorf("embedded NATS: %w", err)
	}
	logger := &serverLog{log: log.With().Str("service", "nats").Logger()}
	s.SetLogger(logger, false, false)
	e := &embedded{s, token, dataDir, logger}
	s.Start() // returns once the store is loaded, or after a fatal error
	if fatal := logger.fatal.Load(); fatal != nil {
		e.stop()
		return nil, fmt.Errorf("embedded NATS: %s", *fatal)
	}
	if !s.ReadyForConnections(startTimeout) {
		e.stop()
		return nil, errors.New("embedded NATS did not start; see the log")
	}
	return e, nil
}

// listen lets other processes in.
func (e *embedded) listen() error {
	e.server.AcceptLoop(make(chan struct{})) // returns once the port is open
	if fatal := e.logger.fatal.Load(); fatal != nil {
		return fmt.Errorf("embedded NATS: %s; if the port is taken, choose another with nats.listen", *fatal)
	}
	address := filepath.Join(e.dataDir, datadir.NATSAddress)
	if err := os.WriteFile(address, []byte(e.server.Addr().String()+"\n"), 0o600); err != nil {
		e.logger.log.Warn().Err(err).Msg("`motlan backup` and `motlan env` will not find this server") // a full disk must start
	}
	return nil
}

// redoPath is inside the store, so that the two are moved and deleted together.
func (e *embedded) redoPath() string { return filepath.Join(e.dataDir, "nats", "ledger.redo") }

// EmbeddedURL is how another process reaches the embedded server of dataDir, as of its last start.
// It holds the server's token.
func EmbeddedURL(dataDir string) (config.Secret, error) {
	address, err := datadir.ReadToken(dataDir, datadir.NATSAddress)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("no Motlan has run in %s yet; start `motlan serve`, or give --data-dir", dataDir)
	} else if err != nil {
		return "", err
	}
	token, err := datadir.ReadToken(dataDir, datadir.NATSToken)
	return config.Secret("nats://" + token + "@" + address), err
}

// EmbeddedAddress is where the embedded server listens; empty with an outside one.
func (b *Bus) EmbeddedAddress() string {
	if b.embedded == nil {
		return ""
	}
	return b.embedded.server.Addr().String()
}

func (e *embedded) stop() {
	e.server.Shutdown()
	e.server.WaitForShutdown()
}

// serverLog passes on the server's complaints, and keeps a fatal one from ending the process.
type serverLog struct {
	log   zerolog.Logger
	fatal atomic.Pointer[string]
}

func (l *serverLog) Fatalf(format string, v ...any) {
	message := fmt.Sprintf(format, v...)
	l.fatal.CompareAndSwap(nil, &message)
	l.log.Error().Msg(message)
}

func (l *serverLog) Warnf(format string, v ...any) {
	if !strings.HasPrefix(format, "Maximum payloads over") { // our own choice, which no user can act on
		l.log.Warn().Msgf(format, v...)
	}
}

func (l *serverLog) Errorf(format string, v ...any)  { l.log.Error().Msgf(format, v...) }
func (l *serverLog) Noticef(format string, v ...any) { l.log.Debug().Msgf(format, v...) }
func (*serverLog) Debugf(string, ...any)             {}
func (*serverLog) Tracef(string, ...any)             {}
