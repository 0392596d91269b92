package main

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"io"
	"log"
	"net/http"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
)

const maxBody = 1 << 20

// webhook answers 200 only once the order's job is committed.
func webhook(secret []byte, inserts chan<- insert) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
		if err != nil {
			http.Error(w, "unreadable body", http.StatusBadRequest)
			return
		}
		mac := hmac.New(sha256.New, secret)
		mac.Write(body)
		signature, err := base64.StdEncoding.DecodeString(r.Header.Get("X-Haravan-Hmacsha256"))
		if err != nil || !hmac.Equal(signature, mac.Sum(nil)) {
			http.Error(w, "bad signature", http.StatusUnauthorized)
			return
		}
		var order struct{ ID int64 }
		if json.Unmarshal(body, &order) != nil || order.ID == 0 {
			http.Error(w, "no order id", http.StatusBadRequest)
			return
		}
		committed := make(chan error, 1)
		inserts <- insert{slipJob{order.ID, body}, committed}
		if err := <-committed; err != nil {
			log.Print(err)
			http.Error(w, "not stored", http.StatusServiceUnavailable)
		}
	}
}

type insert struct {
	job       slipJob
	committed chan<- error
}

// startInserter commits all the webhooks that are waiting in one transaction.
func startInserter(ctx context.Context, jobs *river.Client[pgx.Tx]) chan<- insert {
	inserts := make(chan insert, 256)
	go func() {
		for first := range inserts {
			group := []insert{first}
			for range len(inserts) {
				group = append(group, <-inserts)
			}
			_, err := jobs.InsertMany(ctx, distinct(group))
			for _, each := range group {
				each.committed <- err
			}
		}
	}()
	return inserts
}

// distinct drops resends, since one statement may not hold a unique key twice.
func distinct(group []insert) (rows []river.InsertManyParams) {
	seen := map[int64]bool{}
	for _, each := range group {
		if !seen[each.job.OrderID] {
			seen[each.job.OrderID] = true
			rows = append(rows, river.InsertManyParams{Args: each.job})
		}
	}
	return rows
}
