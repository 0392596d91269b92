package destination

import (
	"cmp"
	"net/http"
	"regexp"
	"strconv"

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
func modelStatus(a *answer) int {
	if a.successful() {
		return cmp.Or(errorStatus(a.at("error", "code")), a.status)
	}
	return a.status
}

// modelError is what a reply says went wrong. It never holds a completion.
func modelError(a *answer) string {
	if a.successful() {
		return expr.Text(a.at("error"))
	}
	return expr.Text(a.body)
}

func hasNoCredit(a *answer) bool {
	return modelStatus(a) == http.StatusPaymentRequired || noCredit.MatchString(modelError(a))
}

// exceedsLimit reports whether the request alone is over a limit on tokens, so that no wait would help.
func exceedsLimit(a *answer) bool {
	text := modelError(a)
	if counts := limitAndRequest.FindStringSubmatch(text); counts != nil {
		limit, _ := strconv.ParseFloat(counts[1], 64) // both are digits
		requested, _ := strconv.ParseFloat(counts[2], 64)
		return requested > limit
	}
	return tooLarge.MatchString(text)
}

// missedSchema reports whether the endpoint itself found that the output misses the schema, as Groq does.
func missedSchema(a *answer) bool { return a.at("error", "code") == "json_validate_failed" }
