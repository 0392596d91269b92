package connector_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/destination/connector"
)

var update = flag.Bool("update", false, "write the reference in docs/connectors.md again")

const manual = "../../../docs/connectors.md"

func TestTheManualsReferenceIsCurrent(t *testing.T) {
	t.Parallel()
	const mark = "<!-- The rest is written by `go test ./internal/destination/connector -update`. -->\n"
	page, err := os.ReadFile(manual)
	require.NoError(t, err)
	own, reference, found := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), mark)
	require.True(t, found)
	current := connector.Listing{Connectors: connector.List(nil)}.Markdown()
	if *update {
		require.NoError(t, os.WriteFile(manual, []byte(own+mark+current), 0o600))
		return
	}
	require.Equal(t, current, reference, "run this test with -update")
}

func TestOnlyTwoConnectorsLeaveALostReplyToAPerson(t *testing.T) {
	t.Parallel()
	var names, unguarded, undone []string
	for _, c := range connector.List(nil) {
		names = append(names, c.Name)
		for _, o := range c.Operations {
			if o.LostReply == connector.Person {
				unguarded = append(unguarded, c.Name)
			}
			if o.Undo == connector.Call {
				undone = append(undone, c.Name)
			}
		}
	}
	require.ElementsMatch(t, configtest.Catalog.BuiltInConnectors(), names, "each file is named for its connector")
	require.Equal(t, []string{"viettel-post", "zalo-zns"}, unguarded)
	require.Equal(t, []string{"ghn", "kiotviet"}, undone)
}

const sound = `version: 1
shops:
  a:
    sources: {web: {platform: token, secrets: [a-secret-for-the-source]}}
    destinations:
      kho: {type: kiotviet, retailer: hoamy, client_id: id, client_secret: hush-hush}
      ship: {type: ghn, token: ghn-token, shop_id: 885}
      mine: {type: my-kho, key: own-secret}
    flows: [f]
flows:
  f:
    on: {source: web}
    key: .id
    steps:
      - name: slip
        to: kho
        do: create_order
        with:
          branch: 1
          lines: [{sku: .sku, quantity: 1, price: .price}]
      - {name: parcel, to: ship, do: create_shipment, with: {to_name: .a, to_phone: .b, to_address: .c, weight: 200, note: .d}}
      - {name: own, to: mine, do: save, with: {order: .id}}
connectors:
  my-kho:
    settings: {key: secret, depot: {type: text, default: HN}}
    url: https://kho.example/api
    headers: {X-Depot: "${key}"}
    operations:
      save:
        inputs: {order: text}
        path: '/\($settings.depot)/slips'
        body: {order: $with.order}
        repeatable: true
`

const parcel = "to: ship, do: create_shipment, with: {to_name: .a, to_phone: .b, to_address: .c, weight: 200"

func load(t *testing.T, text string) (*config.Config, error) {
	path := filepath.Join(t.TempDir(), "motlan.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return config.Load(path, configtest.Catalog)
}

func TestEachMistakeIsOneProblemAtItsOwnLine(t *testing.T) {
	t.Parallel()
	const secondShop = "  b:\n    sources: {web: {platform: token, secrets: [another-secret-for-it]}}\n    flows: [f]\n    destinations:\n" +
		"      kho: {type: kiotviet, retailer: other, client_id: id, client_secret: hush-hush}\n      mine: {type: my-kho, key: own-secret}\n"
	for _, c := range []struct {
		right, wrong string
		line         int
		want         string
	}{
		{"type: kiotviet", "type: kiotvet", 6, "did you mean `kiotviet`?"},
		{"retailer: hoamy", "retaler: hoamy", 6, "did you mean `retailer`?"},
		{"retailer: hoamy, ", "", 6, "needs `retailer`"},
		{"retailer: hoamy", "retailer: hoamy.kiotviet.vn", 6, "NAME.kiotviet.vn"},
		{"hush-hush}", `"${NOT_SET}"}`, 6, "NOT_SET is not set"},
		{"hush-hush}", "hush-hush, url: kho.vn}", 6, "`url`"},
		{"shop_id: 885", "shop_id: x", 7, "whole number"},
		{"shop_id: 885", "shop_id: 885, token_url: 'https://a.example'", 7, "fetches no token"},
		{"do: create_order", "do: create_ordr", 17, "did you mean `create_order`?"},
		{"branch: 1", "brnch: 1", 19, "did you mean `branch`?"},
		{"          branch: 1\n", "", 18, "needs the input `branch`"},
		{"branch: 1", `branch: '"HN"'`, 19, "`branch` must be integer, but is text"},
		{"branch: 1", "branch: [.a]", 19, "`branch` must be integer, but is list"},
		{"branch: 1", "branch: $with.x", 19, "$with has no value here"},
		{"quantity: 1", "quantty: 1", 20, "no input `lines[].quantty`"},
		{"quantity: 1", "quantity: true", 20, "`lines[].quantity` must be number, but is boolean"},
		{"do: create_order", "do: create_order\n        body: .x", 18, "takes no `body`"},
		{"to_phone: .b", "to_phon: .b", 21, "did you mean `to_phone`?"},
		{"name: parcel,", "name: parcel, each: '.boxes[]', item_key: $item.id,", 21, "make `client_order_code` from $item"},
		{"      - {name: own,", "      - {name: back, " + parcel + "}}\n      - {name: own,", 22, "same reference as the step `parcel`"},
		{"      - {name: own,", "      - {name: back, " + parcel + ", client_order_code: .id}}\n      - {name: own,", 22, "same reference"},
		{"name: parcel,", "name: parcel, amend: {" + parcel + "}},", 21, "each `amend` needs a reference of its own"},
		{"repeatable: true", `lookup: {path: '/slips?ref=\($step_key)', found: .slips}`, 33, "which the request does not send"},
		{"do: save, ", "", 22, "`with` needs `do`"},
		{"{type: my-kho, key: own-secret}", "{type: http, url: 'https://a.example'}", 22, "`do` needs a connector"},
		{"{order: text}", "{order: txt}", 30, "did you mean `text`?"},
		{"$settings.depot", "$settings.key", 31, "is a secret"},
		{"$with.order", "$with.ordr", 32, "did you mean `order`?"},
		{"$with.order", ".id", 32, "cannot read `.id`"},
		{"repeatable: true", "repeatble: true", 33, "did you mean `repeatable`?"},
		{"\nflows:\n", "\n" + secondShop + "      ship: {type: ghtk, token: ghtk-token}\nflows:\n", 28, "several types"},
		{"\nflows:\n", "\n" + secondShop + "      ship: {type: ghn, token: ghn-token, shop_id: 885}\nflows:\n", 28, "the same reference"},
	} {
		require.Contains(t, sound, c.right)
		_, err := load(t, strings.Replace(sound, c.right, c.wrong, 1))
		require.ErrorContains(t, err, c.want, c.wrong)
		var problems config.Problems
		require.ErrorAs(t, err, &problems)
		require.Len(t, problems, 1, c.wrong)
		require.Equal(t, "motlan.yaml", filepath.Base(problems[0].File), c.wrong)
		require.Equal(t, c.line, problems[0].Line, problems.Error())
	}
}

func TestTwoSourcesOfAShopNeedReferencesOfTheirOwn(t *testing.T) {
	t.Parallel()
	withFlow := func(source, reference string) error {
		_, err := load(t, strings.NewReplacer(
			"sources: {", "sources: {pos: {platform: token, secrets: [another-secret-for-it]}, ", "flows: [f]", "flows: [f, g]",
			"\nconnectors:", "\n  g: {on: {source: "+source+"}, key: .id, steps: [{name: parcel, "+parcel+reference+"}}]}\nconnectors:",
		).Replace(sound))
		return err
	}
	require.ErrorContains(t, withFlow("pos", ""), "same reference as the step `parcel` of the flow `f`")
	require.NoError(t, withFlow("pos", `, client_order_code: '"pos-\($key)"'`))
	require.NoError(t, withFlow("web", ""), "one order may come to its shipment by either flow")
}

func TestAReferenceIsFoundInsideJQ(t *testing.T) {
	t.Parallel()
	const (
		buyer = "to_name: .a, to_phone: .b, to_address: .c, weight: 200"
		each  = "each: '.boxes[]', item_key: $item.id, "
	)
	ship := func(with string) string { return "to: ship, do: create_shipment, with: '" + with + "'" }
	issue := func(data string) string { return "to: misa, do: issue_invoice, with: {InvoiceData: " + data + "}" }
	for _, c := range []struct{ first, second, want string }{
		{ship("{" + buyer + "}"), ship("{" + buyer + ", note: .back}"), "same reference"},
		{ship("{" + buyer + ", client_order_code: .id}"), parcel + "}", "same reference"},
		{ship("{" + buyer + ", note: $step_key}"), ship(`{` + buyer + `, note: "back"}`), "same reference"},
		{ship("{" + buyer + "}"), ship(".parcel"), "does not show"},
		{each + ship("{"+buyer+", note: $item.id}"), "", "from $item"},
		{each + ship("$item"), "", "does not show"},
		{issue("[{RefID: .id, InvSeries: .a}]"), issue("'[{RefID: .id, InvSeries: .b}]'"), "same reference"},
		{each + issue("[{RefID: .id, InvSeries: $item.series}]"), "", "from $item"},
		{ship(".parcel"), "", ""},
		{ship("{" + buyer + "}"), ship(`.parcel + {client_order_code: "\($key)-2"}`), ""},
		{each + ship("$item + {client_order_code: $step_key}"), "", ""},
		{each + issue("'[{InvSeries: $item.series}]'"), issue("[{InvSeries: .a}]"), ""},
	} {
		steps := c.first + "}"
		if c.second != "" {
			steps += "\n      - {name: second, " + c.second + "}"
		}
		_, err := load(t, strings.NewReplacer(parcel+", note: .d}}", steps,
			"      mine:", "      misa: {type: meinvoice, appid: a, taxcode: b, username: c, password: hush-hush}\n      mine:").Replace(sound))
		if c.want == "" {
			require.NoError(t, err, steps)
		} else {
			require.ErrorContains(t, err, c.want, steps)
		}
	}
}

func TestATokensAddressHidesNoOrigin(t *testing.T) {
	t.Parallel()
	for keys, hidden := range map[string]bool{
		"url: 'http://kho.test', oauth2: {token_url: 'http://kho.test', client_id: a, client_secret: hush-hush}":         false,
		"url: 'http://kho.test/api/v1', login: {url: 'http://kho.test/api/v1', token: .token}":                           false,
		"url: 'http://kho.test/api/v1', oauth2: {token_url: 'http://kho.test/', client_id: a, client_secret: hush-hush}": false,
		"url: 'http://kho.test', oauth2: {token_url: 'http://kho.test/api/v1', client_id: a, client_secret: hush-hush}":  true,
	} {
		c, err := load(t, "version: 1\nchannels: {there: {type: http, "+keys+"}}")
		require.NoError(t, err, keys)
		address := "http://kho.test/api/v1/slips"
		inURL := func(secret string) bool { return strings.Contains(address, secret) }
		require.Equal(t, hidden, slices.ContainsFunc(c.Secrets, inURL), keys)
	}
}

func TestSecretSettingsAreSecretsAndOthersAreNot(t *testing.T) {
	t.Parallel()
	c, err := load(t, sound)
	require.NoError(t, err)
	require.Subset(t, c.Secrets, []string{"hush-hush", "ghn-token", "own-secret"})
	require.NotContains(t, c.Secrets, "hoamy")
	require.Equal(t, map[string]any{"depot": "HN"}, c.Shops["a"].Destinations["mine"].Settings)
}

func TestURLReplacesTheOrigin(t *testing.T) {
	t.Parallel()
	const misa = "type: meinvoice, appid: a, taxcode: b, username: c, password: hush-hush"
	const kiot = "type: kiotviet, retailer: a, client_id: b, client_secret: hush-hush"
	for keys, want := range map[string][2]string{
		misa + ", url: 'http://t/'":                     {"http://t/api/integration", "http://t/api/integration/auth/token"},
		misa + ", url: 'http://t/api/integration'":      {"http://t/api/integration", "http://t/api/integration/auth/token"},
		misa + ", token_url: 'http://l/in'":             {"https://api.meinvoice.vn/api/integration", "http://l/in"},
		kiot + ", url: 'http://t', token_url: http://l": {"http://t", "http://l/connect/token"},
		"type: shopee, partner_id: 1, partner_key: hush-hush, shop_id: 2, refresh_token: first-one, url: 'http://t'": {
			"http://t?partner_id=1&shop_id=2", "http://t/api/v2/auth/access_token/get",
		},
		"type: sapo, access_token: hush-hush, url: 'http://t'": {"http://t"},
		"type: sapo, access_token: hush-hush, store: hoamy":    {"https://hoamy.mysapo.net"},
	} {
		c, err := load(t, "version: 1\nchannels: {there: {"+keys+"}}")
		require.NoError(t, err, keys)
		to := c.Channels["there"]
		got := [2]string{string(to.URL)}
		if to.Login != nil {
			got[1] = string(to.Login.URL)
		} else if to.OAuth2 != nil {
			got[1] = string(to.OAuth2.TokenURL)
		}
		require.Equal(t, want, got, keys)
	}
}

func TestAStepOverridesItsOperationsCorrections(t *testing.T) {
	t.Parallel()
	undoOf := func(keys string) *config.Correction {
		c, err := load(t, strings.Replace(sound, "do: create_order", "do: create_order\n        "+keys, 1))
		require.NoError(t, err, keys)
		return c.Flows["f"].Steps[0].Undo
	}
	require.Nil(t, undoOf("undo: ignore").Call)
	require.Nil(t, undoOf("undo: null"))
	require.Nil(t, undoOf("once: .id"))
	conditional := undoOf("undo: {when: .unshipped}").Call
	require.Equal(t, "DELETE", conditional.Method)
	require.Regexp(t, `(?s)makeInvoice.*\) and \(\.unshipped`, conditional.When.String())
	replaced := undoOf("undo: {path: /void, repeatable: true}").Call
	require.Equal(t, "POST", replaced.Method)
	require.Nil(t, replaced.Lookup)
	require.Equal(t, "save", undoOf("undo: {to: mine, do: save, with: {order: $result.code}}").Call.Operation.Name)
}
