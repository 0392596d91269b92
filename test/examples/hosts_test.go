package examples

import (
	"net"
	"net/url"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/app"
	"github.com/motlan/motlan/internal/cli/starter"
	"github.com/motlan/motlan/internal/config"
)

// sheetsScope is a name, which nothing calls.
const sheetsScope = "https://www.googleapis.com/auth/spreadsheets"

// outsideHosts lists every host but loopback that a config names, or implies by leaving an address out.
func outsideHosts(c *config.Config) (hosts []string) {
	visited := map[any]bool{} // a correction points back to its step
	var walk func(reflect.Value)
	walk = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.String:
			if u, err := url.Parse(v.String()); err == nil && u.Host != "" && v.String() != sheetsScope {
				hosts = append(hosts, u.Hostname())
			}
		case reflect.Interface:
			walk(v.Elem())
		case reflect.Pointer:
			if !visited[v.Interface()] {
				visited[v.Interface()] = true
				walk(v.Elem())
			}
		case reflect.Slice, reflect.Map:
			for _, item := range v.Seq2() {
				walk(item)
			}
		case reflect.Struct:
			hosts = append(hosts, unspelled(v.Interface())...)
			for field, value := range v.Fields() {
				if field.IsExported() {
					walk(value)
				}
			}
		}
	}
	walk(reflect.ValueOf(c))
	slices.Sort(hosts)
	return slices.DeleteFunc(slices.Compact(hosts), func(host string) bool { return net.ParseIP(host).IsLoopback() })
}

// unspelled gives the hosts of a part of the config that are not written as a URL.
func unspelled(part any) []string {
	switch part := part.(type) {
	case config.Destination:
		if part.Type == "email" {
			return []string{part.Host}
		}
		if part.URL == "" {
			return []string{"the origin of " + part.Type}
		}
	case config.Source:
		if api := part.API; api != nil && (api.URL == "" || part.Platform == "kiotviet" && api.TokenURL == "") {
			return []string{"the origin of " + part.Platform}
		}
	}
	return nil
}

// The files are only loaded here, never served. The hosts also show that outsideHosts sees each kind of address.
func TestExamplesLoadAsShippedAndNameTheRealServices(t *testing.T) {
	const monitor = "monitor.example.com"
	shipped := map[string]struct {
		warnings int
		hosts    []string
	}{
		"approval-button":  {1, []string{monitor, "smtp.gmail.com"}},
		"haravan-kiotviet": {0, []string{monitor, "api.telegram.org", "id.kiotviet.vn", "public.kiotapi.com"}},
		"in-front-of-n8n":  {1, []string{monitor, "hooks.slack.com", "n8n.example.com"}},
		"sepay-misa":       {0, []string{monitor, "actapp.misa.vn", "my.sepay.vn", "bot-api.zaloplatforms.com"}},
		"thirty-shops":     {0, []string{monitor, "hooks.slack.com", "kho.example.com"}},
		"zalo-ai-sheets":   {0, []string{monitor, "api.openai.com", "bot-api.zaloplatforms.com", "sheets.googleapis.com", "oauth2.googleapis.com"}},
		"whole-shop": {0, []string{
			monitor, "id.kiotviet.vn", "public.kiotapi.com", "apis.haravan.com", "online-gateway.ghn.vn", "api-vinvoice.viettel.vn",
			"sheets.googleapis.com", "oauth2.googleapis.com", "the origin of telegram",
		}},
	}
	files, err := filepath.Glob(root + "*/motlan.yaml")
	require.NoError(t, err)
	require.Len(t, files, len(shipped))
	for name, want := range shipped {
		dir := t.TempDir()
		_, err := starter.WriteExample(dir, name)
		require.NoError(t, err)
		c, err := config.Load(filepath.Join(dir, "motlan.yaml"), app.Catalog)
		require.NoError(t, err)
		require.Len(t, c.Warnings, want.warnings, name)
		require.ElementsMatch(t, want.hosts, outsideHosts(c), name)
	}
}
