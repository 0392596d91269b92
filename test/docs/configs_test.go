package docs

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/check"
	"github.com/motlan/motlan/test/internal/manual"
	"github.com/motlan/motlan/test/internal/outside"
)

type mapping = map[string]any

// base is what a part of a config is put into, except in the recipes, which begin with their own.
const base = `
version: 1
channels: {chat: {type: webhook, url: "https://chat.example.vn"}}
watchdog: {notify: [chat]}
shops:
  hoa-my:
    vars: {branch: 40112}
    sources: {web: {platform: haravan, secrets: [secret-of-web]}}
    destinations:
      kho: {type: http, url: "https://kho.example.vn"}
      shop-api: {type: http, url: "https://shop.example.vn"}
    flows: [stock-slip]
flows:
  stock-slip:
    on: {source: web, events: [orders/create]}
    key: .id
    steps: [{name: slip, to: kho, path: /slips}]
`

// The keys that say where a part belongs. Any other is a destination's name.
var (
	topKeys  = strings.Fields("server nats retention backup watchdog channels connectors templates shops flows")
	shopKeys = strings.Fields("sources destinations hours")
	flowKeys = strings.Fields("steps reconcile show mask")
	stepKeys = strings.Fields("method path headers body raw lookup before resend success replies")
)

var variable = regexp.MustCompile(`\$\{([A-Z_]+)\}`)

func TestEveryConfigPassesCheck(t *testing.T) {
	credentials := outside.NewSheets(t).Credentials()
	var checked int
	for _, page := range manual.Pages(t) {
		under := base
		for _, block := range fenced.FindAllStringSubmatch(read(t, page), -1) {
			if block[1] != "yaml" {
				continue
			}
			text := block[2]
			if !strings.HasPrefix(strings.TrimSpace(text), "version:") {
				text = complete(t, under, text)
			} else if filepath.Base(page) == "recipes.md" && under == base {
				under = text
			}
			assert.NoError(t, checkConfig(t, text, credentials), "%s:\n%s", page, block[2])
			checked++
		}
	}
	require.NotZero(t, checked)
}

func TestEveryEnvFilePassesCheck(t *testing.T) {
	var checked int
	for _, page := range manual.Pages(t) {
		for _, block := range fenced.FindAllStringSubmatch(read(t, page), -1) {
			if block[1] == "dotenv" {
				assert.NoError(t, checkFiles(t, map[string]string{"motlan.yaml": base, ".env": block[2]}), page)
				checked++
			}
		}
	}
	require.NotZero(t, checked)
}

// complete puts each key of a part where it belongs in a config. The config's first shop then uses every flow.
func complete(t *testing.T, under, part string) string {
	var config, keys mapping
	require.NoError(t, yaml.Unmarshal([]byte(under), &config))
	require.NoError(t, yaml.Unmarshal([]byte(part), &keys), part)
	shops, flow := child(config, "shops"), child(child(config, "flows"), "stock-slip")
	shop := child(shops, slices.Sorted(maps.Keys(shops))[0])
	for key, value := range keys {
		var place mapping
		switch {
		case slices.Contains(topKeys, key):
			place = config
		case slices.Contains(shopKeys, key):
			place = shop
		case slices.Contains(flowKeys, key):
			place = flow
		case slices.Contains(stepKeys, key):
			place = flow["steps"].([]any)[0].(mapping)
		default:
			place = child(shop, "destinations")
		}
		put(place, key, value)
	}
	shop["flows"] = slices.Sorted(maps.Keys(child(config, "flows")))
	text, err := json.MarshalIndent(config, "", "  ")
	require.NoError(t, err)
	return string(text)
}

func child(parent mapping, key string) mapping { return parent[key].(mapping) }

// put merges mappings key by key, and null removes a key. A destination with a type of its own replaces the old one.
func put(place mapping, key string, value any) {
	over, isMapping := value.(mapping)
	under, wasMapping := place[key].(mapping)
	switch {
	case value == nil:
		delete(place, key)
	case isMapping && wasMapping && over["type"] == nil:
		for key, value := range over {
			put(under, key, value)
		}
	default:
		place[key] = value
	}
}

func checkConfig(t *testing.T, text, credentials string) error {
	var dotenv strings.Builder
	for _, name := range slices.Compact(slices.Sorted(slices.Values(captures(variable, text)))) {
		value := "value-of-" + name
		if strings.HasSuffix(name, "_URL") || strings.HasSuffix(name, "_HOOK") {
			value = "https://example.vn/" + name
		} else if strings.HasSuffix(name, "_DATABASE") {
			value = "postgres://motlan:secret@db.example.vn/erp"
		}
		dotenv.WriteString(name + "=" + value + "\n")
	}
	return checkFiles(t, map[string]string{
		"motlan.yaml": text, ".env": dotenv.String(), "service-account.json": credentials, "ca.pem": "", "cert.pem": "", "key.pem": "",
	})
}

func checkFiles(t *testing.T, files map[string]string) error {
	dir := t.TempDir()
	for name, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	_, err := check.File(filepath.Join(dir, "motlan.yaml"))
	return err
}
