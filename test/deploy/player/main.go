// Player runs in a container of the Compose stack. It is the world around several shops, and plays the six failures
// on all of them at once. It prints a line for each failure.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/joho/godotenv"
	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/app"
	"github.com/motlan/motlan/internal/cli/demo"
	"github.com/motlan/motlan/internal/cli/play"
	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/datadir"
)

func main() {
	if err := playAll(context.Background()); err != nil {
		log.Fatal(err)
	}
}

// A world is what the shops share.
type world struct {
	bus       *bus.Bus
	console   api.Client
	receivers []string
	secret    string
	editing   sync.Mutex
}

func playAll(ctx context.Context) error {
	shops, err := strconv.Atoi(os.Args[1])
	if err != nil {
		return err
	}
	c, err := config.Load("motlan.yaml", app.Catalog)
	if err != nil {
		return err
	}
	w := &world{console: api.Client{Address: "console:8081"}, secret: string(c.Shops["shop-0"].Sources["web"].Secrets[0])}
	if w.bus, err = bus.Connect(c, zerolog.Nop()); err != nil {
		return err
	}
	if w.console.Token, err = datadir.ReadToken("/console", datadir.AdminToken); err != nil {
		return err
	}
	if w.receivers, err = net.LookupHost("receiver"); err != nil {
		return err
	}
	var plays errgroup.Group
	for n := range shops {
		plays.Go(func() error { return w.play(ctx, n) })
	}
	return plays.Wait()
}

func (w *world) play(ctx context.Context, n int) (err error) {
	slug, receiver := fmt.Sprint("shop-", n), w.receivers[n%len(w.receivers)]
	shop := demo.World{
		Services: play.Services{Shop: slug, JetStream: w.bus.JS, Console: w.console, Log: func() string { return logOf(slug) }},
		Sender:   standin.Shop{URL: "http://" + receiver + ":8080/hooks/" + slug + "/web", Secret: w.secret},
		AllowSilence: func(silence time.Duration) error {
			return w.set(ctx, fmt.Sprint("SILENCE_", n), silence.String())
		},
	}
	if shop.Warehouse, err = standin.OpenWarehouse(fmt.Sprint(":900", n), nil); err != nil {
		return err
	}
	if shop.Channel, err = standin.OpenChannel(fmt.Sprint(":910", n)); err != nil {
		return err
	}
	for _, failure := range play.Failures {
		holds, why := shop.Play(ctx, failure)
		word := "passed"
		if why != nil {
			word, err = fmt.Sprintf("FAILED (%v)", why), errors.New("not every failure was survived")
		}
		fmt.Printf("%s %s: %s: %s\n", slug, word, failure.Title(), holds)
	}
	return err
}

// logOf picks a shop's lines from the log that the test gathers.
func logOf(slug string) string {
	text, _ := os.ReadFile("services.log") // a log that is missing proves nothing, like an empty one
	var own strings.Builder
	for line := range strings.Lines(string(text)) {
		if strings.Contains(line, slug) {
			own.WriteString(line)
		}
	}
	return own.String()
}

// set changes a variable in .env, and has every service reload.
func (w *world) set(ctx context.Context, variable, value string) error {
	w.editing.Lock()
	defer w.editing.Unlock()
	env, err := godotenv.Read(".env")
	if err != nil {
		return err
	}
	env[variable] = value
	if err := godotenv.Write(env, ".env.new"); err != nil {
		return err
	}
	if err := os.Rename(".env.new", ".env"); err != nil { // a service may be reading
		return err
	}
	_, err = w.console.Reload(ctx, api.Reload{})
	return err
}
