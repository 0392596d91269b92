//go:build deploy

package deploy

import (
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

// A stack is a copy of docker-compose.yml and deploy/, under a project name of its own.
type stack struct {
	shell
	project string
	// plugin says that Compose is `docker compose`, and not `docker-compose`.
	plugin bool
}

// newStack pulls no image. It makes empty ones for the base and for NATS, and compiles on the host what the
// Dockerfile's first stage would.
func newStack(t *testing.T) *stack {
	s := &stack{project: "motlan-test-" + strings.ToLower(rand.Text()[:8])}
	s.plugin = exec.Command("docker", "compose", "version").Run() == nil
	s.dir = t.TempDir()
	s.env = []string{
		"COMPOSE_PROJECT_NAME=" + s.project, "COMPOSE_HTTP_TIMEOUT=300",
		"MOTLAN_IMAGE=" + s.project, "NATS_IMAGE=" + s.project + "-nats", "BASE_IMAGE=scratch",
		"MOTLAN_HOOKS_PORT=0", "MOTLAN_CONSOLE_PORT=0", "MOTLAN_NATS_PORT=0",
	}
	s.run(t, "cp", "-r", filepath.Join(checkout, "docker-compose.yml"), filepath.Join(checkout, "deploy"), ".")
	s.run(t, "rm", "-f", "deploy/config/.env")
	s.run(t, "mkdir", "-p", "out/data")
	tools := t.TempDir()
	build := shell{dir: checkout, env: []string{"CGO_ENABLED=0"}}
	goBuild := []string{"build", "-trimpath", "-ldflags", "-s -w", "-o"}
	build.run(t, "go", append(goBuild, s.dir+"/out/bin/", "./cmd/motlan", "./deploy/stack", "./test/deploy/player")...)
	build.run(t, "go", append(goBuild, tools+"/nats-server", "github.com/nats-io/nats-server/v2")...)

	firstStage := regexp.MustCompile(`(?s)FROM \$\{GO_IMAGE\} AS build\n.*?\n\n`)
	dockerfile := s.read(t, "deploy/Dockerfile")
	require.Regexp(t, firstStage, dockerfile)
	precompiled := "FROM scratch AS build\nLABEL " + s.project + "=stage\nCOPY out /out\n" // labelled for its removal
	s.write(t, "deploy/Dockerfile", firstStage.ReplaceAllString(dockerfile, precompiled))

	t.Cleanup(func() { s.remove(t) })
	nats := shell{dir: tools, stdin: []byte("FROM scratch\nCOPY nats-server /\nENTRYPOINT [\"/nats-server\"]\n")}
	nats.run(t, "docker", "build", "--tag", s.project+"-nats", "--file", "-", ".")
	return s
}

func (s *stack) remove(t *testing.T) {
	if t.Failed() {
		t.Log(s.compose(t, "logs", "--no-color", "--tail", "25"))
	}
	s.compose(t, "down", "--volumes", "--timeout", "1")
	_ = s.command("docker", "rmi", s.project, s.project+"-nats").Run() // a failed test may not have built them
	s.run(t, "docker", "image", "prune", "--force", "--filter", "label="+s.project)
}

func (s *stack) composeArgs(args ...string) (string, []string) {
	if s.plugin {
		return "docker", append([]string{"compose"}, args...)
	}
	return "docker-compose", args
}

func (s *stack) compose(t *testing.T, args ...string) string {
	t.Helper()
	name, args := s.composeArgs(args...)
	return s.run(t, name, args...)
}

// containers lists a service's, running or not.
func (s *stack) containers(t *testing.T, service string) []string {
	t.Helper()
	return strings.Fields(s.run(t, "docker", "ps", "--all", "--quiet",
		"--filter", "label=com.docker.compose.project="+s.project, "--filter", "label=com.docker.compose.service="+service))
}

func (s *stack) awaitHealthy(t *testing.T, count int) {
	t.Helper()
	rig.Await(t, patience, "the containers to be healthy", func() bool {
		return count == len(strings.Fields(s.run(t, "docker", "ps", "--quiet",
			"--filter", "label=com.docker.compose.project="+s.project, "--filter", "health=healthy")))
	})
}

// address is where the host reaches a port of a service's first container.
func (s *stack) address(t *testing.T, service, port string) string {
	t.Helper()
	address := strings.TrimSpace(s.run(t, "docker", "port", s.containers(t, service)[0], port))
	require.Regexp(t, `^127\.0\.0\.1:\d+$`, address)
	return address
}

func (s *stack) motlan(t *testing.T, args ...string) string {
	t.Helper()
	return s.run(t, "docker", append([]string{"exec", s.containers(t, "console")[0], "motlan"}, args...)...)
}

// log returns all that a service's containers have printed.
func (s *stack) log(t *testing.T, service string) string {
	t.Helper()
	var all strings.Builder
	for _, container := range s.containers(t, service) {
		out, err := s.command("docker", "logs", container).CombinedOutput()
		require.NoError(t, err)
		all.Write(out)
	}
	return all.String()
}

func (s *stack) read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(s.dir, name))
	require.NoError(t, err)
	return string(text)
}

func (s *stack) write(t *testing.T, name, text string) {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o644))
}
