package receiver

import (
	"fmt"
	"net/http"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/platform"
)

// Standby answers in the receiver's place while that is being replaced. It asks for every webhook to be sent again.
func Standby(live *config.Live) http.Handler {
	refuse := func(w http.ResponseWriter, r *http.Request) {
		answers := platform.GuessAnswers(r.Header)
		if c := callOf(live.Get(), r); c.source != nil {
			answers = platform.AnswersOf(c.source)
		}
		cannotStore.writeTo(w, answers)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/hooks/{shop}/{source}", refuse)
	mux.HandleFunc("/hooks/{shop}/{source}/{$}", refuse)
	mux.HandleFunc("GET /healthz", alive)
	mux.HandleFunc("/", refuse)
	return mux
}

func alive(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") }
