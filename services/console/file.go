package console

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/motlan/motlan/internal/api"
)

// A file is an answer that is written as it is made, once nothing is left to refuse.
type file struct {
	name, format string
	write        func(context.Context, io.Writer) error
}

// routeFile is route for an operation that answers with a file.
func routeFile[In any](r router, id, pattern, summary string, operate func(context.Context, *In) (file, error)) {
	method, path, _ := strings.Cut(pattern, " ")
	content := map[string]*huma.MediaType{}
	for _, mediaType := range api.ExportTypes {
		content[mediaType] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}
	}
	operation := huma.Operation{
		OperationID: id, Method: method, Path: path, Summary: summary, BodyReadTimeout: bodyTimeout,
		Responses: map[string]*huma.Response{"200": {Description: "The file", Content: content}},
	}
	huma.Register(r.api, operation, func(ctx context.Context, in *In) (*huma.StreamResponse, error) {
		checking, cancel := context.WithTimeout(ctx, api.CallTimeout)
		defer cancel()
		f, err := operate(checking, in)
		if err != nil {
			return nil, huma.NewError(r.problem(checking, id, err))
		}
		return &huma.StreamResponse{Body: func(response huma.Context) {
			writing, cancel := context.WithTimeout(ctx, api.CallTimeout)
			defer cancel()
			response.SetHeader("Content-Type", api.ExportTypes[f.format])
			response.SetHeader("Content-Disposition", fmt.Sprintf(`attachment; filename="%s.%s"`, f.name, f.format))
			if err := f.write(writing, response.BodyWriter()); err != nil {
				r.log.Warn().Err(err).Str("operation", id).Msg("a file broke off")
				panic(http.ErrAbortHandler) // or what was sent would be taken for the whole
			}
		}}, nil
	})
}
