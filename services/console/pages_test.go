package console_test

import (
	"encoding/csv"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/datadir"
	"github.com/motlan/motlan/services/console"
)

func TestFromTheFirstLinkToBeingDisabled(t *testing.T) {
	f := setUp(t)
	phone, laptop := f.stranger(), f.stranger()
	require.Equal(t, "/sign-in?back=%2Finbox%3Fshop%3Dhoa", phone.get("/inbox?shop=hoa").at)
	link, err := os.ReadFile(filepath.Join(f.Config.Get().Server.DataDir, datadir.FirstSignIn))
	require.NoError(t, err)
	welcome := strings.TrimPrefix(strings.TrimSpace(string(link)), "http://"+f.Address)
	form := url.Values{"name": {"admin"}, "password": {"a short sentence"}, "again": {"a short sentense"}}
	require.Equal(t, http.StatusOK, laptop.get(welcome).status)
	require.Equal(t, http.StatusUnprocessableEntity, laptop.post(welcome, form).status)
	form["again"] = form["password"]
	require.Equal(t, "/", laptop.post(welcome, form).at)
	require.Equal(t, http.StatusNotFound, phone.post(welcome, form).status)

	for back, want := range map[string]string{
		"/inbox?shop=hoa": "/inbox?shop=hoa", "//" + f.Address + "/runs": "/", `/\runs`: "/",
	} {
		form.Set("back", back)
		require.Equal(t, want, phone.post("/sign-in", form).at)
	}
	require.Equal(t, http.StatusForbidden, phone.post("/sign-out", nil, "Sec-Fetch-Site", "cross-site").status)
	page := phone.get("/")
	require.Equal(t, "/", page.at)
	require.Contains(t, page.header.Get("Content-Security-Policy"), "default-src 'none'")
	require.Equal(t, "no-store", page.header.Get("Cache-Control"))

	_, err = f.DisableUser(t.Context(), "admin")
	require.NoError(t, err)
	for _, v := range []*visitor{phone, laptop} {
		require.Contains(t, v.get("/").at, "/sign-in")
	}
	require.Equal(t, http.StatusUnauthorized, phone.post("/sign-in", form).status)
}

func TestASessionHoldsInEveryCopyUntilSignOut(t *testing.T) {
	f := setUp(t)
	lan, other := f.hire("Lan", "viewer", "hoa"), *f
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	other.Listener, other.Address = listener, listener.Addr().String()
	served := make(chan error, 1)
	go func() { served <- console.Run(t.Context(), other.Options) }()
	t.Cleanup(func() { require.NoError(t, <-served) })

	origin, copied := &url.URL{Scheme: "http", Host: f.Address}, other.stranger()
	copied.browser.Jar.SetCookies(origin, lan.browser.Jar.Cookies(origin)) // a cookie knows no port
	require.Equal(t, "/inbox", copied.get("/inbox").at)
	lan.post("/sign-out", nil)
	require.Contains(t, copied.get("/inbox").at, "/sign-in")
}

func TestAnOrdersTextStaysText(t *testing.T) {
	f := setUp(t, "label: .name", "label: .name\n    show: [.name]")
	lan := f.hire("Lan", "operator", "hoa")
	labels := map[string]string{
		"<script>alert(1)</script>": "<script>alert(1)</script>", "=1+1": "'=1+1", "0901234567": "'0901234567",
		"+84901234567": "'+84901234567", "a;=1+1": "a;'=1+1", "Đơn sỉ": "Đơn sỉ", "1001": "1001",
		"12345678901234567": "'12345678901234567",
	}
	var id string
	for label := range labels {
		id = f.answer(f.deliver("hoa", fmt.Sprintf(`{"id": %q, "name": %[1]q, "<script>": "<script>"}`, label)), refused)
	}
	f.status()
	for _, path := range []string{
		"/inbox?cause=" + f.causes(api.InboxQuery{})[0].Cause, "/inbox/replay?shop=hoa", "/runs?q=%3Cscript", "/events",
		"/runs/" + id, "/runs/" + id + "/correct",
		"/runs/" + id + "/correct?as=json", "/events/" + f.stored(id).Input.EventId,
	} {
		page := lan.get(path)
		require.Contains(t, page.text, "&lt;script&gt;", path)
		require.NotContains(t, page.text, "<script", path)
	}
	file, marked := strings.CutPrefix(lan.get("/inbox/export.csv").text, "\ufeff")
	require.True(t, marked)
	rows, err := csv.NewReader(strings.NewReader(file)).ReadAll()
	require.NoError(t, err)
	var cells []string
	for _, row := range rows[1:] {
		cells = append(cells, row[2])
	}
	require.Len(t, cells, len(labels))
	for _, want := range labels {
		require.Contains(t, cells, want)
	}
}

func TestPersonalDataIsShownOnlyOnTheRecord(t *testing.T) {
	f := setUp(t)
	lan, id := f.hire("Lan", "operator", "hoa"), f.deliver("hoa", `{"id": 1, "phone": "0912345678", "memo": "hook-secret"}`)
	require.NotContains(t, lan.get("/runs/"+id).text, "0912345678")
	page := lan.post("/runs/"+id+"/reveal", nil)
	require.Contains(t, page.text, "0912345678")
	require.NotContains(t, page.text, "hook-secret")
	page = lan.get("/runs/" + id)
	require.Contains(t, page.text, "Lan viewed the personal data")
	require.NotContains(t, page.text, "0912345678")
}

func TestACorrectionChangesOnlyWhatWasTyped(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	const record = `{"big":12345678901234567890,"id":1,"memo":"a\r\nb","phone":"0912345678","quantity":%s,"sku":"007"}`
	lan, id := f.hire("Lan", "operator", "hoa"), f.deliver("hoa", fmt.Sprintf(record, "0"))
	path, form := "/runs/"+id+"/correct", url.Values{"f2": {"a\r\nb"}}
	for _, input := range regexp.MustCompile(`name="(\w+)" value="(.*?)"`).FindAllStringSubmatch(lan.get(path).text, -1) {
		form.Set(input[1], input[2])
	}
	for _, unclear := range []string{"1.000", "1,5", "hai", ""} {
		form.Set("f4", unclear)
		page := lan.post(path, form)
		require.Contains(t, page.text, "Type a plain number")
		require.Contains(t, page.text, `name="f4" value="`+unclear+`"`)
	}
	form.Set("f4", " 2 ")
	require.Contains(t, lan.post(path, form).text, "is corrected")
	require.Equal(t, fmt.Sprintf(record, "2"), f.stored(id).Input.Record)
	require.Equal(t, http.StatusConflict, lan.post(path, form).status)
}

func TestBulkTakesOnlyTheTickedAndAnUnknownIsAsked(t *testing.T) {
	f := setUp(t)
	lan := f.hire("Lan", "operator", "hoa")
	ticked, unticked, doubted := f.answer(f.order(1), refused), f.answer(f.order(2), refused), f.answer(f.order(3), lost)
	f.status()
	require.NotContains(t, lan.get("/inbox/dismiss?shop=hoa").text, doubted)
	lan.post("/inbox/dismiss?shop=hoa", nil)
	lan.post("/inbox/dismiss?shop=hoa", url.Values{"run": {ticked, doubted}, "note": {"test orders"}})
	require.Equal(t, "test orders", f.stored(ticked).Decisions[0].Note)
	require.Equal(t, run.Dead, f.stored(unticked).State)

	require.Contains(t, lan.get("/inbox").text, "Is the slip for #DH3 in “kho”?")
	answer := url.Values{"action": {"not_done"}, "deaths": {"1"}}
	require.Contains(t, lan.post("/runs/"+doubted+"/decide", answer).text, "#DH3 is being sent again")
	f.answer(doubted, lost)
	require.Equal(t, http.StatusConflict, lan.post("/runs/"+doubted+"/decide", answer).status, "an old page")
}

func TestSayingThatASlipIsThereAsksForWhatALaterStepNeeds(t *testing.T) {
	f := setUp(t, "path: /notes, body: .", "path: /notes, body: $steps.write.data.code")
	id := f.answer(f.order(1), run.Reply{Outcome: run.Unknown, Reason: phrase.New("reply.network.closed")})
	v := f.hire("thu", "operator", "hoa")
	page := v.get("/runs/" + id).text
	require.Contains(t, page, `name="result.data.code"`)
	require.Contains(t, page, "the connection was closed")
	v.get("/language/vi")
	require.Contains(t, v.get("/inbox").text, "kết nối bị đóng")

	form := url.Values{"action": {"confirm"}, "deaths": {"1"}, "result.data.code": {" "}}
	require.Contains(t, v.post("/runs/"+id+"/decide", form).text, "một bước sau cần")
	require.Equal(t, run.Dead, f.stored(id).State)
	form.Set("result.data.code", "PX-7")
	v.post("/runs/"+id+"/decide", form)
	require.JSONEq(t, `{"data": {"code": "PX-7"}}`, run.FindStep(f.stored(id), "write").Result)
}

func TestABulkFormSentTwiceReplaysEachRunOnce(t *testing.T) {
	f := setUp(t)
	lan := f.hire("Lan", "operator", "hoa")
	byRule, byDestination := f.deliver("hoa", `{"id": 1, "quantity": 0}`), f.answer(f.order(2), refused)
	f.status()
	const path = "/inbox/replay?shop=hoa"
	form := url.Values{}
	inputs := regexp.MustCompile(`name="(run|deaths\.[^"]+)" value="(.*?)"`)
	for _, input := range inputs.FindAllStringSubmatch(lan.get(path).text, -1) {
		form.Add(input[1], input[2])
	}
	result := lan.post(path, form).text
	require.Contains(t, result, "2 orders were tried again.")
	require.Regexp(t, `(?s)Done</span><strong>0<.*Waiting</span><strong>1<.*Stopped again</span><strong>1<.*nothing ordered`, result)
	f.answer(byDestination, refused)
	require.Contains(t, lan.post(path, form).text, "0 orders were tried again. 2 had changed")
	require.Contains(t, lan.post("/inbox/dismiss?shop=hoa", form).text, "0 orders are dismissed. 2 had changed")
	for _, id := range []string{byRule, byDestination} {
		require.Len(t, f.stored(id).Decisions, 1)
	}
}

func TestTryNowWorksWhereverItWasOffered(t *testing.T) {
	f := setUp(t)
	lan, id := f.hire("Lan", "operator", "hoa"), f.order(1)
	press := func() string {
		return lan.post("/runs/"+id+"/decide", url.Values{"action": {"try_now"}, "back": {"/runs/" + id}}).text
	}
	require.Contains(t, lan.get("/runs/"+id).text, `value="try_now"`)
	require.Contains(t, press(), "#DH1 is being tried now")

	_, err := f.Replay(t.Context(), f.answer(id, refused), api.Replay{})
	require.NoError(t, err)
	page := press()
	require.Contains(t, page, "#DH1 has moved on")
	require.NotContains(t, page, `value="try_now"`)
	f.answer(f.answer(id, written), written)
	require.Contains(t, press(), "#DH1 has moved on")
	require.Len(t, f.stored(id).Decisions, 2)
}

func TestTryNowOnAnOldPageReplaysNothing(t *testing.T) {
	f := setUp(t)
	lan, id := f.hire("Lan", "operator", "hoa"), f.answer(f.order(1), busy)
	path, form := "/runs/"+id+"/decide", url.Values{"action": {"try_now"}}
	require.Equal(t, http.StatusOK, lan.post(path, form).status)
	f.answer(id, refused)
	require.Equal(t, http.StatusConflict, lan.post(path, form).status)
	require.Equal(t, run.Dead, f.stored(id).State)
}

func TestAFinishedRunSaysThatItsRecordWasCorrected(t *testing.T) {
	f := setUp(t)
	lan, id := f.hire("Lan", "viewer", "hoa"), f.deliver("hoa", `{"id": 1, "quantity": 0}`)
	_, err := f.replayWith(id, `{"id": 1, "quantity": 2}`)
	require.NoError(t, err)
	require.NotContains(t, lan.get("/runs/"+id).text, "as it arrived")
	f.answer(f.answer(id, written), written)
	require.Contains(t, lan.get("/runs/"+id).text, "as a person corrected it")
	require.JSONEq(t, `{"id": 1, "quantity": 2}`, string(f.show(id).Record))

	large := f.deliver("hoa", `{"id": 2, "quantity": 0}`)
	_, err = f.replayWith(large, `{"id": 2, "quantity": 2, "memo": "`+strings.Repeat("a ", 10_000)+`"}`)
	require.NoError(t, err)
	f.answer(f.answer(large, written), written)
	require.Contains(t, lan.get("/runs/"+large).text, "as it arrived")
}
