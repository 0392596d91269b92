package examples

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/outside"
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
	sheet *outside.Sheets
	sales *inbox
}

func startProduce(t *testing.T) produce {
	t.Parallel()
	m, sheet, sales := &model{}, outside.NewSheets(t), newInbox(t)
	m.listen(t, map[string]handler{"POST /v1/chat/completions": func(w http.ResponseWriter, _ *http.Request, body string) {
		m.questions = append(m.questions, body)
		answer(w, http.StatusOK, `{"choices": [{"finish_reason": "stop", "message": {"content": %s}}]}`, toJSON(m.reading))
	}})
	sheet.SetRows("Đơn", []outside.Cell{"Motlan", "Giờ", "Điện thoại", "Địa chỉ", "Hàng", "Tin nhắn"})
	e := startWith(t, "zalo-ai-sheets", env{"AI_URL": m.URL + "/v1", "ZALO_BOT_URL": sales.URL},
		sheetsAt("rau-sach", "sheet", sheet), account{layer: hurry("rau-sach", "ai", "sales")})
	return produce{e, m, sheet, sales}
}

// message sends the sample under an id, to be read as given, and returns the class of its death if it dies.
func (p produce) message(id, reading, state string) string {
	p.t.Helper()
	p.model.do(func() { p.model.reading = reading })
	p.send("rau-sach/oa", "", p.sample(fmt.Sprintf(".message.msg_id = %q", id)))
	return p.AwaitState(id, state).Class
}

// rows runs jq over the sheet, less its headings and its keys.
func (p produce) rows(query string) string {
	return jq(p.t, toJSON(p.sheet.Rows("Đơn")), ".[1:] | map(.[1:]) | "+query)
}

func (p produce) questions() []string { return copyOf(&p.model.standIn, &p.model.questions) }

func TestZaloMessageBecomesOneRow(t *testing.T) {
	p := startProduce(t)
	p.try("message-to-row")
	p.message("7e41b09c55d2a3f80016", clearOrder, "done")
	p.resend("rau-sach/oa", "", p.sample("."))
	require.JSONEq(t, `[["2027-03-02 06:00", "0901234567", "8 Đường Mẫu",
		"20 kg cải ngọt; 5 bó rau muống", `+p.sample(".message.text")+`]]`, p.rows("."))
	require.Len(t, p.questions(), 1)
	require.Equal(t, p.sample(".message.text"), jq(t, p.questions()[0], ".messages[-1].content"))
	require.Equal(t, "true", jq(t, p.questions()[0], ".response_format.json_schema.strict"))

	p.sheet.NextWrite(outside.Throttle, outside.LoseReply)
	p.message("0012", jq(t, clearOrder, `.phone = "+84901234567" | .address = "=1+1"`), "done")
	require.JSONEq(t, `[["+84901234567", "=1+1"]]`, p.rows(".[1:] | map([.[1, 2]])"))
	require.Len(t, p.questions(), 2, "the sheet's trouble asks the AI nothing")
	require.Zero(t, p.sheet.FaultsLeft())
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
	require.JSONEq(t, `[["0901234567", "20 kg cải ngọt; 5 bó rau muống"], ["", "20 kg cải ngọt"]]`,
		p.rows("map([.[1, 3]])"))
	require.Len(t, p.questions(), 4)
}
