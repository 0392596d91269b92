package examples

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
)

const clearOrder = `{"is_order": true, "confidence": 0.96, "phone": "0901234567", "address": "8 Đường Mẫu", "items": [
	{"product": "cải ngọt", "quantity": 20, "unit": "kg"}, {"product": "rau muống", "quantity": 5, "unit": "bó"}]}`

// A model stands in for chat completions, and gives whatever reading it was last told to.
type model struct {
	standIn
	reading   string
	questions []string
}

type produce struct {
	*example
	model *model
	sheet *webApp
	sales *inbox
}

func loadSheetScript(t *testing.T) script {
	return loadScript(t, "zalo-ai-sheets/sheet.gs", map[string]string{
		"SECRET": "the-sheet-secret", "SPREADSHEET_ID": "the-spreadsheet", "SHEET_NAME": "Đơn",
	})
}

func startProduce(t *testing.T) produce {
	t.Parallel()
	m, sheet, sales := &model{}, deploy(t, loadSheetScript(t)), newInbox(t)
	m.listen(t, map[string]handler{"POST /v1/chat/completions": func(w http.ResponseWriter, _ *http.Request, body string) {
		m.questions = append(m.questions, body)
		answer(w, http.StatusOK, `{"choices": [{"finish_reason": "stop", "message": {"content": %s}}]}`, toJSON(m.reading))
	}})
	addresses := env{"AI_URL": m.URL + "/v1", "SHEET_URL": sheet.URL + "/exec", "SHEET_SECRET": "the-sheet-secret", "ZALO_BOT_URL": sales.URL}
	const shortTimeout = "shops: {rau-sach: {destinations: {sheet: {timeout: 5s}}}}" // a lookup waits it out
	return produce{start(t, "zalo-ai-sheets", addresses, hurry("rau-sach", "ai", "sheet", "sales"), shortTimeout), m, sheet, sales}
}

// message sends the sample under an id, to be read as given, and returns the class of its death if it dies.
func (p produce) message(id, reading, state string) string {
	p.t.Helper()
	p.model.do(func() { p.model.reading = reading })
	p.send("rau-sach/oa", "", p.sample(fmt.Sprintf(".message.msg_id = %q", id)))
	return p.AwaitState(id, state).Class
}

func (p produce) rows(query string) string {
	return jq(p.t, p.sheet.eval("JSON.stringify(state.rows)"), query)
}

func (p produce) questions() []string { return copyOf(&p.model.standIn, &p.model.questions) }

func TestZaloMessageBecomesOneRow(t *testing.T) {
	p := startProduce(t)
	p.try("message-to-row")
	p.message("7e41b09c55d2a3f80016", clearOrder, "done")
	p.resend("rau-sach/oa", "", p.sample("."))
	require.JSONEq(t, `[["7e41b09c55d2a3f80016", "2027-03-02 06:00", "0901234567", "8 Đường Mẫu",
		"20 kg cải ngọt; 5 bó rau muống", `+p.sample(".message.text")+`]]`, p.rows("."))
	require.Len(t, p.questions(), 1)
	require.Equal(t, p.sample(".message.text"), jq(t, p.questions()[0], ".messages[-1].content"))
	require.Equal(t, "true", jq(t, p.questions()[0], ".response_format.json_schema.strict"))

	p.sheet.eval("state.busy = state.failFlush = true")
	p.message("0012", jq(t, clearOrder, `.phone = "+84901234567" | .address = "=1+1"`), "done")
	require.JSONEq(t, `[["0012", "+84901234567", "=1+1"]]`, p.rows(".[1:] | map([.[0, 2, 3]])"))
	require.Len(t, p.questions(), 2, "the sheet's trouble asks the AI nothing")
	require.Equal(t, `["done","retry","unknown"]`,
		jq(t, p.Get("/runs/"+p.AwaitState("0012", "done").ID), "[.steps[1].attempts[].outcome] | unique"))
}

func TestDoubtfulZaloMessageGoesToAPerson(t *testing.T) {
	p := startProduce(t)
	p.message("hello", jq(t, clearOrder, ".is_order = false | .items = []"), "done")
	require.Equal(t, "business", p.message("unsure", jq(t, clearOrder, ".confidence = 0.4"), "dead"))
	require.Equal(t, "bad_output", p.message("garbled", "Dạ vâng ạ!", "dead"))
	p.awaitMessage(p.sales, "AI không chắc")
	p.awaitMessage(p.sales, "garbled")
	require.Zero(t, p.sales.count("0901234567"))
	require.Equal(t, "[]", p.rows("."))

	p.MustRun("confirm", "unsure")
	p.AwaitState("unsure", "done")
	p.WriteFile("reading.json", jq(t, clearOrder, ".items |= .[:1] | .phone = null"))
	p.MustRun("confirm", "garbled", "--result", "reading.json")
	p.AwaitState("garbled", "done")
	require.JSONEq(t, `[["unsure", "0901234567", "20 kg cải ngọt; 5 bó rau muống"], ["garbled", "", "20 kg cải ngọt"]]`,
		p.rows("map([.[0, 2, 4]])"))
	require.Len(t, p.questions(), 4)

	p.sheet.eval("properties.SECRET = 'changed'")
	require.Equal(t, "auth", p.message("locked-out", clearOrder, "dead"))
	require.Equal(t, "2", p.rows("length"))
}

func TestSheetScriptWritesEachKeyOnce(t *testing.T) {
	s := loadSheetScript(t)
	call := func(action, fields string) string {
		return s.eval(fmt.Sprintf("JSON.stringify(handle_(%q, {secret: 'the-sheet-secret', %s}))", action, fields))
	}
	require.JSONEq(t, `{"ok": true, "rows": []}`, call("find", "key: '007'"))
	for range 2 {
		require.JSONEq(t, `{"ok": true, "row": 1}`, call("append", `key: '007', cells: [2.5, "'a", ['=1']]`))
	}
	require.JSONEq(t, `{"ok": true, "rows": [{"row": 1}]}`, call("find", "key: '007'"))
	require.JSONEq(t, `{"ok": true, "rows": []}`, call("find", "key: '7'"))
	for _, fields := range []string{"key: 8, cells: []", "key: '8'", "key: '8', cells: [], secret: null"} {
		require.Equal(t, "false", jq(t, call("append", fields), ".ok"), fields)
	}
	s.eval("delete properties.SECRET")
	require.Contains(t, call("append", "key: '8', cells: [], secret: null"), "wrong secret")
	require.JSONEq(t, `[["007", 2.5, "'a", "[\"=1\"]"]]`, s.eval("JSON.stringify(state.rows)"))
}
