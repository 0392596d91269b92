package ai

import (
	"cmp"
	"net/http"
	"regexp"
	"strconv"

	"github.com/motlan/motlan/internal/destination/httpapi"
	"github.com/motlan/motlan/internal/expr"
)

var (
	// OpenAI's codes come and go, under the type insufficient_quota. Anthropic says it in a 400.
	noCredit = regexp.MustCompile(`(?i)insufficient_quota|credit_balance_exhausted|credit balance is too low`)
	tooLarge = regexp.MustCompile(`(?i)request too large`)
	// A request that has only met a busy minute is told "Limit N, Used U, Requested M", with M under N.
	limitAndRequest = regexp.MustCompile(`(?i)\blimit:? (\d+),(?: used:? \d+,)? requested:? ~?(\d+)`)
)

// modelStatus is the reply's status, or that of the error which a router passes on inside a 2xx.
func modelStatus(res *httpapi.Response) int {
	if res.Successful() {
		return cmp.Or(httpapi.ErrorStatus(res.At("error", "code")), res.Status)
	}
	return res.Status
}

// modelError is what a reply says went wrong. It never holds a completion.
func modelError(res *httpapi.Response) string {
	if res.Successful() {
		return expr.Text(res.At("error"))
	}
	return expr.Text(res.Body)
}

func hasNoCredit(res *httpapi.Response) bool {
	return modelStatus(res) == http.StatusPaymentRequired || noCredit.MatchString(modelError(res))
}

// exceedsLimit reports whether the request alone is over a limit on tokens, so that no wait would help.
func exceedsLimit(res *httpapi.Response) bool {
	text := modelError(res)
	if counts := limitAndRequest.FindStringSubmatch(text); counts != nil {
		limit, _ := strconv.ParseFloat(counts[1], 64) // both are digits
		requested, _ := strconv.ParseFloat(counts[2], 64)
		return requested > limit
	}
	return tooLarge.MatchString(text)
}

// missedSchema reports whether the endpoint itself found that the output misses the schema, as Groq does.
func missedSchema(res *httpapi.Response) bool {
	return res.At("error", "code") == "json_validate_failed"
}
