package examples

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"testing"
	"time"
)

// kiotViet stands in for the retail API. It honours no idempotency key.
type kiotViet struct {
	standIn
	products map[string]int
	tokens   int
	token    string
	slips    []slip
	down     bool
	// unsorted ignores the order that a list is asked in.
	unsorted bool
	// afterSlip, if set, is called once, between making a slip and replying.
	afterSlip func()
}

type slip struct {
	ID          int    `json:"id"`
	Code        string `json:"code"`
	Description string `json:"description"`
	CreatedDate string `json:"createdDate"`
	posted      string
	cancelled   bool
}

func newKiotViet(t *testing.T) *kiotViet {
	k := &kiotViet{products: map[string]int{"SRM-120": 7001, "KCN-50": 7002}}
	k.listen(t, map[string]handler{
		"POST /connect/token":       k.issueToken,
		"GET /products/code/{code}": k.guarded(k.product),
		"POST /orders":              k.guarded(k.create),
		"DELETE /orders/{id}":       k.guarded(k.cancel),
		"GET /orders":               k.guarded(k.list),
	})
	return k
}

func (k *kiotViet) issueToken(w http.ResponseWriter, _ *http.Request, body string) {
	form, _ := url.ParseQuery(body)
	if form.Get("scopes") != "PublicApi.Access" || form.Get("grant_type") != "client_credentials" ||
		form.Get("client_id") != "the-client-id" || form.Get("client_secret") != "the-client-secret" {
		answer(w, http.StatusBadRequest, `{"error": "invalid_client"}`)
		return
	}
	k.tokens++
	k.token = fmt.Sprint("kiotviet-token-", k.tokens)
	answer(w, http.StatusOK, `{"access_token": %q, "expires_in": 86400, "token_type": "Bearer"}`, k.token)
}

func (k *kiotViet) guarded(next handler) handler {
	return func(w http.ResponseWriter, r *http.Request, body string) {
		if k.down {
			answer(w, http.StatusServiceUnavailable, "{}")
			return
		}
		if r.Header.Get("Authorization") != "Bearer "+k.token || r.Header.Get("Retailer") != "hoamy" {
			answer(w, http.StatusUnauthorized, `{"responseStatus": {"errorCode": "TokenException"}}`)
			return
		}
		next(w, r, body)
	}
}

func (k *kiotViet) product(w http.ResponseWriter, r *http.Request, _ string) {
	code := r.PathValue("code")
	if k.products[code] == 0 {
		answer(w, 420, `{"responseStatus": {"errorCode": "KvValidateProductException", "message": "Không có mã %s"}}`, code)
		return
	}
	answer(w, http.StatusOK, `{"id": %d, "code": %q}`, k.products[code], code)
}

func (k *kiotViet) create(w http.ResponseWriter, _ *http.Request, body string) {
	made := k.add(body, time.Now())
	if fault := k.afterSlip; fault != nil {
		k.afterSlip = nil
		fault()
	}
	answer(w, http.StatusOK, "%s", toJSON(made))
}

func (k *kiotViet) cancel(w http.ResponseWriter, r *http.Request, _ string) {
	id, _ := strconv.Atoi(r.PathValue("id"))
	k.slips[id-1].cancelled = r.URL.Query().Get("IsVoidPayment") == "true"
	answer(w, http.StatusOK, `{"message": "Xóa dữ liệu thành công"}`)
}

func (k *kiotViet) add(body string, at time.Time) slip {
	made := slip{
		ID: len(k.slips) + 1, Code: fmt.Sprintf("DH%06d", len(k.slips)+1), posted: body,
		CreatedDate: at.UTC().Add(7 * time.Hour).Format("2006-01-02T15:04:05.0000000"),
	}
	_ = json.Unmarshal([]byte(body), &made) // the tests compare the whole body
	k.slips = append(k.slips, made)
	return made
}

// fill adds a page of other people's slips.
func (k *kiotViet) fill(at time.Time) {
	for range 100 {
		k.add("{}", at)
	}
}

func (k *kiotViet) list(w http.ResponseWriter, r *http.Request, _ string) {
	query, page := r.URL.Query(), slices.Clone(k.slips)
	if !k.unsorted && query.Get("orderBy") == "createdDate" && query.Get("orderDirection") == "Desc" {
		slices.Reverse(page)
	}
	size, err := strconv.Atoi(query.Get("pageSize"))
	if err != nil {
		size = 20
	}
	answer(w, http.StatusOK, `{"total": %d, "data": %s}`, len(page), toJSON(page[:min(size, 100, len(page))]))
}

// slipsOf returns what was posted for an order, and has not been cancelled.
func (k *kiotViet) slipsOf(id string) (bodies []string) {
	for _, made := range copyOf(&k.standIn, &k.slips) {
		if !made.cancelled {
			bodies = append(bodies, made.posted)
		}
	}
	return containing(bodies, "["+id+"]")
}
