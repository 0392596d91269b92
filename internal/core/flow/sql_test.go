package flow

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
)

func TestSentHasTheFieldsThatAStatementReads(t *testing.T) {
	const record = `{"buyer":{"id":5,"tier":1},"id":7,"other":0,"total":1.50}`
	scope := expr.Scope{
		Record: Stored(record), Item: Stored(`{"id": 70, "quantity": 2, "buyer": {"id": 6}}`), Steps: Stored(`{"price": [{"amount": 9}]}`),
	}
	for statement, want := range map[string]string{
		`\(.total) \(.buyer.id) \(.absent?) \($shop)`:                       `{"buyer":{"id":5},"total":1.50}`,
		`\($item.id) \(.id) \(0 - $item.quantity * $steps.price[0].amount)`: `{"id":70,"price":[{"amount":9}],"quantity":2}`,
		`\(.) \($item.buyer.id)`:                                            `{"buyer":{"id":6,"tier":1},"id":7,"other":0,"total":1.50}`,
	} {
		sql, err := expr.ParseTemplate(statement)
		require.NoError(t, err)
		require.Equal(t, want, ownBody(&config.Step{SQL: sql, Parts: []config.Part{{Key: "sql", Content: true, Template: sql}}}, scope), statement)
	}
	require.Equal(t, record, expr.Encode(scope.Record), "the record is untouched")
}
