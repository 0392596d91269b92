package poll

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

func file() string {
	return source(`platform: poll, file: stock.csv, columns: {sku: Mã, quantity: {from: SL, type: number}}, ` + never())
}

func TestAnUnreadableCellIsOneDeadLetter(t *testing.T) {
	s := newShop(t, rig.New, file())
	process := s.Serve()
	s.save("Mã;SL\nA;1.250.000\nB;nhiều\n;x\nC;1\nC;2\n")
	require.Contains(t, s.poll(), "5 records")
	s.expect("POST /A 1250000")
	require.Contains(t, s.AwaitState("B", "dead").Reason, "cell B3 (SL) is not a number")
	require.Contains(t, s.AwaitState("C", "dead").Reason, "rows 5, 6 have the same key")
	out, _ := s.Motlan("doctor")
	require.Contains(t, out, "cell B3 cannot be read")

	s.save("Tồn kho\nMã;SL\nA;1.250.000\nB;nhiều\n;x\nC;1\nC;2\n")
	require.Contains(t, s.poll(), "0 new or changed")
	s.AwaitRuns("state=dead", 3)
	s.Call(http.MethodPost, "/runs/"+s.AwaitState("B", "dead").ID+"/replay", `{"note": "too soon"}`)
	s.expect()

	s.save("Mã;SL\nA;1250000\nB;2,5\n")
	s.poll()
	s.AwaitClassified()
	s.Post("/runs/"+s.AwaitState("B", "dead").ID+"/replay", `{"note": "corrected"}`)
	s.expect("POST /B 2.5")

	s.save("Mã;SL\nA;#REF!\n")
	s.poll()
	written := s.AwaitState("A", "dead")
	s.save("Mã;SL\nA;4\n")
	s.poll()
	s.AwaitClassified()
	s.Post("/runs/"+written.ID+"/replay", `{"note": "corrected"}`)
	s.expect("PUT /A 4")

	status, _, err := rig.Fetch(t.Context(), http.MethodPost, "http://"+process.Hooks+"/hooks/hoa-my/stock", nil, `{"sku": "D"}`)
	require.NoError(t, err)
	require.Equal(t, http.StatusNotFound, status)
	out, err = s.Motlan("send", "hoa-my", "stock", "stock.csv")
	require.Error(t, err)
	require.Contains(t, out, "takes no webhook")
}

func TestAFileThatIsBeingWrittenIsReadOnceItIsWhole(t *testing.T) {
	s := newShop(t, rig.New, file())
	process := s.Serve()
	writing, err := os.Create(filepath.Join(s.Dir, "stock.csv"))
	require.NoError(t, err)
	_, err = writing.WriteString("Mã,SL\nA,1\nB,12")
	require.NoError(t, err)
	polled := make(chan rig.Answer)
	go func() { polled <- s.Call(http.MethodPost, "/shops/hoa-my/sources/stock/poll", "{}") }()
	s.Await("the poll to begin", func() bool { return len(process.Logged("firing a source")) > 0 })
	s.Get("/status") // no command: its start could outlast the time for which a half-written row is awaited
	_, err = writing.WriteString("5\n")
	require.NoError(t, err)
	require.NoError(t, writing.Close())
	require.Equal(t, http.StatusOK, (<-polled).Status)
	s.expect("POST /A 1", "POST /B 125")
}

func TestADownloadIsPolledByItself(t *testing.T) {
	s := newShop(t, rig.New, source(`platform: poll, every: 1h, to: pos, path: /stock.csv, format: csv, columns: {sku: Mã, quantity: {from: SL, type: number}}`))
	s.Serve()
	s.expect("POST /A 7")
}

func TestTheStartersPassCheckTryAndDrill(t *testing.T) {
	for platform, sample := range map[string]string{"schedule": "sample.json", "poll": "stock.csv", "notices": "sample.json"} {
		t.Run(platform, func(t *testing.T) {
			s := newShop(t, rig.New)
			s.MustRun("init", "first", "--platform", platform)
			s.Dir = filepath.Join(s.Dir, "first")
			s.MustRun("check")
			require.Contains(t, s.MustRun("try", "stock-slip", sample), "request  POST")
			require.Contains(t, s.MustRun("drill", "stock-slip", sample), "Failures survived: 4/4")
		})
	}
}
