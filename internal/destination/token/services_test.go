package token

import (
	"crypto"
	"crypto/hmac"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination/drivertest"
)

// These stand-ins follow the services' documentation, and the destinations that meet them are the manual's own.

const appSecret = "hush-app-secret"

type handler func(w http.ResponseWriter, r *http.Request, body string)

func serveWithBody(t *testing.T, handle handler) (s *drivertest.Server) {
	s = drivertest.Unstarted(t, func(w http.ResponseWriter, r *http.Request) {
		seen := s.Requests()
		handle(w, r, seen[slices.IndexFunc(seen, func(got drivertest.Received) bool { return got.Request == r })].Text)
	})
	s.Start()
	return s
}

// destinationNamed returns the inside of a destination in docs/destinations.md or testdata, with every host replaced by a stand-in.
func destinationNamed(t *testing.T, name string, standIn *drivertest.Server) string {
	page, err := os.ReadFile("../../../docs/destinations.md")
	require.NoError(t, err)
	marketplaces, err := os.ReadFile("testdata/marketplaces.yaml")
	require.NoError(t, err)
	block := regexp.MustCompile(`(?m)^` + name + `:\r?\n(  .*\n)+`).FindString(string(page) + string(marketplaces))
	block = regexp.MustCompile(`(url: "?)https://[\w.-]+`).ReplaceAllString(block, "${1}"+standIn.URL)
	block = strings.NewReplacer("${APP_SECRET}", appSecret, "${REFRESH_TOKEN}", "hush-refresh-0").Replace(block)
	text, err := yaml.YAMLToJSON([]byte(block))
	require.NoError(t, err)
	var destinations map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(text, &destinations))
	return string(destinations[name][1 : len(destinations[name])-1])
}

func signedBy(r *http.Request, now time.Time, text string) bool {
	h := hmac.New(sha256.New, []byte(appSecret))
	h.Write([]byte(text))
	sent, _ := strconv.ParseInt(r.URL.Query().Get("timestamp"), 10, 64)
	return r.URL.Query().Get("sign") == fmt.Sprintf("%x", h.Sum(nil)) && now.Sub(time.Unix(sent, 0)).Abs() < 5*time.Minute
}

func shopee(tokens *chain, now func() time.Time) handler {
	return func(w http.ResponseWriter, r *http.Request, body string) {
		q, refreshing := r.URL.Query(), r.URL.Path == "/api/v2/auth/access_token/get" && r.Method == http.MethodPost
		text := q.Get("partner_id") + r.URL.Path + q.Get("timestamp")
		if !refreshing {
			text += q.Get("access_token") + q.Get("shop_id")
		}
		var asked struct {
			Token   string `json:"refresh_token"`
			Partner int    `json:"partner_id"`
			Shop    int    `json:"shop_id"`
		}
		switch {
		case !signedBy(r, now(), text) || q.Get("partner_id") != "2001887":
			fmt.Fprint(w, `{"error": "error_sign"}`)
		case !refreshing && tokens.admits(q.Get("access_token")) && q.Get("shop_id") == "14701711":
			fmt.Fprint(w, `{"error": "", "response": {}}`)
		case !refreshing:
			fmt.Fprint(w, `{"error": "error_auth"}`)
		case json.Unmarshal([]byte(body), &asked) != nil || asked.Partner != 2001887 || asked.Shop != 14701711:
			fmt.Fprint(w, `{"error": "error_param"}`)
		default:
			if access, next, ok := tokens.redeem(asked.Token); ok {
				fmt.Fprintf(w, `{"error": "", "access_token": %q, "refresh_token": %q, "expire_in": 14400}`, access, next)
			} else {
				fmt.Fprint(w, `{"error": "error_auth"}`)
			}
		}
	}
}

func tiktokShop(tokens *chain, now func() time.Time) handler {
	return func(w http.ResponseWriter, r *http.Request, body string) {
		q, text := r.URL.Query(), appSecret+r.URL.Path
		for _, name := range slices.Sorted(maps.Keys(q)) {
			if name != "sign" && name != "access_token" {
				text += name + q.Get(name)
			}
		}
		refreshing := r.URL.Path == "/api/v2/token/refresh" && r.Method == http.MethodGet &&
			q.Get("app_key") == "29a39d" && q.Get("app_secret") == appSecret && q.Get("grant_type") == "refresh_token"
		switch {
		case refreshing:
			if access, next, ok := tokens.redeem(q.Get("refresh_token")); ok {
				fmt.Fprintf(w, `{"code": 0, "data": {"access_token": %q, "refresh_token": %q, "access_token_expire_in": %d}}`,
					access, next, now().Add(7*24*time.Hour).Unix())
			} else {
				fmt.Fprint(w, `{"code": 105002, "message": "expired"}`)
			}
		case !signedBy(r, now(), text+body+appSecret) || q.Get("app_key") != "29a39d" || q.Get("shop_cipher") == "":
			fmt.Fprint(w, `{"code": 106001}`)
		case !tokens.admits(r.Header.Get("x-tts-access-token")):
			fmt.Fprint(w, `{"code": 105002}`)
		default:
			fmt.Fprint(w, `{"code": 0, "data": {}}`)
		}
	}
}

func zalo(tokens *chain, _ func() time.Time) handler {
	return func(w http.ResponseWriter, r *http.Request, body string) {
		form, _ := url.ParseQuery(body)
		switch {
		case r.URL.Path != "/v4/oa/access_token" && tokens.admits(r.Header.Get("access_token")):
			fmt.Fprint(w, `{"error": 0, "data": {"msg_id": "m1"}}`)
		case r.URL.Path != "/v4/oa/access_token":
			fmt.Fprint(w, `{"error": -124}`)
		case r.Header.Get("secret_key") != appSecret || form.Get("app_id") != "100200300" || form.Get("grant_type") != "refresh_token":
			w.WriteHeader(http.StatusBadRequest)
		default:
			if access, next, ok := tokens.redeem(form.Get("refresh_token")); ok {
				fmt.Fprintf(w, `{"access_token": %q, "refresh_token": %q, "expires_in": "90000"}`, access, next)
			} else {
				fmt.Fprint(w, `{"error": -14014}`)
			}
		}
	}
}

func TestDestinationsWithSingleUseTokens(t *testing.T) {
	for name, service := range map[string]struct {
		handler func(*chain, func() time.Time) handler
		life    time.Duration
	}{"shopee": {shopee, 4 * time.Hour}, "tiktok": {tiktokShop, 7 * 24 * time.Hour}, "zns": {zalo, 25 * time.Hour}} {
		t.Run(name, func(t *testing.T) {
			w, tokens := newWriters(t), &chain{}
			f := load(t, destinationNamed(t, name, serveWithBody(t, service.handler(tokens, w.now))),
				`path: /orders, query: {a: '"x y"'}, body: {note: '"Giao trước 5 giờ"'}`)
			call := func() run.Reply {
				c := w.start()
				return c.Send(drivertest.Within(t, drivertest.Patience), f.Prepare(t, `{}`), w.token(c, f.To))
			}
			for i, wait := range []time.Duration{0, service.life - 5*time.Minute, 5 * time.Minute} {
				w.later(wait)
				reply := call()
				require.Equal(t, run.OK, reply.Outcome, reply.Reason.String())
				require.True(t, tokens.admits(fmt.Sprint("hush-access-", max(i, 1))), "a token lasts as long as the reply says")
			}

			tokens.redeem("hush-refresh-2") // another program
			require.Equal(t, run.Auth, call().Outcome)
			w.later(service.life)
			w.refusal(w.start(), f.To, run.Auth, "authorise the app again")
		})
	}
}

// google answers an assertion that the key has signed, and that has the claims which Google asks for.
func google(key *rsa.PublicKey) handler {
	return func(w http.ResponseWriter, r *http.Request, body string) {
		form, _ := url.ParseQuery(body)
		parts := append(strings.Split(form.Get("assertion"), "."), "", "")
		decoded := func(i int) []byte { data, _ := base64.RawURLEncoding.DecodeString(parts[i]); return data }
		var claims struct {
			Alg, Iss, Scope, Aud string
			Iat, Exp             int64
		}
		digest := sha256.Sum256([]byte(parts[0] + "." + parts[1]))
		if form.Get("grant_type") != "urn:ietf:params:oauth:grant-type:jwt-bearer" ||
			json.Unmarshal(decoded(0), &claims) != nil || json.Unmarshal(decoded(1), &claims) != nil ||
			rsa.VerifyPKCS1v15(key, crypto.SHA256, digest[:], decoded(2)) != nil || claims.Alg != "RS256" ||
			claims.Iss != "motlan@shop.example" || claims.Scope != "https://www.googleapis.com/auth/spreadsheets" ||
			claims.Aud != "http://"+r.Host+"/token" || claims.Exp-claims.Iat > 3600 || claims.Exp < time.Now().Unix() {
			drivertest.Answering(400, `{"error": "invalid_grant"}`)(w, r)
			return
		}
		fmt.Fprint(w, `{"access_token": "ya29.hush", "token_type": "Bearer", "expires_in": 3599}`)
	}
}

func TestAServiceAccount(t *testing.T) {
	account := func(issuer *drivertest.Server, key *rsa.PrivateKey) drivertest.Fixture {
		der, err := x509.MarshalPKCS8PrivateKey(key)
		require.NoError(t, err)
		file, err := json.Marshal(map[string]string{
			"type": "service_account", "client_email": "motlan@shop.example", "token_uri": issuer.URL + "/token",
			"private_key": string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})),
		})
		require.NoError(t, err)
		path := filepath.Join(t.TempDir(), "key.json")
		require.NoError(t, os.WriteFile(path, file, 0o600))
		return load(t, strings.Replace(destinationNamed(t, "sheets", issuer), "service-account.json", filepath.ToSlash(path), 1), "")
	}
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	revoked, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	w, issuer := newWriters(t), serveWithBody(t, google(&key.PublicKey))

	to := account(issuer, key).To
	require.EqualValues(t, "Bearer ya29.hush", w.token(w.start(), to).Value)
	w.token(w.start(), to)
	require.Len(t, issuer.Requests(), 1)
	require.Nil(t, w.start().CheckLogin(t.Context(), to))
	w.refusal(w.start(), account(issuer, revoked).To, run.Auth, "invalid_grant")

	silent := account(drivertest.Serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }), key).To
	silent.Timeout.Duration = 100 * time.Millisecond
	w.refusal(w.start(), silent, run.Retry, "no token could be had")
}
