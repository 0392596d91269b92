package examples

import (
	"net/http"
	"strconv"
	"testing"

	"github.com/dop251/goja"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

// A script is a shipped Apps Script, loaded beside the fakes of testdata/services.js.
type script struct {
	*goja.Runtime
	t *testing.T
}

func loadScript(t *testing.T, path string, properties map[string]string) script {
	s := script{goja.New(), t}
	require.NoError(t, s.Set("properties", properties))
	require.NoError(t, s.Set("post", func(url string, headers map[string]string, body string) ([]any, error) {
		header := http.Header{}
		for name, value := range headers {
			header.Set(name, value)
		}
		status, reply, err := rig.Fetch(t.Context(), http.MethodPost, url, header, body)
		return []any{status, reply}, err
	}))
	s.eval(read(t, "testdata/services.js"))
	s.eval(read(t, root+path))
	return s
}

func (s script) eval(code string) string {
	s.t.Helper()
	value, err := s.RunString(code)
	require.NoError(s.t, err)
	return value.String()
}

// A webApp serves a script as Google does: it runs, and its output is then behind a 302, once.
type webApp struct {
	standIn
	script  script
	outputs []func(http.ResponseWriter)
}

func deploy(t *testing.T, s script) *webApp {
	app := &webApp{script: s}
	app.listen(t, map[string]handler{"POST /exec": app.exec, "GET /echo/{n}": app.echo})
	return app
}

func (app *webApp) exec(w http.ResponseWriter, r *http.Request, body string) {
	output, err := app.script.RunString("doPost(" + toJSON(map[string]map[string]string{
		"parameter": {"action": r.URL.Query().Get("action")}, "postData": {"contents": body},
	}) + ")")
	app.outputs = append(app.outputs, func(w http.ResponseWriter) {
		if err != nil {
			w.Header().Set("Content-Type", "text/html")
			_, _ = w.Write([]byte("<html><title>Error</title></html>"))
			return
		}
		answer(w, http.StatusOK, "%s", output)
	})
	http.Redirect(w, r, "/echo/"+strconv.Itoa(len(app.outputs)-1), http.StatusFound)
}

func (app *webApp) echo(w http.ResponseWriter, r *http.Request, _ string) {
	n, err := strconv.Atoi(r.PathValue("n"))
	if err != nil || app.outputs[n] == nil {
		http.NotFound(w, r)
		return
	}
	app.outputs[n](w)
	app.outputs[n] = nil
}

func (app *webApp) eval(code string) (value string) {
	app.script.t.Helper()
	app.do(func() { value = app.script.eval(code) })
	return value
}
