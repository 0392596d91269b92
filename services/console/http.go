package console

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/alexedwards/scs/v2"
	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/api"
	pb "github.com/motlan/motlan/proto/motlan/v1"
	"github.com/motlan/motlan/services/console/pages"
)

const (
	maxBody     = 32 << 20 // above any record that fits in a run
	bodyTimeout = time.Minute
)

func newHandler(ops *operations, people *accounts, sessions *scs.SessionManager) http.Handler {
	mux, calls := http.NewServeMux(), http.NewServeMux()
	mux.Handle("/api/", calls)
	mux.Handle("/", pages.Handler(pages.Options{
		Config: ops.Config, Users: people.users, Sessions: sessions, Log: ops.Log,
		Client: func(u *pb.User) api.Client { return clientFor(calls, u, ops.Log) },
	}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.Handle("GET /metrics", ops.Metrics.Handler(people.isAdmin))
	a := humago.NewWithPrefix(calls, api.Prefix, apiConfig())
	r := router{a, ops.Log}
	a.UseMiddleware(func(ctx huma.Context, next func(huma.Context)) {
		if ctx, err := people.authenticate(ctx); err != nil {
			status, detail := r.problem(ctx.Context(), ctx.Operation().OperationID, err)
			_ = huma.WriteErr(a, ctx, status, detail) // fails only if the caller has gone
		} else {
			next(ctx)
		}
	})
	ops.routes(r)
	people.routes(r)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if strings.HasPrefix(r.URL.Path, api.Prefix) {
			r.Header.Set("Content-Type", "application/json") // whatever `curl -d` calls it
		}
		mux.ServeHTTP(w, r)
	})
}

func apiConfig() huma.Config {
	c := huma.DefaultConfig("Motlan", "1")
	c.DocsPath, c.SchemasPath, c.CreateHooks = "", "", nil // the docs page would load scripts from outside
	c.Servers = []*huma.Server{{URL: api.Prefix}}
	c.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	c.Security = []map[string][]string{{"token": {}}}
	c.RejectUnknownQueryParameters = true // a misspelt filter must not list everything
	c.Transformers = []huma.Transformer{explainInvalid}
	return c
}

// explainInvalid puts what is wrong with a request in one sentence, and drops the copy of the request
// that huma would add.
func explainInvalid(_ huma.Context, _ string, body any) (any, error) {
	if problem, ok := body.(*huma.ErrorModel); ok && len(problem.Errors) > 0 {
		var causes []string
		for _, cause := range problem.Errors {
			cause.Value = nil
			causes = append(causes, strings.TrimPrefix(cause.Location+": "+cause.Message, ": "))
		}
		problem.Detail = strings.Join(causes, "; ") + "; see " + api.Prefix + "/openapi.json"
	}
	return body, nil
}

type router struct {
	api huma.API
	log zerolog.Logger
}

type response[Body any] struct{ Body Body }

// route serves an operation at a pattern such as "GET /runs".
func route[In, Out any](r router, id, pattern, summary string, operate func(context.Context, *In) (Out, error)) {
	method, path, _ := strings.Cut(pattern, " ")
	operation := huma.Operation{
		OperationID: id, Method: method, Path: path, Summary: summary,
		MaxBodyBytes: maxBody, BodyReadTimeout: bodyTimeout,
	}
	huma.Register(r.api, operation, func(ctx context.Context, in *In) (*response[Out], error) {
		ctx, cancel := context.WithTimeout(ctx, api.CallTimeout)
		defer cancel()
		out, err := operate(ctx, in)
		if err != nil {
			return nil, huma.NewError(r.problem(ctx, id, err))
		}
		return &response[Out]{out}, nil
	})
}
