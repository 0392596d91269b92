package watchdog

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func TestEachKindOfChatGetsANoticeAfterAnErrorInsideA200(t *testing.T) {
	t.Parallel()
	for kind, c := range map[string]struct{ fields, refusal, success string }{
		"slack":    {"", `{"ok":false}`, "ok"},
		"teams":    {"", "Microsoft Teams endpoint returned HTTP error 429", "1"},
		"lark":     {", secret: lark-secret", `{"code":11232}`, `{"code":0}`},
		"telegram": {", token: bot-token, chat: '-100'", `{"ok":false,"error_code":429}`, `{"ok":true}`},
		"zalo":     {", token: bot-token, chat: '7'", `{"ok":false,"error_code":429}`, `{"ok":true}`},
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			replies, posts := make(chan string, 2), make(chan string, 100)
			replies <- c.refusal
			replies <- c.success
			close(replies)
			chat := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				posts <- string(body)
				fmt.Fprint(w, <-replies)
			}))
			t.Cleanup(chat.Close)
			f := setUp(t, `{type: webhook, url: "STAFF_URL"`, fmt.Sprintf("{type: %s, url: %q%s", kind, chat.URL, c.fields),
				"language: en", "language: vi")
			f.start()
			r := f.admit(1, killed(run.ClassBusiness, "Số lượng phải lớn hơn 0"))
			f.eventually("the channel takes it", func() bool { return f.settled("hoa_staff") == 1 })

			require.Len(t, posts, 2)
			<-posts
			post := <-posts
			for _, fact := range []string{"[Hoa Mỹ] Đơn #1", "Số lượng phải lớn hơn 0", "https://motlan.example.vn/", r.Id} {
				require.Contains(t, post, fact)
			}
		})
	}
}

// settled is the sequence up to which a channel's consumer is done with NOTICES.
func (f *fixture) settled(consumer string) uint64 {
	c, err := f.Bus.JS.Consumer(f.Context(), bus.Notices, consumer)
	if err != nil {
		return 0
	}
	return c.CachedInfo().AckFloor.Stream
}

// late is a delivery after so many attempts that the channel counts as down.
type late struct{ jetstream.Msg }

func (w late) Metadata() (*jetstream.MsgMetadata, error) {
	meta, err := w.Msg.Metadata()
	if err == nil {
		meta.NumDelivered += 100
	}
	return meta, err
}

func (w late) NakWithDelay(time.Duration) error { return w.Nak() }

// stayDown makes two late tries at the first notice of a channel that does not take it.
func (f *fixture) stayDown(id string) {
	ctx, cancel := context.WithCancel(f.Context())
	defer cancel()
	w, c, tries := f.idle(), f.Config.Get(), 0
	require.NoError(f, f.Bus.TakeNotices(ctx, id, func(msg jetstream.Msg) {
		w.notifier.Deliver(ctx, c, alert.AllChannels(c)[id], late{msg})
		if tries++; tries == 2 {
			cancel()
		}
	}))
}

func (f *fixture) post(shop, text string, channels ...string) {
	require.NoError(f, f.Bus.PublishNotice(f.Context(), &pb.Notice{
		Id: text, Kind: "changed", Shop: shop, Message: text, Channels: channels,
	}))
}

func TestAllThatWaitsForAChannelThatStaysDownIsForwardedOnce(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	f.post("hoa", "delivered", "hoa.staff")
	stop := f.start()
	f.await(f.staff, "changed", 1)
	stop()
	f.staff.status.Store(http.StatusForbidden) // as when a bot is removed from its group
	f.post("hoa", "first", "hoa.staff")
	f.post("hoa", "second", "hoa.staff")
	f.post("hoa", "for both", "hoa.staff", "_channels.it")
	f.stayDown("hoa.staff")
	require.Equal(t, 5+2, f.stored(bus.Notices))

	f.staff.status.Store(0)
	f.start()
	require.Regexp(t, `(?s)could not be sent to staff.*403.*first$`, f.await(f.it, "changed", 2).Message)
	require.Regexp(t, `(?s)could not be sent to staff.*second$`, f.await(f.it, "changed", 3).Message)
	require.Equal(t, "for both", f.await(f.staff, "changed", 4).Message, "the channel still gets its own")
}

func TestAShopHearsWhatItsOnlyTechnicalChannelDoesNotTake(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	f.it.status.Store(http.StatusBadGateway)
	f.post("", "about other shops too", "_channels.it")
	f.post("hoa", "about this shop", "_channels.it")
	f.stayDown("_channels.it")
	require.Equal(t, 2+1, f.stored(bus.Notices))
	require.Regexp(t, "about other shops too.*nobody to tell", f.logs.String())

	f.start()
	require.Regexp(t, `(?s)could not be sent to it.*about this shop$`, f.await(f.staff, "changed", 1).Message)
}
