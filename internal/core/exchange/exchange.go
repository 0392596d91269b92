// Package exchange keeps what an attempt sent and what came back, for people to read: without secrets, and bounded in
// bytes. No decision reads it.
package exchange

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// How many bytes are kept.
const (
	maxPath    = 1 << 10
	MaxRequest = 16 << 10
	MaxReply   = 4 << 10
	// UnitRoom is for all the attempts of one unit. The finished items of a step share StepRoom.
	UnitRoom = 32 << 10
	StepRoom = 128 << 10
)

// Clean takes the secrets out of an exchange, and cuts it to its limits. known hides the config's secrets.
func Clean(x *pb.Exchange, known *strings.Replacer) {
	// Known secrets go before the cut, since half of one would not be recognised.
	x.Path, x.Request, x.Reply = known.Replace(x.Path), known.Replace(x.Request), known.Replace(x.Reply)
	cut(x, maxPath, MaxRequest, MaxReply)
	var named Credentials
	x.Path, x.Request, x.Reply = named.Hide(x.Path), named.Hide(x.Request), named.Hide(x.Reply)
	cut(x, maxPath, MaxRequest, MaxReply) // a short secret is replaced by a longer mark
}

// Fit cuts the exchanges of a unit's attempts to room bytes in all. The newest is served first.
func Fit(attempts []*pb.Attempt, room int) {
	for _, attempt := range slices.Backward(attempts) {
		x := attempt.Exchange
		if x == nil {
			continue
		}
		path := min(len(x.Path), room)
		reply := min(len(x.Reply), max((room-path)/2, room-path-len(x.Request)))
		cut(x, path, room-path-reply, reply)
		room -= len(x.Path) + len(x.Request) + len(x.Reply)
	}
}

func cut(x *pb.Exchange, path, request, reply int) {
	if len(x.Request) > request {
		x.RequestSize = cmp.Or(x.RequestSize, uint32(len(x.Request)))
	}
	if len(x.Reply) > reply {
		x.ReplySize = cmp.Or(x.ReplySize, uint32(len(x.Reply)))
	}
	x.PathCut = x.PathCut || len(x.Path) > path
	x.Path, x.Request, x.Reply = Head(x.Path, path), Head(x.Request, request), Head(x.Reply, reply)
}

// Head returns at most limit bytes of text, as valid UTF-8. It ends between words, so that it holds no part of a name
// or a number, which masking would not recognise.
func Head(text string, limit int) string {
	if len(text) > limit {
		text = strings.Clone(text[:strings.LastIndexAny(text[:limit], ",&/?<>{}[]\"\n")+1]) // a copy lets the rest go
	}
	if !utf8.ValidString(text) {
		return strings.ToValidUTF8(text, "?")
	}
	return text
}
