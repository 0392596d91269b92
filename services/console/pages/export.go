package pages

import (
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"

	"github.com/motlan/motlan/internal/api"
)

func exportInbox(v *visit) error {
	return v.download("motlan-inbox", api.ExportQuery{Inbox: true, RunQuery: api.RunQuery{
		Shop: v.Shop, Flow: v.Param("flow"), Class: v.Param("class"), Cause: v.Param("cause"),
	}})
}

func exportRuns(v *visit, text string) error {
	return v.download("motlan-orders", api.ExportQuery{RunQuery: v.runQuery(text)})
}

// download passes on the API's file, in the format with which the page's path ends.
func (v *visit) download(name string, q api.ExportQuery) error {
	q.Format = strings.TrimPrefix(path.Ext(v.r.URL.Path), ".")
	return v.client.Export(v.ctx(), q, func(file io.Reader) error {
		v.w.Header().Set("Content-Type", api.ExportTypes[q.Format])
		v.w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="%s.%s"`, name, q.Format))
		if _, err := io.Copy(v.w, file); err != nil {
			panic(http.ErrAbortHandler) // or what was sent would be taken for the whole
		}
		return nil
	})
}

// Export is the link to all of this page's list, as a file.
func (v *visit) Export(format string) string {
	query := v.r.URL.Query()
	query.Del("cursor")
	return strings.TrimSuffix(v.r.URL.Path+"/export."+format+"?"+query.Encode(), "?")
}
