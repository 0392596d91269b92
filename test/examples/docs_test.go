package examples

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/outside"
	"github.com/motlan/motlan/test/internal/rig"
)

var (
	yamlBlock = regexp.MustCompile("(?s)```yaml\n(.*?)```")
	variable  = regexp.MustCompile(`\$\{(\w+)\}`)
)

// shown returns a page's configs, and a value for each variable in them. Every URL is the one given.
func shown(t *testing.T, page string) (configs []string, variables func(url string) env) {
	text := read(t, "../../docs/"+page)
	for _, block := range yamlBlock.FindAllStringSubmatch(text, -1) {
		configs = append(configs, block[1])
	}
	require.NotEmpty(t, configs)
	return configs, func(url string) env {
		values := env{}
		for _, match := range variable.FindAllStringSubmatch(text, -1) {
			if values[match[1]] = "secret-of-" + match[1]; strings.HasSuffix(match[1], "_URL") {
				values[match[1]] = url
			} else if strings.HasSuffix(match[1], "_DATABASE") {
				values[match[1]] = "postgres://motlan:secret@127.0.0.1/erp"
			}
		}
		return values
	}
}

func TestEachRecipeLoadsOverThePagesFirstConfig(t *testing.T) {
	t.Parallel()
	configs, variables := shown(t, "recipes.md")
	credentials := outside.NewSheets(t).Credentials()
	for _, recipe := range configs {
		site := rig.New(t, configs[0], recipe)
		site.WriteFile("service-account.json", credentials)
		load(t, site, variables(site.Warehouse.URL))
	}
}

func TestMovingFromN8nWritesNoOldOrderAgain(t *testing.T) {
	t.Parallel()
	configs, variables := shown(t, "from-n8n.md")
	require.Len(t, configs, 1)
	site := rig.New(t, configs[0])
	e := serve(t, "in-front-of-n8n", site, variables(site.Warehouse.URL))
	_, _, err := rig.Fetch(t.Context(), http.MethodPost, site.Warehouse.URL+"/slips", nil, `{"order": 3}`)
	require.NoError(t, err)

	e.send("la-sen/web", "orders/paid", e.sample(`.id = 1 | .created_at = "2027-03-01T16:59:59.999Z"`))
	e.send("la-sen/web", "orders/create", e.sample(`.id = 2 | .created_at = "2027-03-01T17:00:00.001Z"`))
	e.send("la-sen/web", "orders/create", e.sample(".id = 3"))
	e.send("la-sen/web", "orders/create", e.sample(".id = 4 | del(.created_at)"))
	e.AwaitRuns("state=done", 2)
	e.AwaitState("4", "dead")
	e.RequireOnce(2, 3)
	require.Equal(t, 2, rig.TotalSlips(site.Warehouse))
}
