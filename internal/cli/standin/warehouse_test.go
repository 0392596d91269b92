package standin

import (
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func openWarehouse(t *testing.T) *Warehouse {
	w, err := OpenWarehouse(FreePort, nil)
	require.NoError(t, err)
	t.Cleanup(w.Close)
	return w
}

// call uses a connection of its own, on which Go's client never repeats a request.
func call(t *testing.T, method, url, body string) (int, string, error) {
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	require.NoError(t, err)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	return response.StatusCode, string(reply), err
}

func TestWarehouseFaults(t *testing.T) {
	w := openWarehouse(t)
	w.Follow(FirstWrites(Status(http.StatusServiceUnavailable), Commit(Reset)))
	post := func() (int, error) {
		status, _, err := call(t, http.MethodPost, w.URL+"/slips", `{"order": "7"}`)
		return status, err
	}

	w.Refuse()
	_, err := post()
	require.ErrorIs(t, err, syscall.ECONNREFUSED)
	require.NoError(t, w.Accept())

	status, err := post()
	require.NoError(t, err)
	require.Equal(t, http.StatusServiceUnavailable, status)
	require.Empty(t, w.Slips("", ""))

	_, err = post()
	require.ErrorIs(t, err, syscall.ECONNRESET)
	_, found, err := call(t, http.MethodGet, w.URL+"/slips?order=7", "")
	require.NoError(t, err)
	require.JSONEq(t, `{"slips": [{"id": "PK-1", "order": "7"}]}`, found)
}
