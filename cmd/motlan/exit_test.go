package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/motlan/motlan/internal/core/run"
)

func TestEveryCommandTellsAConsoleThatIsGoneFromARefusal(t *testing.T) {
	gone := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer gone.Close()
	t.Setenv(tokenVariable, "any")
	id := run.ID("hoa", "slip", run.Key{Text: "1", Kind: run.PlainKey})
	for _, line := range []string{
		"status", "alerts", "runs", "events", "reload", "user list", "user add Lan --role admin", "events show 1",
		"show " + id, "replay " + id, "confirm " + id, "dismiss " + id, "assign " + id,
		"replay 1", "replay --shop hoa", "dismiss --shop hoa",
		"pause hoa kho", "resume hoa kho", "reverify hoa web", "reconcile hoa slip", "poll hoa web", "events rerun hoa slip --since 3d",
	} {
		root := rootCommand()
		root.SetErr(io.Discard)
		root.SetArgs(append(strings.Fields(line), "--admin", gone.URL, "--config", filepath.Join(t.TempDir(), "none.yaml")))
		assert.Equal(t, exitUnreachable, execute(t.Context(), root), line)
	}
}

func TestAMissingFlagIsWrongUsage(t *testing.T) {
	root := rootCommand()
	root.SetErr(io.Discard)
	root.SetArgs([]string{"erase", "hoa"})
	assert.Equal(t, exitUsage, execute(t.Context(), root))
}
