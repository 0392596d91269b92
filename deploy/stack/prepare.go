//go:build unix

package main

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
)

const (
	// credentials has a volume for each user, which only that user's containers mount.
	credentials = "/credentials"
	configDir   = "/etc/motlan"
	probeDir    = "/run/probe"
)

var users = []string{"receiver", "classifier", "writer", "watchdog", "console", "admin"}

// An access says who may read a file.
type access struct {
	uid, gid int
	mode     fs.FileMode
}

var (
	byMotlan     = access{65532, 65532, 0o600}
	byNATS       = access{0, 0, 0o600}
	byGrafana    = access{472, 0, 0o440}
	byPrometheus = access{65534, 65534, 0o400}
)

func prepare(renew bool) error {
	if renew || !haveCertificates() {
		if err := generateCertificates(); err != nil {
			return err
		}
		log.Print("generated the certificates")
	}
	config, err := os.Stat(configDir)
	if err != nil {
		return err
	}
	byOwnerAndMotlan := access{int(config.Sys().(*syscall.Stat_t).Uid), byMotlan.gid, 0o640}
	self, err := os.ReadFile("/proc/self/exe")
	if err != nil {
		return err
	}
	env := filepath.Join(configDir, ".env")
	if err := writeIfMissing(env, "EXAMPLE_SECRET="+rand.Text()+"\n", byOwnerAndMotlan); err != nil {
		return err
	}
	token, err := metricsToken(env, byOwnerAndMotlan)
	if err != nil {
		return err
	}
	return errors.Join(
		replaceFile(filepath.Join(credentials, "prometheus", "metrics.token"), token, byPrometheus),
		writeIfMissing(filepath.Join(credentials, "grafana", "password"), rand.Text()+"\n", byGrafana),
		replaceFile(filepath.Join(probeDir, "stack"), self, access{0, 0, 0o755}), // for the images that are not ours
	)
}

var metricsTokenLine = regexp.MustCompile(`(?m)^METRICS_TOKEN=['"]?([^'"\s]+)`)

// metricsToken reads METRICS_TOKEN from the config's .env, and adds one if that has none.
func metricsToken(env string, by access) ([]byte, error) {
	text, err := os.ReadFile(env)
	if err != nil {
		return nil, err
	}
	if found := metricsTokenLine.FindSubmatch(text); found != nil {
		return found[1], nil
	}
	token := rand.Text()
	return []byte(token), replaceFile(env, fmt.Appendf(bytes.TrimRight(text, "\n"), "\nMETRICS_TOKEN=%s\n", token), by)
}

// haveCertificates reports whether all volumes hold certificates of the same authority. Each gets its ca.pem last.
func haveCertificates() bool {
	ca, err := os.ReadFile(filepath.Join(credentials, "nats", "ca.pem"))
	for _, user := range users {
		if theirs, _ := os.ReadFile(filepath.Join(credentials, user, "ca.pem")); !bytes.Equal(theirs, ca) {
			return false
		}
	}
	return err == nil
}

// generateCertificates replaces every certificate. The authorities' keys are not kept, so nobody can sign another.
func generateCertificates() error {
	clients, err := newAuthority("Motlan clients")
	if err != nil {
		return err
	}
	routes, err := newAuthority("Motlan routes")
	if err != nil {
		return err
	}
	nodes := []string{"nats-1", "nats-2", "nats-3", "localhost"}
	if err := errors.Join(
		routes.issue(filepath.Join(credentials, "nats", "route-"), "nats", nodes, byNATS),
		clients.issue(filepath.Join(credentials, "nats")+"/", "nats", nodes, byNATS),
	); err != nil {
		return err
	}
	for _, user := range users {
		if err := clients.issue(filepath.Join(credentials, user)+"/", user, nil, byMotlan); err != nil {
			return err
		}
	}
	return nil
}

func writeIfMissing(path, text string, by access) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return replaceFile(path, []byte(text), by)
}

// replaceFile writes a file atomically.
func replaceFile(path string, data []byte, by access) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".partial-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err = errors.Join(err, file.Chmod(by.mode), file.Chown(by.uid, by.gid), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
