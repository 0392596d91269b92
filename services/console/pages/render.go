package pages

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"

	"github.com/motlan/motlan/internal/api"
)

var errNotFound = &api.Error{Status: http.StatusNotFound}

// templates holds each page by name, parsed together with the files whose names begin with "_".
var templates = sync.OnceValue(func() map[string]*template.Template {
	style, _ := files.ReadFile("assets/console.css") // compiled in, like all that is read here
	shared := template.Must(template.New("").Funcs(template.FuncMap{
		"styleVersion": func() uint32 { return crc32.ChecksumIEEE(style) },
		"dotted":       func(path []string) string { return strings.Join(path, ".") },
		"hasSuffix":    strings.HasSuffix,
		"join":         strings.Join,
		"item":         itemName,
		"plainText":    plainText,
		"lastCall":     lastCall,
		"order":        orderName,
	}).ParseFS(files, "templates/_*.html"))
	names, _ := fs.Glob(files, "templates/[a-z]*.html")
	parsed := map[string]*template.Template{}
	for _, name := range names {
		own := template.Must(shared.Clone())
		parsed[strings.TrimSuffix(path.Base(name), ".html")] = template.Must(own.ParseFS(files, name))
	}
	return parsed
})

// orderName is what staff call a run.
func orderName(r api.Run) string { return cmp.Or(r.Label, r.Key) }

// A view is what a template gets: the visit, and the thing to show.
type view struct {
	*visit
	It any
	// RunShop is the shop of the run that It is a part of, if It does not say.
	RunShop string
}

// With is the view for a part of the page.
func (v *visit) With(it any) view { return view{visit: v, It: it} }

// WithPart is With for a part of a shop's run.
func (v *visit) WithPart(shop string, it any) view { return view{v, it, shop} }

func (v *visit) render(name string, it any) error { return v.renderAs(http.StatusOK, name, it) }

func (v *visit) renderAs(status int, name string, it any) error {
	var html bytes.Buffer
	if err := templates()[name].ExecuteTemplate(&html, "layout", v.With(it)); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = html.WriteTo(v.w) // fails only if the visitor has gone
	return nil
}

// An errorText is a refusal in the visitor's words. Detail is the API's, which words it in the same language.
type errorText struct{ Title, Text, Detail string }

func (v *visit) explain(refused *api.Error) *errorText {
	id, detail := "error.invalid", refused.Detail
	switch refused.Status {
	case http.StatusNotFound:
		id, detail = "error.s404", ""
	case http.StatusForbidden, http.StatusConflict, http.StatusServiceUnavailable:
		id = fmt.Sprint("error.s", refused.Status)
	}
	return &errorText{v.T(id + ".title"), v.T(id + ".text"), detail}
}

func (v *visit) fail(err error) {
	refused, ok := errors.AsType[*api.Error](err)
	if !ok {
		v.Log.Warn().Err(err).Str("page", v.r.Pattern).Msg("a page failed") // not the path, which may hold a link's code
		refused = &api.Error{Status: http.StatusServiceUnavailable}
	}
	if err := v.renderAs(refused.Status, "error", v.explain(refused)); err != nil {
		http.Error(v.w, http.StatusText(refused.Status), refused.Status)
	}
}
