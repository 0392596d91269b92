package exchange

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/expr"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

var known = mask.SecretHider([]string{"known/secret"})

func TestNoSecretIsKept(t *testing.T) {
	for sent, kept := range map[string]string{
		`{"a":"known/secret","sku":"KEM"}`:                     `{"a":"[secret]","sku":"KEM"}`,
		`/slips?a=known%2Fsecret&access_token=abcdef&key=1042`: `/slips?a=[secret]&access_token=[secret]&key=1042`,
		`{"auth":{"pin":1234},"b":"abcdef","token":"abcdef"}`:  `{"auth":{"pin":"[secret]"},"b":"[secret]","token":"[secret]"}`,
		`{"url":"https://a.vn/?sig=abc&n=1"}`:                  `{"url":"https://a.vn/?sig=[secret]&n=1"}`,
		`{"data":"{\"apiKey\":\"abc\"}"}`:                      `{"data":"{\"apiKey\":\"[secret]\"}"}`,
		`<a:Password t="x">p w</a:Password><n sign="s">1</n>`:  `<a:Password t="x">[secret]</a:Password><n sign="[secret]">1</n>`,
		`{"author":"An","design":"hoa","total_tokens":7}`:      `{"author":"An","design":"hoa","total_tokens":7}`,
	} {
		x := &pb.Exchange{Path: sent, Request: sent, Reply: sent}
		Clean(x, known)
		require.Equal(t, []string{kept, kept, kept}, []string{x.Path, x.Request, x.Reply})
	}
	x := &pb.Exchange{Request: "password=hunter22", Reply: "hunter22 is wrong\xff"}
	Clean(x, known)
	require.Equal(t, "[secret] is wrong?", x.Reply)
}

func TestACutBodyHasOnlyWholeValues(t *testing.T) {
	const body = `{"items":[{"n":12345,"sku":"a\"],"},{"n":12345,"sku":"b"}],"phone":"0912345678"}`
	for limit := 1; limit < len(body); limit++ {
		value, isJSON := Decode(Head(body, limit))
		require.True(t, isJSON, limit)
		require.NotRegexp(t, `:1\d{0,3}\D|091`, expr.Encode(value))
	}
	value, _ := Decode(Head(body, len(body)-5))
	require.JSONEq(t, `{"items":[{"n":12345,"sku":"a\"],"},{"n":12345,"sku":"b"}]}`, expr.Encode(value))
	_, isJSON := Decode("[kho] out of stock")
	require.False(t, isJSON)
}

func TestTheNewestAttemptsKeepTheirBodies(t *testing.T) {
	large := "[" + strings.Repeat(`"đơn",`, 20_000) + "1]"
	var attempts []*pb.Attempt
	for range 20 {
		x := &pb.Exchange{Path: "/slips", Request: large, Reply: large}
		Clean(x, known)
		attempts = append(attempts, &pb.Attempt{Exchange: x}, &pb.Attempt{})
	}
	Fit(attempts, UnitRoom)
	size := 0
	for _, a := range attempts {
		size += len(a.Exchange.GetPath()) + len(a.Exchange.GetRequest()) + len(a.Exchange.GetReply())
	}
	require.InDelta(t, UnitRoom-10, size, 10)
	newest, oldest := attempts[38].Exchange, attempts[0].Exchange
	require.InDelta(t, MaxRequest, len(newest.Request), 10)
	require.InDelta(t, MaxReply, len(newest.Reply), 10)
	require.Empty(t, oldest.Request)
	require.EqualValues(t, len(large), oldest.RequestSize)
}
