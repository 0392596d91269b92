package privacy

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/test/internal/rig"
)

// In twoShops, all that is the other shop's has "qwv" in it.
const twoShops = `
version: 1
templates:
  base:
    sources: {forms: {platform: token, secrets: ["${SECRET}"], event: .type}}
    destinations: {kho: {type: http, url: "${ECHO}", cost: 100}}
    flows: [slip]
shops:
  hoa: {extends: base}
  qwv-shop: {extends: base, name: Qwv Store, owner: Qwv Owner}
flows:
  slip:
    on: {source: forms, events: [order]}
    key: .so
    steps:
      - {name: slip, to: kho, path: /slips, body: {order: .so}}
      - {name: book, when: .refused == true, to: kho, path: /refuse}
`

var otherShop = regexp.MustCompile(`(?i)qwv[\w-]*`)

// learnt lists what an answer says of the other shop, besides what its request said.
func learnt(request, answer string) (found []string) {
	for _, name := range otherShop.FindAllString(answer, -1) {
		if !strings.Contains(request, name) {
			found = append(found, name)
		}
	}
	return found
}

// numbersIn adds each number in an answer, and the length of each list, under its path.
func numbersIn(value any, path string, numbers map[string]string) {
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			if !strings.HasSuffix(name, "seconds") { // ages grow by themselves
				numbersIn(field, path+"."+name, numbers)
			}
		}
	case []any:
		numbers[path] = fmt.Sprint(len(value), " items")
		for i, item := range value {
			numbersIn(item, fmt.Sprintf("%s[%d]", path, i), numbers)
		}
	case nil, string:
	default:
		numbers[path] = expr.Text(value)
	}
}

func TestAUserOfOneShopReachesNothingOfAnother(t *testing.T) {
	t.Parallel()
	site := rig.New(t, twoShops)
	site.Env = append(site.Env, "ECHO="+echo(t))
	server := site.Serve()
	trade := func(shop, prefix string) {
		post(t, server, shop+"/forms", rig.Secret, map[string]any{"type": "order", "so": prefix + "-1"})
		post(t, server, shop+"/forms", rig.Secret, map[string]any{"type": "order", "so": prefix + "-2", "refused": true})
		post(t, server, shop+"/forms", "wrong", map[string]any{})
		site.AwaitState(prefix+"-1", "done")
		site.AwaitState(prefix+"-2", "dead")
		site.AwaitIdle()
		site.Await("the gate's count of calls, which is stored about once a second", func() bool {
			return strings.Contains(site.Get("/status?shop="+shop), `"calls_today":3`)
		})
	}
	trade("hoa", "DH")
	operator, admin := hire(t, site, server, "lan", "operator", "hoa"), hire(t, site, server, "boss", "admin", "")
	operations := operationsOf(t, site)
	counts := func(v visitor) map[string]string {
		numbers := map[string]string{}
		for _, o := range operations {
			if o.method == http.MethodGet && !strings.Contains(o.path, "{") {
				_, answer := v.call(t, o.method, o.path, "")
				value, _ := expr.Decode([]byte(answer))
				numbersIn(value, o.path, numbers)
			}
		}
		return numbers
	}
	before, allBefore := counts(operator), counts(admin)
	trade("qwv-shop", "QWV")
	site.Post("/shops/qwv-shop/destinations/kho/pause", `{"note": "qwv-note"}`)
	assert.Equal(t, before, counts(operator), "the other shop's orders move no count")
	require.NotEqual(t, allBefore, counts(admin), "though they move an admin's")

	for at, page := range operator.crawl(t) {
		assert.Empty(t, learnt("", page), at)
	}
	everything := admin.crawl(t)
	require.Contains(t, fmt.Sprint(everything), "QWV-2", "an admin's crawl finds the other shop")
	for at := range everything {
		_, page := operator.page(t, at)
		assert.Empty(t, learnt(at, page), at)
	}

	theirs, untouched := namesIn(t, site, "qwv-shop", "slip"), site.Get("/runs?shop=qwv-shop")
	body := fmt.Sprintf(`{"shop": "qwv-shop", "ids": [%q, %q]}`, theirs["runs"][0], theirs["runs"][1])
	for _, o := range operations {
		for _, path := range theirs.fill(t, o.path) {
			for _, asked := range [][2]string{{path, "{}"}, {path + "?shop=qwv-shop", `{"shop": "qwv-shop"}`}, {path + "?q=-2", body}} {
				status, answer := operator.call(t, o.method, asked[0], asked[1])
				assert.Empty(t, learnt(asked[0]+asked[1], answer), "%s %s", o.method, asked[0])
				if path != o.path && asked[1] == "{}" {
					assert.Contains(t, []int{http.StatusForbidden, http.StatusNotFound}, status, "%s %s", o.method, path)
				}
			}
		}
	}
	assert.Equal(t, untouched, site.Get("/runs?shop=qwv-shop"))
}
