package rig

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/stretchr/testify/require"
)

const shownLogLines = 40

// A Process is one `motlan serve`.
type Process struct {
	// The addresses that it announced, as host:port.
	Hooks, Admin, NATS string
	PID                int

	site     *Site
	services []string // empty: all
	process  *os.Process
	logPath  string
	ended    chan struct{}
	exit     error
}

// A LogLine holds the fields that tests read.
type LogLine struct {
	Level, Message, Error     string
	Hooks, Admin, NATS        string
	Shop, Flow, Step, Outcome string
}

// Serve starts `motlan serve` with these services and flags, and waits until it is ready.
func (s *Site) Serve(args ...string) *Process {
	s.tb.Helper()
	p := s.Start(args...)
	s.Await("the line `ready`", func() bool { return p.Ready() || p.Ended() })
	require.True(s.tb, p.Ready(), "motlan serve ended before it was ready")
	return p
}

// Ready reports whether the process has said that it is ready, and if so notes its addresses.
func (p *Process) Ready() bool {
	lines := p.Logged("ready")
	if len(lines) == 0 {
		return false
	}
	p.site.mu.Lock()
	defer p.site.mu.Unlock()
	p.Hooks, p.Admin, p.NATS = lines[0].Hooks, lines[0].Admin, lines[0].NATS
	return true
}

// Start is Serve without the wait. The process has no addresses until Ready finds them.
func (s *Site) Start(args ...string) *Process {
	s.tb.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	name := fmt.Sprintf("process-%d", len(s.processes)+1)
	p := &Process{site: s, logPath: filepath.Join(s.Dir, name+".log"), ended: make(chan struct{})}
	p.services = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	if s.natsURL != "" {
		args = append(args, "--data-dir="+filepath.Join(s.Dir, name))
	}
	log, err := os.Create(p.logPath)
	require.NoError(s.tb, err)
	defer log.Close()
	cmd := s.command(context.WithoutCancel(s.tb.Context()), append([]string{"serve"}, args...)...)
	cmd.Stdout, cmd.Stderr = log, log
	require.NoError(s.tb, cmd.Start())
	p.process, p.PID = cmd.Process, cmd.Process.Pid
	go func() {
		p.exit = cmd.Wait()
		close(p.ended)
	}()
	s.processes = append(s.processes, p)
	s.tb.Cleanup(p.cleanUp)
	return p
}

func (p *Process) cleanUp() {
	p.Kill()
	log := p.Log()
	if strings.Contains(log, "\ngoroutine ") || strings.Contains(log, "DATA RACE") {
		p.site.tb.Errorf("motlan serve %v crashed:\n%s", p.services, log)
	} else if p.site.tb.Failed() {
		lines := strings.Split(log, "\n")
		p.site.tb.Logf("motlan serve %v ended its log with:\n%s",
			p.services, strings.Join(lines[max(len(lines)-shownLogLines, 0):], "\n"))
	}
}

func (p *Process) runs(service string) bool {
	return len(p.services) == 0 || slices.Contains(p.services, service)
}

// address returns the address of the newest live process that runs a service.
func (s *Site) address(service string, of func(*Process) string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range slices.Backward(s.processes) {
		if !p.Ended() && p.runs(service) && of(p) != "" {
			return of(p)
		}
	}
	return ""
}

// Signal sends a signal, and does not wait.
func (p *Process) Signal(signal os.Signal) {
	p.site.tb.Helper()
	require.NoError(p.site.tb, p.process.Signal(signal))
}

// Kill is kill -9, and waits for the end. Any goroutine may call it.
func (p *Process) Kill() {
	_ = p.process.Kill() // it may have ended already
	<-p.ended
}

// Freeze is SIGSTOP, and waits until every thread has stopped. Any goroutine may call it.
func (p *Process) Freeze() error {
	if err := p.process.Signal(syscall.SIGSTOP); err != nil {
		return err
	}
	for {
		if _, err := syscall.Wait4(p.PID, nil, syscall.WUNTRACED, nil); !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}

// Stop sends SIGTERM, and requires a clean exit.
func (p *Process) Stop() {
	p.site.tb.Helper()
	p.Signal(syscall.SIGTERM)
	require.NoError(p.site.tb, p.Wait())
}

// Wait returns how the process ended.
func (p *Process) Wait() error {
	p.site.tb.Helper()
	p.site.Await("the process to end", p.Ended)
	return p.exit
}

// Ended reports whether the process is gone.
func (p *Process) Ended() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// Log returns all that the process has printed.
func (p *Process) Log() string {
	text, _ := os.ReadFile(p.logPath) // Start created it
	return string(text)
}

// Logged returns the log's lines whose message begins with prefix.
func (p *Process) Logged(prefix string) (lines []LogLine) {
	for text := range strings.Lines(p.Log()) {
		var line LogLine
		if json.Unmarshal([]byte(text), &line) == nil && strings.HasPrefix(line.Message, prefix) {
			lines = append(lines, line)
		}
	}
	return lines
}
