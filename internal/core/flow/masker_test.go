package flow

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/expr"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// flowWith returns a flow of one step, with more lines in YAML's flow style.
func flowWith(t *testing.T, platform, lines string) Flow {
	t.Helper()
	f, found := Find(configtest.Load(t, fmt.Sprintf(`
version: 1
shops:
  shop:
    sources: {web: {platform: %s, secrets: [secret]}}
    destinations: {kho: {type: http, url: "http://kho.test"}}
    flows: [slip]
flows:
  slip: {on: {source: web, events: [orders/create]}, steps: [{name: write, to: kho, body: {id: $key}}], %s}
`, platform, lines)), "shop", "slip")
	require.True(t, found)
	return f
}

func TestKeysAndLabelsAreJudgedByOriginAndShape(t *testing.T) {
	record := Stored(`{"id":84903112299,"name":"#7","so":"DH-1","x":"PX2027/15","y":"0903 11 22 33","z":123456789,"ref":912345678,
		"ai":"Lê An","content":"Le An tra DH15","cmnd":"B1234567","customer":{"phone":"0912345678","name":"Lê An"},"area":"Bắc"}`)
	for _, c := range []struct{ platform, lines, key, label string }{
		{"haravan", `key: .id, label: .name`, "84903112299", "#7"},
		{"token", `key: .id, label: .so`, "***", "DH-1"},
		{"token", `key: .x, label: .ai`, "PX2027/15", ""},
		{"token", `key: .y, label: '"Đơn \(.name) của \(.customer.name)"'`, "***", "Đơn #7 của ***"},
		{"token", `key: .z, label: .area`, "***", ""},
		{"token", `key: .z, label: .area, show: [.z, .area]`, "123456789", "Bắc"},
		{"token", `key: .ref, label: .cmnd`, "***", ""},
		{"token", `key: "[.so, .customer.phone]", label: ".customer.phone[-4:]"`, `["DH-1","***"]`, ""},
		{"token", `key: '.content | split(" ") | last', label: .content`, "DH15", ""},
		{"token", `key: .so // .customer.phone`, "DH-1", ""},
		{"token", `key: .so, mask: [.so]`, "***", ""},
	} {
		a := flowWith(t, c.platform, c.lines).Classify(&pb.Input{EventType: "orders/create"}, record)
		assert.Equal(t, []string{c.key, c.label}, []string{a.ShownKey(), a.Label}, c.lines)
	}
}

func TestShowAndMaskApplyToRecordsAndResults(t *testing.T) {
	f := flowWith(t, "token", `key: .x, show: [.kho, ".lines[].size"], mask: [.status]`)
	record, result := Stored(`{"x":"A-1","status":"ốm","lines":[{"size":"XL","for":"An"}]}`), Stored(`{"kho":"Kho Bắc","by":"Bình"}`)
	m := f.Masker(record, result)
	assert.JSONEq(t, `{"x":"A-1","status":"***","lines":[{"size":"XL","for":"***"}]}`, expr.Encode(m.Value(record)))
	assert.JSONEq(t, `{"kho":"Kho Bắc","by":"***"}`, expr.Encode(m.Value(result)))
}
