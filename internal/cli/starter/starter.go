// Package starter writes a first installation that works as it is.
package starter

import (
	"bytes"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/motlan/motlan/internal/app"
	"github.com/motlan/motlan/internal/config/schema"
	"github.com/motlan/motlan/internal/destination/connector"
	"github.com/motlan/motlan/internal/platform"
)

// The names in what Write writes.
const (
	ConfigFile = "motlan.yaml"
	SampleFile = "sample.json"
	Shop       = "my-shop"
	Source     = "web"
	Flow       = "stock-slip"
)

//go:embed motlan.yaml.tmpl
var configText string

var configTemplate = template.Must(template.New(ConfigFile).Parse(configText))

const dotenv = `# Secrets. Keep this file out of git, and each value in single quotes.
%s# These two lead to the pretend warehouse: motlan demo --warehouse
WAREHOUSE_URL='http://127.0.0.1:8090'
ALERT_URL='http://127.0.0.1:8090/alerts'
`

const secretLines = `# This one is made up. Put the platform's own in its place, or give this one to the platform.
WEBHOOK_SECRET='%s'
`

// ErrPlatform marks a name that is not one of platform.AllNames.
var ErrPlatform = errors.New("there is no platform")

const (
	publicMode fs.FileMode = 0o644
	secretMode fs.FileMode = 0o600
)

type file struct {
	name string
	data []byte
	mode fs.FileMode
}

// Write fills dir, and returns the files' names. If one of them exists it writes none; a .gitignore is added to.
func Write(dir, platformName string) (names []string, err error) {
	files, err := filesFor(strings.ToLower(strings.TrimSpace(platformName)))
	if err != nil {
		return nil, err
	}
	return writeAll(dir, files)
}

func writeAll(dir string, files []file) (names []string, err error) {
	var secrets []string
	for _, f := range files {
		if f.mode == secretMode {
			secrets = append(secrets, f.name)
		}
		if _, err := os.Lstat(filepath.Join(dir, f.name)); err == nil {
			return nil, fmt.Errorf("%s exists, so nothing was written; name a new folder, as in `motlan init shop`",
				filepath.Join(dir, f.name))
		}
	}
	if err := ignore(dir, append(secrets, "/data/")...); err != nil {
		return nil, err
	}
	for _, f := range files {
		if err := f.write(dir, os.O_EXCL); err != nil {
			return nil, err
		}
		names = append(names, f.name)
	}
	return append(names, ".gitignore"), nil
}

func filesFor(name string) ([]file, error) {
	p := platform.Named(name)
	if p == nil {
		return nil, fmt.Errorf("%w %q; choose from %s", ErrPlatform, name, strings.Join(platform.AllNames(), ", "))
	}
	var yaml bytes.Buffer
	hasWebhook := slices.Contains(platform.Names(), name)
	err := configTemplate.Execute(&yaml, struct {
		Platform   string
		HasWebhook bool
		platform.Starter
	}{p.Name, hasWebhook, p.Starter})
	secret := ""
	if hasWebhook {
		secret = fmt.Sprintf(secretLines, rand.Text())
	}
	env := fmt.Appendf(nil, dotenv, secret)
	for _, line := range p.Starter.EnvLines {
		env = fmt.Appendln(env, line)
	}
	files := []file{
		{ConfigFile, yaml.Bytes(), publicMode},
		{".env", env, secretMode},
		{SampleFile, []byte(p.Starter.Sample + "\n"), publicMode},
		schemaFile(),
	}
	if p.Starter.Sheet != "" {
		files = append(files, file{"stock.csv", []byte(p.Starter.Sheet), publicMode})
	}
	return files, err
}

func schemaFile() file {
	return file{"motlan.schema.json", schema.JSON(app.Catalog, connector.All(nil)...), publicMode}
}

func (f file) write(dir string, flag int) error {
	path := filepath.Join(dir, f.name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, f.mode)
	if err != nil {
		return err
	}
	_, err = out.Write(f.data)
	return errors.Join(err, out.Close())
}

// ignore adds the patterns that a folder's .gitignore lacks.
func ignore(dir string, patterns ...string) error {
	old, _ := os.ReadFile(filepath.Join(dir, ".gitignore")) // usually there is none
	added := file{name: ".gitignore", mode: publicMode}
	if len(old) > 0 && !bytes.HasSuffix(old, []byte("\n")) {
		added.data = []byte("\n")
	}
	for _, pattern := range patterns {
		if !slices.Contains(strings.Fields(string(old)), pattern) {
			added.data = fmt.Appendln(added.data, pattern)
		}
	}
	return added.write(dir, os.O_APPEND)
}
