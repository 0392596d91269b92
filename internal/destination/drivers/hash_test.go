package drivers_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/expr"
)

// Ledgers store these hashes with each doubt, so a value here may never change.
func TestHashesNeverChange(t *testing.T) {
	const (
		kho  = "type: http, url: 'https://me:pw@kho.example/api?k=1', headers: {appKey: hush, x-shop: a}, idempotency: {header: requestID}"
		mail = `type: email, host: mail.example, from: "Hoa Mỹ <shop@hoamy.example>", recipients: [a@x.example, b@x.example]`
		text = `text: 'Đơn \(.id): \(.note)'`
		bot  = `token: "12:AB-c", chat: "-100123"`
	)
	record, err := expr.Decode([]byte(`{"id": 7, "note": "<b>gấp</b> & @lan +84", "link": "tel:+84 90"}`))
	require.NoError(t, err)
	for _, c := range []struct{ destination, step, want string }{
		{kho, `method: PUT, path: '/slips/\(.id)', query: {q: .note}, body: {note: .note}, headers: {X-NOTE: '\(.note)'}`, "8daa99f26b45dbddba1b52d8c4345284"},
		{kho, `form: {note: .note}, lookup: {path: /slips, query: {order: .id}, found: .slips}`, "dff001a728b84fba231cb653b8112ee3 ac9698aa0c27de7fc747a13cff1761b5 4ec342249d880ddf d93db52caf79ba9b 3ec213cd2030f76d 1b8b8fc480c87280"},
		{kho, `raw: '<a>\(.note)</a>', headers: {content-type: text/xml}`, "bef7f96b74ee36a41c40ede71ea735bf"},
		{mail, `subject: '\(.note)', ` + text, "a6a63d9c4a4d66c92f6f011f47347400"},
		{mail, `subject: s, recipients: '"c@x.example"', html: '<!-- c --><a title="\(.note)" href="\(.link)">\(.note)</a>', ` + text, "b320e8465160e0f3d19ccefe38752cd5"},
		{"type: webhook, url: https://chat.example/a", text, "ab21d6cd7fad103e732dfb00b40e43cb"},
		{"type: slack, url: https://chat.example/a", text, "33c271b9fba793523642a28690d1a047"},
		{"type: teams, url: https://chat.example/a", text, "984f9854eb8ecb9be2db5d257721b62e"},
		{"type: lark, url: https://chat.example/a, secret: hush", text, "276e625ef42e74690b121a0483601ac9"},
		{"type: telegram, " + bot, text, "5751b0062ad9a8c299ac749c213af2d3"},
		{"type: zalo, " + bot, text, "6d3ff1633f2ee2147e8c1a6e800a296f"},
		{"type: ai, url: https://ai.example/v1, model: small, token: hush", "prompt: Read, input: .note, schema: {type: array}", "7e757b2a5e777d7e0d8f37dce8980bb7"},
	} {
		loaded := configtest.Load(t, fmt.Sprintf(`
version: 1
shops: {shop: {sources: {web: {platform: token, secrets: [a-secret-for-the-source]}}, destinations: {there: {%s}}, flows: [flow]}}
flows: {flow: {on: {source: web}, key: .id, steps: [{name: step, to: there, %s}]}}
`, c.destination, c.step))
		to, step := loaded.Shops["shop"].Destinations["there"], loaded.Flows["flow"].Steps[0]
		call, lookup, err := destination.PrepareStep(to, step, expr.Scope{Record: record, StepKey: "a-step-key"})
		require.NoError(t, err)
		hashes := []string{call.Hash()}
		if target := destination.Target(lookup); target != nil {
			hashes = append(hashes, lookup.Hash(), target.Address, target.Lookup, target.Credentials, target.Values)
		}
		assert.Equal(t, c.want, strings.Join(hashes, " "), "%s: %s", to.Type, c.step)
	}
}
