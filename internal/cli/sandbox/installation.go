// Package sandbox runs every service in this process, on a temporary folder, and waits for their work to end.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"syscall"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/app"
	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/store/datadir"
)

// LogFile is where, in its folder, an installation's services log.
const LogFile = "motlan.log"

// An Installation is every service running in this process, with a folder of its own.
type Installation struct {
	app.Addresses
	Dir       string
	JetStream jetstream.JetStream

	env    map[string]string
	reload chan os.Signal
	stop   context.CancelFunc
	ended  chan struct{}
	err    error // once ended
}

// Install writes a config and its .env into dir, and serves them until Close or the end of ctx.
// adapt, if set, makes a change to the config that its text cannot express.
func Install(
	ctx context.Context, dir, text string, env map[string]string, adapt func(*config.Config),
) (*Installation, error) {
	in := &Installation{Dir: dir, env: maps.Clone(env), reload: make(chan os.Signal, 1), ended: make(chan struct{})}
	if err := errors.Join(in.Write("motlan.yaml", []byte(text)), in.writeEnv()); err != nil {
		return nil, err
	}
	log, err := os.Create(filepath.Join(dir, LogFile))
	if err != nil {
		return nil, err
	}
	ready := make(chan app.Addresses, 1)
	ctx, in.stop = context.WithCancel(ctx)
	go func() {
		defer close(in.ended)
		defer log.Close()
		in.err = app.Run(ctx, app.Options{
			ConfigPath: filepath.Join(dir, "motlan.yaml"), Listen: standin.FreePort, Admin: standin.FreePort, Reload: in.reload,
			Log:   zerolog.New(log).Level(zerolog.InfoLevel).With().Timestamp().Logger(),
			Adapt: adapt,
			Ready: func(a app.Addresses) { ready <- a },
		})
	}()
	select {
	case in.Addresses = <-ready:
		err = in.connect()
	case <-in.ended:
		err = errors.New("the services did not start")
	}
	if err != nil {
		return nil, errors.Join(err, in.Close())
	}
	return in, nil
}

func (in *Installation) connect() error {
	token, err := datadir.ReadToken(filepath.Join(in.Dir, "data"), datadir.NATSToken)
	if err != nil {
		return err
	}
	conn, err := nats.Connect("nats://"+in.NATS, nats.Token(token), nats.NoReconnect()) // it ends with the server
	if err == nil {
		in.JetStream, err = jetstream.New(conn)
	}
	return err
}

// Set changes a variable in .env, and asks for a reload.
func (in *Installation) Set(variable, value string) error {
	in.env[variable] = value
	err := in.writeEnv()
	select {
	case in.reload <- syscall.SIGHUP:
	default: // a reload is already pending, and will read the new file
	}
	return err
}

func (in *Installation) writeEnv() error {
	var text []byte
	for name, value := range in.env {
		text = fmt.Appendf(text, "%s='%s'\n", name, value)
	}
	if err := in.Write(".env.new", text); err != nil {
		return err
	}
	return os.Rename(filepath.Join(in.Dir, ".env.new"), filepath.Join(in.Dir, ".env")) // a reload may be reading
}

// Write puts a file beside motlan.yaml.
func (in *Installation) Write(name string, data []byte) error {
	return os.WriteFile(filepath.Join(in.Dir, name), data, 0o600)
}

// Log returns what the services have logged.
func (in *Installation) Log() string {
	text, _ := os.ReadFile(filepath.Join(in.Dir, LogFile)) // a missing log counts as an empty one
	return string(text)
}

// Ended is closed once the services have stopped.
func (in *Installation) Ended() <-chan struct{} { return in.ended }

// Close stops the services once their calls have ended, and returns the error that stopped them, if one did.
func (in *Installation) Close() error {
	in.stop()
	<-in.ended
	return in.err
}
