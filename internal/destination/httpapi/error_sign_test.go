package httpapi

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/drivertest"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func classified(t *testing.T, step string, status int, body string, adjust ...func(*Response)) run.Reply {
	a := &Response{Status: status, Header: http.Header{}}
	a.Body, a.IsJSON = decodeBody([]byte(body))
	for _, change := range adjust {
		change(a)
	}
	return load(t, "type: http, url: 'http://kho.example'", step).Prepare(t, `{}`).Call.(*Call).Classify(a, destination.Credential{}, time.Now())
}

func TestWhatA200MeansWithNoSuccess(t *testing.T) {
	for want, bodies := range map[pb.Outcome][]string{
		run.Failed: {
			`{"success":false}`, `{"Success":false,"id":1}`, `{"OK":false}`, `{"is_success":false}`,
			`{"error":"x","success":false}`, `[{"success":false},{"ok":false}]`, `"{\"success\":false}"`,
		},
		run.Unknown: {
			`{"error":"no stock"}`, `{"Error":{"code":7}}`, `{"errors":["x"],"data":{"id":1}}`, `{"ERRORS":{"sku":["bad"]}}`,
			`{"error":true}`, `{"error":-216}`, `{"success":true,"errors":[{"message":"x"}]}`, `{"errorCode":"E12"}`,
			`{"data":{"orderCreate":{"order":null,"userErrors":[{"message":"x"}]}}}`,
			`{"data":{"a":[{"customerUserErrors":[{"code":"TAKEN"}]}]}}`, `{"orderCreate":{"userErrors":[{"message":"x"}]}}`,
			`{"status":"error"}`, `{"Status":"ERROR","id":1}`, `{"status":"fail"}`, `{"status":false}`, `{"statusCode":500}`,
			`{"success":"false"}`, `{"success":0}`, `{"ok":null}`, `{"result":{"success":false}}`,
			`[{"success":true},{"success":false}]`, `[{"error":"x"}]`, `false`, `{"success":tr`,
			`{"data":[{"code":"INVALID_DATA","status":"error"}]}`, `{"jsonrpc":"2.0","id":1,"result":{"success":false}}`,
			`{"d":"{\"success\":false}"}`, `{"result":"error"}`, "Warning: Undefined index\n" + `{"success":false}`,
			`<h2>Sign in</h2>`, `<iframe src="/check"></iframe>`, `<r><status>error</status></r>`, `<r success="false"/>`, `success=false&code=7`,
			drivertest.Page, `<!DOCTYPE html><p>Checking your browser`, `<?xml version="1.0"?><html><body/></html>`,
			`<br /><b>Warning</b>: mysqli_connect()`, `Error: no such SKU`, `<error code="5"/>`,
			`<soap:Envelope><soap:Body><soap:Fault><faultcode>x</faultcode></soap:Fault></soap:Body></soap:Envelope>`,
		},
		run.OK: {
			``, `OK`, `1`, `0`, `true`, `null`, `{}`, `[]`, `{"id":1}`, `{"success":true}`, `{"success":"true"}`, `{"ok":1}`,
			`{"error":0}`, `{"error":"0"}`, `{"error":false}`, `{"error":null}`, `{"error":""}`, `{"errors":[]}`, `{"errors":{}}`,
			`{"error":{"code":0,"message":""}}`, `{"errorCode":"00"}`, `{"error_count":3}`, `{"status":200}`, `{"code":450}`,
			`{"data":{"orderCreate":{"order":{"id":1},"userErrors":[]}}}`, `{"id":1,"status":"failed"}`,
			`{"id":1,"payment":{"success":false,"error":"declined"}}`, `{"id":1,"note":"<p>error</p>"}`,
			`{"data":[{"id":1}],"result":"Error report 7 saved"}`, "Warning: Undefined index\n" + `{"success":true}`, `success=true`,
			`<slip><title>PX-1</title><error>0</error></slip>`, `<r><error></error></r>`, `<r><error code="0"/></r>`,
		},
	} {
		for _, body := range bodies {
			assert.Equal(t, want, classified(t, "", 200, body).Outcome, body)
		}
	}
}

func TestTheItemsOfAReadAreData(t *testing.T) {
	for body, want := range map[string]pb.Outcome{
		`[{"success":false}]`: run.OK, `{"data":{"error":"declined"}}`: run.OK, `false`: run.OK,
		`{"error":"busy"}`: run.Unknown, drivertest.Page: run.Unknown, `{"success":false}`: run.Failed,
	} {
		assert.Equal(t, want, classified(t, "method: GET", 200, body).Outcome, body)
	}
}

func TestASuccessThatMisspellsItsFieldIsNoRefusal(t *testing.T) {
	for body, want := range map[string]pb.Outcome{
		`{"result":{"code":0}}`: run.OK, `{"result":{"code":7}}`: run.Failed, `{"message":"no stock"}`: run.Failed,
		`{"result":{"Code":0}}`: run.Unknown, `{"Result":{"code":0}}`: run.Unknown,
	} {
		assert.Equal(t, want, classified(t, "success: .result.code == 0", 200, body).Outcome, body)
	}
}

func TestARefusalsOwnWordsAreTheMostSpecificThatItHas(t *testing.T) {
	for body, want := range map[string]string{
		`{"message":"Success","data":[{"result":false,"message":"đơn không hợp lệ"}]}`: "đơn không hợp lệ",
		`{"message":"hết hàng","data":[{"result":false}],"ErrorCode":"NoStock"}`:       "hết hàng",
		`{"Data":null,"ErrorCode":"InvalidParam","ErrorMessage":""}`:                   "InvalidParam",
	} {
		assert.Equal(t, want, classified(t, "", 400, body).Reason.Value(run.Said), body)
	}
}

func TestAnErrorSignSaysWhatWasSeenAndTheLineToWrite(t *testing.T) {
	reason := classified(t, "", 200, `{"Success":false,"Message":"hết hàng"}`).Reason
	require.Equal(t, "hết hàng", reason.Value(run.Said))
	for _, language := range []string{phrase.English, phrase.Vietnamese} {
		require.Contains(t, reason.In(language), "`Success`")
		require.Contains(t, reason.In(language), "`success: true`")
	}
}

func TestA503IsTheDestinationsOnlyIfItIsJSONAndQuick(t *testing.T) {
	slow := func(a *Response) { a.took = quick503 + time.Millisecond }
	require.Equal(t, run.Retry, classified(t, "", 503, `{}`).Outcome)
	require.Equal(t, run.Unknown, classified(t, "", 503, `{}`, slow).Outcome)
	require.Equal(t, run.Unknown, classified(t, "", 503, `upstream connect error`).Outcome)
	require.Equal(t, run.Unknown, classified(t, "", 503, `503`).Outcome)
	require.Equal(t, run.Retry, classified(t, "method: GET", 503, `{}`, slow).Outcome)
}

func TestA403ThatNamesARateLimitWaits(t *testing.T) {
	for want, bodies := range map[pb.Outcome][]string{
		run.Wait: {
			`{"message":"API rate limit exceeded for user ID 1."}`, `You have exceeded a secondary rate limit`,
			`{"error":{"errors":[{"reason":"userRateLimitExceeded"}]}}`, `[{"errorCode":"REQUEST_LIMIT_EXCEEDED"}]`,
			`rate-limit has been reached`, `{"error":"ratelimited"}`, `RATELIMITEXCEEDED`, `Too Many Requests`,
			`Application request limit reached`, `Exceeded 2 calls per second`, `Bạn đã vượt quá giới hạn số lượng yêu cầu`,
		},
		run.Auth: {``, `Forbidden`, `{"error":"credit limit exceeded"}`, `Corporate limit exceeded`, `no access to rate tables`},
	} {
		for _, body := range bodies {
			assert.Equal(t, want, classified(t, "", 403, body).Outcome, body)
		}
	}
}
