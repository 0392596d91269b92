package examples

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// misa stands in for AMIS Kế toán, which answers 200 to everything.
type misa struct {
	standIn
	logins, saves     int
	token, badToken   string            // badToken is the ErrorCode for any other token
	proposals         map[string]string // by org_refid
	refuse, loseReply bool
}

func newMISA(t *testing.T) *misa {
	m := &misa{badToken: "ExpiredToken", proposals: map[string]string{}}
	m.listen(t, map[string]handler{"POST /api/oauth/actopen/connect": m.login, "POST /apir/sync/actopen/save": m.save})
	return m
}

func misaError(w http.ResponseWriter, code string) {
	answer(w, http.StatusOK, `{"Success": false, "ErrorCode": %q, "ErrorMessage": "", "Data": null}`, code)
}

func (m *misa) login(w http.ResponseWriter, _ *http.Request, body string) {
	if body != `{"access_code":"the-access-code","app_id":"the-app-id","org_company_code":"minhphat"}` {
		misaError(w, "InvalidAccessCode")
		return
	}
	m.logins++
	m.token = fmt.Sprint("misa-token-", m.logins)
	answer(w, http.StatusOK, `{"Success": true, "Data": %q}`, fmt.Sprintf(`{"access_token": %q}`, m.token))
}

func (m *misa) save(w http.ResponseWriter, r *http.Request, body string) {
	var request struct {
		Voucher [1]struct {
			Reference string `json:"org_refid"`
		}
	}
	switch {
	case r.Header.Get("X-MISA-AccessToken") != m.token:
		misaError(w, m.badToken)
	case json.Unmarshal([]byte(body), &request) != nil || once(&m.refuse):
		misaError(w, "InvalidParam")
	default:
		m.saves++
		if m.proposals[request.Voucher[0].Reference] = body; once(&m.loseReply) {
			hangUp()
		}
		answer(w, http.StatusOK, `{"Success": true, "ErrorCode": null, "Data": ""}`)
	}
}

// sepay stands in for SePay's list of transactions, whose times are Vietnam's.
type sepay struct {
	standIn
	rows []map[string]string
}

func newSePay(t *testing.T) *sepay {
	s := &sepay{}
	s.listen(t, map[string]handler{"GET /userapi/transactions/list": func(w http.ResponseWriter, r *http.Request, _ string) {
		if r.Header.Get("Authorization") != "Bearer the-sepay-token" {
			answer(w, http.StatusUnauthorized, `{"status": 401, "error": "Unauthorized"}`)
			return
		}
		listed := slices.DeleteFunc(append([]map[string]string{}, s.rows...), func(row map[string]string) bool {
			at := row["transaction_date"]
			return at < r.FormValue("transaction_date_min") || at > r.FormValue("transaction_date_max")
		})
		answer(w, http.StatusOK, `{"status": 200, "error": null, "messages": {"success": true}, "transactions": %s}`, toJSON(listed))
	}})
	return s
}

func (s *sepay) add(id, in, out string, at time.Time) {
	s.do(func() {
		s.rows = append(s.rows, map[string]string{
			"id": id, "amount_in": in, "amount_out": out, "account_number": "0000111222333", "reference_number": "FT" + id,
			"transaction_content": "DH" + id, "transaction_date": at.UTC().Add(7 * time.Hour).Format(time.DateTime),
		})
	})
}

func startDeposits(t *testing.T, m *misa, list *sepay, accountants *inbox) *example {
	accounts := env{
		"MISA_URL": m.URL, "MISA_APP_ID": "the-app-id", "MISA_ACCESS_CODE": "the-access-code",
		"SEPAY_URL": list.URL, "SEPAY_API_TOKEN": "the-sepay-token", "ZALO_BOT_URL": accountants.URL,
	}
	return start(t, "sepay-misa", accounts,
		hurry("minh-phat", "misa", "sepay", "accountants"), "flows: {deposit: {reconcile: {grace: 50ms}}}")
}

func TestEachOfMISAsTokenErrorsBringsANewLogin(t *testing.T) {
	t.Parallel()
	m := newMISA(t)
	e := startDeposits(t, m, newSePay(t), newInbox(t))
	for i, code := range []string{"ExpiredToken", "InvalidToken", "InvalidAccessToken"} {
		m.do(func() { m.token, m.badToken = "revoked", code })
		e.send("minh-phat/bank", "", e.sample(fmt.Sprint(".id = ", i+1)))
		e.AwaitIdle()
		m.do(func() { require.Equal(t, []int{i + 1, i + 1}, []int{m.saves, m.logins}, code) })
	}
}

func TestATransferWhoseWebhookNeverCameIsFoundInSePaysList(t *testing.T) {
	t.Parallel()
	m, list := newMISA(t), newSePay(t)
	e := startDeposits(t, m, list, newInbox(t))
	now := time.Now().Add(2 * time.Second) // past the flow's first start, in whole seconds
	list.add("1", "100000.00", "0.00", now.Add(-time.Hour))
	list.add("2", "7490000.00", "0.00", now)
	list.add("3", "0.00", "50000.00", now)
	list.add("4", "39000.00", "0.00", now)
	e.send("minh-phat/bank", "", e.sample(".id = 2"))
	e.Await("a missed transfer", func() bool {
		e.MustRun("reconcile", "minh-phat", "deposit")
		return len(e.Runs("class=missed")) > 0
	})
	require.Len(t, e.Runs(""), 2, "the transfer from before the flow, and the one going out, start nothing")

	e.MustRun("replay", "4")
	e.AwaitState("4", "done")
	e.send("minh-phat/bank", "", e.sample(".id = 4"))
	e.AwaitIdle()
	m.do(func() {
		require.Equal(t, 2, m.saves)
		booked := m.proposals["5e9a0000-0000-4000-8000-000000000004"]
		require.Equal(t, `[true,"DH4"]`, jq(t, booked, ".voucher[0] | [.total_amount == 39000, .journal_memo]"))
	})
}

func TestTransferBecomesOneVoucher(t *testing.T) {
	t.Parallel()
	m, accountants := newMISA(t), newInbox(t)
	e := startDeposits(t, m, newSePay(t), accountants)
	e.try("deposit")
	const bank, reference = "minh-phat/bank", "5e9a0000-0000-4000-8000-999000000001"
	require.Equal(t, "true", jq(t, e.send(bank, "", e.sample(".")), ".success"))
	e.AwaitState("999000000001", "done")
	e.send(bank, "", e.sample(`.id = 1 | .transferType = "out"`))
	e.resend(bank, "", e.sample("."))
	m.do(func() {
		require.Equal(t, 1, m.saves)
		require.JSONEq(t, `{"app_id": "the-app-id", "org_company_code": "minhphat", "voucher": [{
			"voucher_type": 1, "org_refid": "`+reference+`", "org_refno": "SEPAY999000000001",
			"reftype": 1500, "org_reftype": 1500, "reason_type_id": 29, "currency_id": "VND",
			"branch_id": "00000000-0000-0000-0000-000000000000",
			"refdate": "2027-03-02", "posted_date": "2027-03-02", "bank_account_number": "0000111222333",
			"account_object_code": "KHLE", "journal_memo": "PHAM VAN KHOA thanh toan DH2291",
			"total_amount": 7490000, "total_amount_oc": 7490000, "detail": [{
				"debit_account": "1121", "credit_account": "131", "account_object_code": "KHLE",
				"amount": 7490000, "amount_oc": 7490000, "description": "PHAM VAN KHOA thanh toan DH2291"}]}]}`,
			m.proposals[reference])
	})

	m.do(func() { m.token, m.loseReply = "expired", true })
	e.send(bank, "", e.sample(".id = 2"))
	e.AwaitState("2", "done")

	m.do(func() { m.refuse = true })
	e.send(bank, "", e.sample(".id = 3"))
	require.Equal(t, "business", e.AwaitState("3", "dead").Class)
	e.awaitMessage(accountants, "InvalidParam")
	e.MustRun("replay", "3")
	e.AwaitState("3", "done")
	m.do(func() { require.Equal(t, []int{3, 4, 2}, []int{len(m.proposals), m.saves, m.logins}) })

	callback := toJSON(map[string]any{"success": true, "data_type": 1, "data": `[
		{"org_refid": "` + reference + `", "success": false, "error_code": "AccountNotFound"},
		{"org_refid": "5e9a0000-0000-4000-8000-000000000002", "success": false, "error_code": "IsCreatedVoucher"},
		{"org_refid": "5e9a0000-0000-4000-8000-000000000003", "success": true}]`})
	e.send("minh-phat/misa", "", callback)
	e.resend("minh-phat/misa", "", callback)
	require.Equal(t, 1, accountants.count("MISA từ chối"))
	require.Equal(t, 1, accountants.count("giao dịch SePay 999000000001 (AccountNotFound)"))
	require.Zero(t, accountants.count("KHOA"))
}
