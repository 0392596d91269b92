package rig

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
)

// The credentials of every site.
const (
	Secret     = "rig-webhook-secret"
	AdminToken = "rig-admin-token-0123456789"
)

// loopback is laid over every config, so that no test takes a fixed port. Commands get RIG_ADMIN from Motlan.
const loopback = `
server: {listen: "127.0.0.1:0", admin: "${RIG_ADMIN:-127.0.0.1:0}", admin_token: "${ADMIN_TOKEN}"}
nats: {listen: "127.0.0.1:0"}
`

// Shop is a whole config: the shop hoa-my, whose flow stock-slip writes one slip, with neither key nor lookup.
const Shop = `
version: 1
channels:
  it: {type: webhook, url: "${CHANNEL}/it"}
  packing: {type: webhook, url: "${CHANNEL}/packing"}
watchdog: {notify: [it]}
shops:
  hoa-my:
    language: en
    notify: [packing]
    intake: 100000/s
    sources:
      web: {platform: haravan, secrets: ["${SECRET}"]}
    destinations:
      kho: {type: http, url: "${WAREHOUSE}"}
    flows: [stock-slip]
flows:
  stock-slip:
    on: {source: web, events: [orders/create], updates: [orders/cancelled]}
    key: .id
    label: .name
    cancel_when: .cancelled_at != null
    steps:
      - {name: slip, to: kho, path: /slips, body: {order: .id}}
`

// Kho is a layer that sets fields of hoa-my's destination.
func Kho(fields string) string { return "shops: {hoa-my: {destinations: {kho: {" + fields + "}}}}" }

// Configure writes motlan.yaml: the site's own layers, and these over them.
// Mappings merge key by key, null removes a key, and anything else replaces.
func (s *Site) Configure(layers ...string) {
	s.tb.Helper()
	merged := map[string]any{}
	for _, text := range slices.Concat(s.layers, layers, []string{loopback}) {
		var layer map[string]any
		require.NoError(s.tb, yaml.Unmarshal([]byte(text), &layer))
		merge(merged, layer)
	}
	nameStores(merged)
	text, err := json.MarshalIndent(merged, "", "  ") // JSON is YAML, and its quoting is never ambiguous
	require.NoError(s.tb, err)
	s.WriteFile("motlan.yaml", string(text))
}

// nameStores gives the `store` that `check` asks for to the Haravan sources of a site that has several, since they
// sign with Secret. One with a secret such as "${SECRET}-2" needs none.
func nameStores(config map[string]any) {
	var sources []map[string]any
	for _, shop := range mappings(config["shops"]) {
		for _, source := range mappings(shop["sources"]) {
			if source["platform"] == "haravan" && !strings.Contains(fmt.Sprint(source["secrets"]), "${SECRET}-") {
				sources = append(sources, source)
			}
		}
	}
	for _, source := range sources {
		if len(sources) > 1 && source["store"] == nil {
			source["store"] = standin.Store
		}
	}
}

// mappings returns the values of a mapping that are mappings too.
func mappings(parent any) (children []map[string]any) {
	fields, _ := parent.(map[string]any)
	for _, field := range fields {
		if child, isMapping := field.(map[string]any); isMapping {
			children = append(children, child)
		}
	}
	return children
}

func merge(into, layer map[string]any) {
	for key, value := range layer {
		over, isMapping := value.(map[string]any)
		under, wasMapping := into[key].(map[string]any)
		switch {
		case value == nil:
			delete(into, key)
		case isMapping && wasMapping:
			merge(under, over)
		default:
			into[key] = value
		}
	}
}

// WriteFile puts a file beside motlan.yaml.
func (s *Site) WriteFile(name, text string) {
	s.tb.Helper()
	require.NoError(s.tb, os.WriteFile(filepath.Join(s.Dir, name), []byte(text), 0o600))
}
