// Package embedded runs nats-server inside Motlan.
package embedded

import (
	"context"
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
	"github.com/nats-io/nats.go"
	"github.com/rs/zerolog"
	"github.com/shirou/gopsutil/v4/disk"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/store/datadir"
)

const (
	// MaxPayload is just under the largest message that the file store takes.
	MaxPayload   = 31 << 20
	startTimeout = 10 * time.Minute // a large store is checked after a crash
	// maxConsumers, per stream, bounds the destinations of all shops together. The server's default is 1,000.
	maxConsumers = 10_000
)

// A Server is a running nats-server with its store in data_dir.
type Server struct {
	server  *server.Server
	token   string
	dataDir string
	logger  *serverLog
	working context.Context
	// successor takes this process's clients once the server has been replaced.
	successor atomic.Pointer[Server]
	refusing  atomic.Bool
}

// Start loads the store. Only this process can reach it until Listen.
func Start(listen, dataDir string, log zerolog.Logger) (*Server, error) {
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
		// By default the server derives a limit from the free disk, and refuses to load streams beyond that limit.
		JetStreamMaxStore: 1 << 60, JetStreamMaxMemory: 1 << 30,
		JetStreamLimits: server.JSLimitOpts{DefaultMaxConsumers: maxConsumers},
		MaxPayload:      MaxPayload, MaxPending: 8 * MaxPayload,
	})
	if err != nil {
		return nil, fmt.Errorf("embedded NATS: %w", err)
	}
	working, fail := context.WithCancelCause(context.Background())
	logger := &serverLog{log: log.With().Str("service", "nats").Logger(), fail: fail}
	s.SetLogger(logger, false, false)
	e := &Server{server: s, token: token, dataDir: dataDir, logger: logger, working: working}
	s.Start() // returns once the store is loaded, or after a fatal error
	if fatal := logger.fatal.Load(); fatal != nil {
		e.Stop()
		return nil, fmt.Errorf("embedded NATS: %s", *fatal)
	}
	if !s.ReadyForConnections(startTimeout) {
		e.Stop()
		return nil, errors.New("embedded NATS did not start; see the log")
	}
	return e, nil
}

// ClientOptions connect a client in this process, without a socket.
func (e *Server) ClientOptions() []nats.Option {
	return []nats.Option{nats.InProcessServer(e), nats.Token(e.token)}
}

// Listen opens the port for other processes.
func (e *Server) Listen() error {
	e.server.AcceptLoop(make(chan struct{})) // returns once the port is open
	if fatal := e.logger.fatal.Load(); fatal != nil {
		return fmt.Errorf("embedded NATS: %s; if the port is taken, choose another with nats.listen", *fatal)
	}
	address := filepath.Join(e.dataDir, datadir.NATSAddress)
	if err := os.WriteFile(address, []byte(e.Address()+"\n"), 0o600); err != nil {
		e.logger.log.Warn().Err(err).Msg("`motlan backup` and `motlan env` will not find this server") // Motlan must start even on a full disk
	}
	return nil
}

// URL is how another process reaches the embedded server of dataDir, as of its last start.
// It holds the server's token.
func URL(dataDir string) (config.Secret, error) {
	address, err := datadir.ReadToken(dataDir, datadir.NATSAddress)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("no Motlan has run in %s yet; start `motlan serve`, or give --data-dir", dataDir)
	} else if err != nil {
		return "", err
	}
	token, err := datadir.ReadToken(dataDir, datadir.NATSToken)
	return config.Secret("nats://" + token + "@" + address), err
}

// Address is where the server listens.
func (e *Server) Address() string { return e.server.Addr().String() }

// DiskSpace measures the disk that holds the store, in bytes.
func (e *Server) DiskSpace() (free, size int64, err error) {
	usage, err := disk.Usage(filepath.Join(e.dataDir, "nats"))
	if err != nil {
		return 0, 0, err
	}
	return int64(usage.Free), int64(usage.Total), nil
}

// Stop ends the server, and leaves its clients waiting to connect again. A second call does nothing.
func (e *Server) Stop() {
	e.server.Shutdown()
	e.server.WaitForShutdown()
}

// serverLog forwards the server's log, and keeps a fatal error from ending the process.
type serverLog struct {
	log   zerolog.Logger
	fatal atomic.Pointer[string]
	fail  context.CancelCauseFunc
}

func (l *serverLog) Fatalf(format string, v ...any) {
	message := fmt.Sprintf(format, v...)
	l.fatal.CompareAndSwap(nil, &message)
	l.log.Error().Msg(message)
}

func (l *serverLog) Warnf(format string, v ...any) {
	l.noteFailure(format, v)
	if !strings.HasPrefix(format, "Maximum payloads over") { // our own choice, which no user can act on
		l.log.Warn().Msgf(format, v...)
	}
}

func (l *serverLog) Errorf(format string, v ...any) {
	l.noteFailure(format, v)
	l.log.Error().Msgf(format, v...)
}

func (l *serverLog) noteFailure(format string, v []any) {
	if why := failureIn(format, v); why != nil {
		l.fail(why)
	}
}

func (l *serverLog) Noticef(format string, v ...any) { l.log.Debug().Msgf(format, v...) }
func (*serverLog) Debugf(string, ...any)             {}
func (*serverLog) Tracef(string, ...any)             {}
