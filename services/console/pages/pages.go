// Package pages serves the console's web pages. They need no JavaScript and load nothing from outside.
//
// A page reaches runs and events only through the API, as the signed-in user, so it can show and do
// nothing that this user's token could not.
package pages

import (
	"embed"
	"net/http"
	"strings"

	"github.com/alexedwards/scs/v2"
	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	pb "github.com/motlan/motlan/proto/motlan/v1"
	"github.com/motlan/motlan/services/console/user"
)

//go:embed assets templates/*
var files embed.FS

const policy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; " +
	"frame-ancestors 'none'; base-uri 'none'"

// Options is what the pages need.
type Options struct {
	Config   *config.Live
	Users    *user.Directory
	Sessions *scs.SessionManager
	// Client returns a client of the API that calls as a user.
	Client func(*pb.User) api.Client
	Log    zerolog.Logger
}

// A page answers a visit, or returns the error to show in its place.
type page func(*visit) error

var public = map[string]page{
	"GET /sign-in":         signInForm,
	"POST /sign-in":        signIn,
	"POST /sign-out":       signOut,
	"GET /welcome/{code}":  welcome,
	"POST /welcome/{code}": setPassword,
	"GET /language/{tag}":  setLanguage,
}

var private = map[string]page{
	"GET /{$}":                overview,
	"GET /inbox":              inbox,
	"GET /inbox/export.csv":   exportInbox,
	"GET /inbox/export.xlsx":  exportInbox,
	"GET /inbox/result":       showBulkResult,
	"GET /runs/export.csv":    withSearchText("/runs", exportRuns),
	"GET /runs/export.xlsx":   withSearchText("/runs", exportRuns),
	"GET /report":             report,
	"GET /inbox/settle":       previewSettling,
	"POST /inbox/settle":      settle,
	"GET /inbox/{action}":     previewBulk,
	"POST /inbox/{action}":    decideBulk,
	"GET /runs":               withSearchText("/runs", search),
	"POST /search":            submitSearch,
	"GET /runs/{id}/resend":   askBeforeResending,
	"GET /runs/{id}":          showRun,
	"POST /runs/{id}/decide":  decide,
	"POST /runs/{id}/reveal":  reveal,
	"GET /runs/{id}/correct":  correctionForm,
	"POST /runs/{id}/correct": correct,
	"GET /events":             withSearchText("/events", events),
	"GET /events/{id}":        showEvent,
	"GET /rejected":           rejected,
	"GET /shops/{shop}":       showShop,
	"GET /history":            showHistory,
	"GET /users":              showUsers,
	"POST /users":             addUser,
	"POST /users/{action}":    changeUser,
	"GET /reconciliation":     reconciliation,

	"POST /shops/{shop}/pause":                      pauseShop,
	"POST /shops/{shop}/resume":                     resumeShop,
	"POST /shops/{shop}/sources/{name}/discard":     discardRejected,
	"POST /shops/{shop}/destinations/{name}/pause":  pause,
	"POST /shops/{shop}/destinations/{name}/resume": resume,
	"POST /shops/{shop}/sources/{name}/reverify":    reverify,
	"POST /shops/{shop}/flows/{name}/reconcile":     reconcile,
}

// Handler serves every page.
func Handler(o Options) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /assets/{name}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "max-age=86400") // the pages name the version
		http.ServeFileFS(w, r, files, "assets/"+r.PathValue("name"))
	})
	for pattern, p := range public {
		mux.Handle(pattern, o.serve(p))
	}
	for pattern, p := range private {
		mux.Handle(pattern, o.serve(signedIn(p)))
	}
	mux.Handle("/", o.serve(func(*visit) error { return errNotFound }))
	protected := http.NewCrossOriginProtection().Handler(mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Referrer-Policy", "same-origin")
		protected.ServeHTTP(w, r)
	})
}

func (o Options) serve(p page) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := &visit{Options: o, w: w, r: r, Language: languageBeforeSignIn(r, o.Config.Get())}
		sessions := *o.Sessions
		sessions.Cookie.Secure = v.overTLS()
		sessions.ErrorFunc = func(_ http.ResponseWriter, _ *http.Request, err error) { v.fail(err) }
		sessions.LoadAndSave(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			v := &visit{Options: o, w: w, r: r, Language: v.Language}
			if err := p(v); err != nil {
				v.fail(err)
			}
		})).ServeHTTP(w, r)
	})
}

// overTLS reports whether the browser came by https, through a proxy that terminates TLS.
func (v *visit) overTLS() bool {
	return v.r.Header.Get("X-Forwarded-Proto") == "https" ||
		strings.TrimSuffix(v.Config.Get().Server.ConsoleURL, "/") == "https://"+v.r.Host
}
