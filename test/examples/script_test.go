package examples

import (
	"net/http"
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
