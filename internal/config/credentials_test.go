package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMistakesInSignAndOAuth2(t *testing.T) {
	const (
		sign    = `sign: {secret: hush, `
		refresh = `oauth2: {token_url: "https://id.example/token", client_id: a, refresh_token: hush, `
		account = `oauth2: {params: {scope: sheets}, service_account: `
	)
	for text, want := range map[string]string{
		sign + `over: '\(.body)'}`:                            "`sign` needs `header`, `query` or `field`",
		sign + `over: '\(.body)', header: A, query: b}`:       "`query` cannot go with `header`",
		sign + `over: '\(.bdy)', header: A}`:                  "`over` cannot read `.bdy`",
		sign + `over: '\($record.id)', header: A}`:            "`over` cannot read `$record.id`",
		sign + `over: '\(now)', header: A}`:                   "`over` cannot read `now`",
		sign + `over: '\(.time)', header: A}`:                 "the request would not carry it",
		sign + `over: '\(.time)', header: A, time: a}`:        "under one name",
		sign + `over: '\(.time)', header: A, time: X Time}`:   "`time` is not a header's name",
		sign + `over: '\(.body)', header: A, algorithm: md5}`: "`algorithm` cannot be",
		sign + `header: A}`:                                   "`sign` needs `over`",

		`oauth2: {token_url: "https://id.example/token", client_id: a}`:   "`oauth2` needs `client_secret`",
		`oauth2: {client_id: a, refresh_token: hush}`:                     "`oauth2` needs `token_url`",
		refresh + `header: A, query: b}`:                                  "`query` cannot go with `header`",
		refresh + `request: {form: {app: .client_id}}}`:                   "does not send `.refresh_token`",
		refresh + `request: {form: {t: .refresh}}}`:                       "cannot read `.refresh`",
		refresh + `request: {method: GET, form: {t: .refresh_token}}}`:    "a GET has no",
		refresh + `request: {signed: true, form: {t: .refresh_token}}}`:   "`signed` needs `sign`",
		refresh + `params: {a: b}, request: {form: {t: .refresh_token}}}`: "`params` cannot go with `request`",

		account + `absent.json}`:               "cannot be read",
		account + `'{"private_key": "hush"}'}`: "cannot be read",
		account + `key.json}`:                  "an RSA `private_key`",
	} {
		problem := onlyProblem(t, edit("#destination", text), "key.json", `{"client_email": "a@b.example", "private_key": "hush"}`)
		assert.Contains(t, problem.Message, want, text)
		assert.NotContains(t, problem.String(), "hush", text)
	}
	assert.Contains(t, problems(t, edit("#destination", `oauth2: {service_account: key.json}`)).Error(), "needs `params` with `scope`")
	mail := `mail: {type: email, host: smtp.example.vn, from: a@example.vn, ` + refresh + `}}`
	assert.Contains(t, onlyProblem(t, edit("destinations:", "destinations:\n      "+mail)).Message, "takes no `refresh_token`")
}

func TestTheSecretsOfSignAndOAuth2AreKnown(t *testing.T) {
	t.Setenv("SALT", "hush-salt")
	t.Setenv("DEVICE", "hush-device")
	c := load(t, edit("#destination", `sign: {secret: hush-key, over: '${SALT}\(.body)', header: A}
        oauth2: {token_url: "https://id.example/token", client_id: a, refresh_token: hush-refresh,
          request: {headers: {X-Device: "${DEVICE}"}, form: {t: .refresh_token}}}`))
	require.Subset(t, c.Secrets, []string{"hush-key", "hush-salt", "hush-refresh", "hush-device"})
}

func TestWhatTheNewerPlatformsNeed(t *testing.T) {
	on := func(source string, more ...string) string {
		return edit(append([]string{"platform: haravan", "platform: " + source, "orders/create", `"*"`}, more...)...)
	}
	for source, want := range map[string]string{
		"momo": "needs `access_key`", "tiktok-shop": "needs `app_key`", "shopee": "needs `server.public_url`",
	} {
		assert.Contains(t, onlyProblem(t, on(source)).Message, want)
	}
	c := load(t, on("shopee", "#top", `server: {public_url: "https://hooks.example.vn/"}`, "#shop", "renamed_from: first\n    notify: [it]"))
	assert.Subset(t, c.Shops["hoa-my"].Sources["web"].URLs,
		[]string{"https://hooks.example.vn/hooks/hoa-my/web", "https://hooks.example.vn/hooks/first/web"})
	assert.Contains(t, onlyProblem(t, on("token", "#source", "query: wait")).Message, "cannot be `wait`")
	assert.Contains(t, onlyProblem(t, on("token", "#source", "query: hash\n        header: X-Token")).Message, "cannot go with `header`")
	assert.Contains(t, onlyProblem(t, on("vnpay", "#source", "query: hash", "key: .id", "key: .vnp_TransactionNo")).Message, "takes no `query`")
}
