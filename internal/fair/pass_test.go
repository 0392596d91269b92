package fair

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAPassTakesUpANeighboursNewWorkWhileOneShopIsBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		failure, done := errors.New("failed"), make(chan string, 10)
		lists := [][]string{{"a1", "a2"}, {"a2", "b1"}, {"a2"}}
		err := Pass[string]{
			Shops: 2, Every: time.Second, ShopOf: func(item string) string { return item[:1] },
			List: func() (items []string, _ error) {
				items, lists = lists[0], lists[1:]
				return items, nil
			},
			Work: func(shop string, items []string) error {
				if shop == "a" {
					time.Sleep(2500 * time.Millisecond)
				}
				for _, item := range items {
					done <- item
				}
				return map[string]error{"b": failure}[shop]
			},
		}.Run()
		require.Equal(t, failure, err)
		require.Len(t, done, 3)
		require.Equal(t, []string{"b1", "a1", "a2"}, []string{<-done, <-done, <-done})
	})
}
