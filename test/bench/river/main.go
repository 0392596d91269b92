// River is the baseline of `make bench`: one flow written by hand on River and PostgreSQL. A handler checks
// a webhook's signature and inserts a unique job, and a worker posts the slip. It prints its address once ready.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

const (
	workers     = 200
	connections = 8
)

func main() {
	database := flag.String("database", "", "PostgreSQL's URL")
	warehouse := flag.String("warehouse", "", "the warehouse's URL")
	secret := flag.String("secret", "", "the key that signs webhooks")
	flag.Parse()
	log.Fatal(serve(context.Background(), *database, *warehouse, *secret))
}

func serve(ctx context.Context, database, warehouse, secret string) error {
	pool, err := pgxpool.New(ctx, fmt.Sprintf("%s&pool_max_conns=%d", database, connections))
	if err != nil {
		return err
	}
	driver := riverpgxv5.New(pool)
	logger := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: logger})
	if err != nil {
		return err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}

	kinds := river.NewWorkers()
	river.AddWorker(kinds, newSlipWorker(warehouse))
	jobs, err := river.NewClient(driver, &river.Config{
		Logger:               logger,
		Workers:              kinds,
		Queues:               map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: workers}},
		FetchCooldown:        10 * time.Millisecond,
		FetchPollInterval:    100 * time.Millisecond,
		JobTimeout:           5 * time.Second,
		RescueStuckJobsAfter: 10 * time.Second, // by default, a job that a crash cut off waits an hour
	})
	if err != nil {
		return err
	}
	if err := jobs.Start(ctx); err != nil {
		return err
	}

	routes := http.NewServeMux()
	routes.Handle("POST /webhook", webhook([]byte(secret), startInserter(ctx, jobs)))
	routes.Handle("GET /idle", idle(pool))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Println(listener.Addr())
	return (&http.Server{Handler: routes, ReadHeaderTimeout: 5 * time.Second}).Serve(listener)
}

// idle answers 200 when no job is left, which tells the benchmark that the warehouse's count is final.
func idle(pool *pgxpool.Pool) http.HandlerFunc {
	const query = `SELECT EXISTS (SELECT FROM river_job WHERE state IN ('available', 'running', 'retryable', 'scheduled'))`
	return func(w http.ResponseWriter, r *http.Request) {
		var busy bool
		if err := pool.QueryRow(r.Context(), query).Scan(&busy); err != nil || busy {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}
}
