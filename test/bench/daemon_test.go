package bench

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

// A daemon is a process other than Motlan. It ends with the benchmark, at the latest.
type daemon struct {
	process *os.Process
	quit    os.Signal
	logPath string
	ended   chan struct{}
}

func startDaemon(b *testing.B, cmd *exec.Cmd, quit os.Signal) *daemon {
	log, err := os.CreateTemp(b.TempDir(), "log")
	require.NoError(b, err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	require.NoError(b, cmd.Start())
	d := &daemon{cmd.Process, quit, log.Name(), make(chan struct{})}
	go func() {
		_ = cmd.Wait() // it ends by a signal
		close(d.ended)
	}()
	b.Cleanup(d.stop)
	return d
}

func (d *daemon) stop() {
	_ = d.process.Signal(d.quit) // it may have ended already
	<-d.ended
}

func (d *daemon) log() string {
	text, _ := os.ReadFile(d.logPath) // startDaemon created it
	return string(text)
}

// await waits for a condition, and shows the log if the daemon ends first.
func (d *daemon) await(b *testing.B, what string, holds func() bool) {
	rig.Await(b, patience, what, func() bool {
		select {
		case <-d.ended:
			b.Fatalf("while waiting for %s, the process ended:\n%s", what, d.log())
		default:
		}
		return holds()
	})
}

// freePorts is for programs that must be told their ports.
func freePorts(b *testing.B, n int) (ports []int) {
	for range n {
		listener, err := net.Listen("tcp", standin.FreePort)
		require.NoError(b, err)
		defer listener.Close()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

func answers200(url string) bool {
	response, err := http.Get(url)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}
