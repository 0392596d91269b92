package privacy

import (
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

// A visitor is a user with a signed-in browser and a token.
type visitor struct {
	origin, token string
	browser       *http.Client
}

// hire adds a user of one shop, or with no shop, of all.
func hire(t *testing.T, site *rig.Site, server *rig.Process, name, role, shop string) visitor {
	shops := `[]`
	if shop != "" {
		shops = `["` + shop + `"]`
	}
	site.Post("/users", fmt.Sprintf(`{"name": %q, "role": %q, "shops": %s}`, name, role, shops))
	var user struct{ Link, Token string }
	require.NoError(t, json.Unmarshal([]byte(site.Post("/users/"+name+"/link", `{"sign_in": true}`)), &user))
	require.NoError(t, json.Unmarshal([]byte(site.Post("/users/"+name+"/token", "")), &user))
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	v := visitor{"http://" + server.Admin, user.Token, &http.Client{Jar: jar}}
	link, err := url.Parse(user.Link)
	require.NoError(t, err)
	v.page(t, link.RequestURI())
	return v
}

func (v visitor) page(t *testing.T, path string) (status int, text string) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, v.origin+path, nil)
	require.NoError(t, err)
	response, err := v.browser.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.NotEqual(t, "/sign-in", response.Request.URL.Path, "signed out at %s", path)
	return response.StatusCode, unpacked(t, string(body))
}

func (v visitor) call(t *testing.T, method, path, body string) (status int, text string) {
	status, text, err := rig.Fetch(t.Context(), method, v.origin+"/api/v1"+path, http.Header{"Authorization": {"Bearer " + v.token}}, body)
	require.NoError(t, err)
	return status, unpacked(t, text)
}

// maxPages fails a crawl whose links never end.
const maxPages = 1500

var links = regexp.MustCompile(`href="([/?][^"#]*)|<form[^>]*method="get"[^>]*action="(/[^"#]*)|<form[^>]*action="(/[^"#]*)"[^>]*method="get"`)

// crawl follows every link from the first page, and returns each page by its address.
func (v visitor) crawl(t *testing.T) map[string]string {
	pages := map[string]string{}
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if _, seen := pages[at]; seen || strings.HasPrefix(at, "/language/") || strings.HasPrefix(at, "/assets/") {
			continue
		}
		status, text := v.page(t, at)
		require.Less(t, status, http.StatusInternalServerError, at)
		require.Less(t, len(pages), maxPages, at)
		pages[at] = text
		base, err := url.Parse(at)
		require.NoError(t, err)
		for _, link := range links.FindAllStringSubmatch(text, -1) {
			next, err := base.Parse(html.UnescapeString(link[1] + link[2] + link[3]))
			require.NoError(t, err)
			queue = append(queue, next.RequestURI())
		}
	}
	return pages
}

// An operation is one of the OpenAPI document's.
type operation struct{ method, path string }

func operationsOf(t *testing.T, site *rig.Site) (operations []operation) {
	var document struct {
		Paths map[string]map[string]json.RawMessage
	}
	require.NoError(t, json.Unmarshal([]byte(site.Get("/openapi.json")), &document))
	for path, methods := range document.Paths {
		for method := range methods {
			operations = append(operations, operation{strings.ToUpper(method), path})
		}
	}
	require.Greater(t, len(operations), 30)
	return operations
}

// names lists what a shop has, by the part of a path that comes before one of them: "runs" in /runs/{id}.
type names map[string][]string

func namesIn(t *testing.T, site *rig.Site, shop string, flows ...string) names {
	found := names{"shops": {shop}, "flows": flows, "sources": {"forms"}, "destinations": {"kho"}, "users": {"admin"}}
	for _, r := range site.Runs("shop=" + shop) {
		found["runs"] = append(found["runs"], r.ID)
	}
	var list struct{ Events []struct{ ID string } }
	require.NoError(t, json.Unmarshal([]byte(site.Get("/events?limit=200&shop="+shop)), &list))
	for _, event := range list.Events {
		found["events"] = append(found["events"], event.ID)
	}
	return found
}

var parameter = regexp.MustCompile(`([^/]*)/\{[^}]+\}`)

// fill returns a path with each name that its parameters can take.
func (n names) fill(t *testing.T, path string) (paths []string) {
	at := parameter.FindStringSubmatchIndex(path)
	if at == nil {
		return []string{path}
	}
	values := n[path[at[2]:at[3]]]
	require.NotEmpty(t, values, "namesIn must list what %s takes", path)
	for _, value := range values {
		paths = append(paths, n.fill(t, path[:at[3]]+"/"+url.PathEscape(value)+path[at[1]:])...)
	}
	return paths
}
