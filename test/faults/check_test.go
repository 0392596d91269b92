package faults_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

// slipFlow is a layer that sets fields of the flow stock-slip.
func slipFlow(fields string) string { return "flows: {stock-slip: {" + fields + "}}" }

// laSen is a layer with a second shop that shares the flow and the warehouse.
const laSen = `
shops:
  la-sen:
    sources: {web: {platform: sapo, secrets: [la-sen-secret]}}
    destinations: {kho: {type: http, url: "${WAREHOUSE}"}}
    flows: [stock-slip]
`

func TestCheckRefusesWhatWouldWriteTheWrongThing(t *testing.T) {
	t.Parallel()
	step := func(fields string) string {
		return slipFlow("steps: [{name: slip, to: kho, path: /slips, " + fields + "}]")
	}
	lookup := func(by string) string {
		return step(`body: {order: ` + by + `}, lookup: {path: '/slips?order=\(` + by + `)', found: .slips}`)
	}
	for name, c := range map[string]struct{ beside, refused, names, mended string }{
		"no events": {
			refused: slipFlow("on: {events: null}"), names: `events: ["*"]`, mended: slipFlow(`on: {events: ["*"]}`),
		},
		"a near miss": {
			refused: slipFlow("on: {events: [order/create]}"), names: "`orders/create`", mended: slipFlow("on: {events: [orders/update]}"),
		},
		"a misspelled var": {
			beside:  "shops: {hoa-my: {vars: {warehouse: HN01}}}",
			refused: step("body: {at: $vars.warehose}"), names: "`warehouse`", mended: step("body: {at: $vars.warehose // 1}"),
		},
		"a key on the delivery": {
			beside:  slipFlow(`key: '[.id, $event["id"]]'`),
			refused: "{}", names: "per_delivery", mended: slipFlow("per_delivery: true"),
		},
		"min on a phone": {
			refused: slipFlow(`rules: [{value: .phone, is: "min=10,max=11"}]`), names: "min_len=10,max_len=11",
			mended: slipFlow(`rules: [{value: .phone, is: "min_len=10,max_len=11"}]`),
		},
		"a lookup that two shops share": {beside: laSen, refused: lookup(".number"), names: "$step_key", mended: lookup("$step_key")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := rig.New(t, rig.Shop, c.beside)
			site.Configure(c.refused)
			out, err := site.Motlan("check")
			require.Error(t, err, out)
			require.Contains(t, out, c.names)

			site.Configure(c.mended)
			site.MustRun("check")
		})
	}
}

func TestCheckRefusesThousandsInVarsInEitherLanguage(t *testing.T) {
	t.Parallel()
	site := rig.New(t)
	site.WriteFile("motlan.yaml", "version: 1\nshops: {hoa-my: {vars: {least: 500.000}}}\n")
	for language, hint := range map[string]string{"en_US": "write 500000 or 500", "vi_VN": "hãy viết 500000 hoặc 500"} {
		site.Env = append(site.Env, "LC_ALL="+language)
		out, err := site.Motlan("check")
		require.Error(t, err, out)
		require.Contains(t, out, hint)
	}
}
