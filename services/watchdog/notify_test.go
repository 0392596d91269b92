package watchdog

import (
	"flag"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "6") // the tests mostly wait; the command line still overrides this
	goleak.VerifyTestMain(m)
}

func TestEachClassReachesItsAudienceWithoutWaitingForAPass(t *testing.T) {
	t.Parallel()
	f := setUp(t, "every: 50ms", "every: 1h")
	f.start()
	refused := f.admit(1, killed(run.ClassBusiness, "quantity is 0"))
	f.admit(2, killed(run.ClassAuth, "HTTP 401"))

	m := f.await(f.staff, "dead_letter", 1)
	require.Equal(t, "hoa", m.Shop)
	require.Equal(t, "https://motlan.example.vn/runs/"+refused.Id, m.Link)
	for _, fact := range []string{"Hoa Mỹ", "#1", "slip", "quantity is 0", "Lan", "open the link"} {
		require.Contains(t, m.Message, fact)
	}
	require.NotContains(t, m.Message, "motlan")
	require.Regexp(t, "(?s)HTTP 401.*motlan replay hoa_slip_", f.await(f.it, "dead_letter", 1).Message)
	f.awaitDeath(refused)
	require.Equal(t, 2, f.stored(bus.Notices))
}

func TestWithNoChannelADeadLetterIsLogged(t *testing.T) {
	t.Parallel()
	f := setUp(t, "notify: [staff]", "", ", notify: [it]", "")
	f.start()
	f.awaitDeath(f.admit(1, killed(run.ClassBusiness, "quantity is 0")))
	require.Regexp(t, "quantity is 0.*nobody to tell", f.logs.String())
}

var groupSize = regexp.MustCompile(`(\d+) more orders`)

func ordersIn(messages []message) (orders int) {
	for _, m := range messages {
		n := 1
		if match := groupSize.FindStringSubmatch(m.Message); match != nil {
			n, _ = strconv.Atoi(match[1])
		}
		orders += n
	}
	return orders
}

func TestTwoWatchdogsTellOf200DeadLettersInAHandfulOfMessages(t *testing.T) {
	t.Parallel()
	f := setUp(t, "ack_wait: 200ms", "ack_wait: 10s", "  slip:\n", "  slip:\n    label: '\"#\\(.id) \\(.customer.name) \\(.customer.phone)\"'\n")
	for key := range 200 {
		f.admit(key, func(r *pb.Run) {
			r.Label = f.labelOf(r)
			killed(run.ClassBusiness, fmt.Sprintf("HTTP 422: no product SKU-%d", key))(r)
		})
	}
	f.start()
	f.start()
	f.eventually("all are told of", func() bool { return ordersIn(f.staff.of("dead_letter")) >= 200 })
	messages := f.staff.of("dead_letter")
	require.Equal(t, 200, ordersIn(messages))
	require.LessOrEqual(t, len(messages), 5)
	for _, private := range personal {
		require.NotContains(t, fmt.Sprint(messages)+f.logs.String(), private)
	}
}

func TestANoticeOutlastsItsChannelAndARestartAndDelaysNoOtherChannel(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	f.staff.status.Store(http.StatusBadGateway)
	stop := f.start()
	f.admit(1, killed(run.ClassBusiness, "first"))
	f.awaitDeath(f.admit(2, killed(run.ClassBusiness, "second")))
	f.eventually("a failed try", func() bool { return f.staff.calls.Load() > 0 })
	f.admit(3, killed(run.ClassAuth, "HTTP 401"))
	f.await(f.it, "dead_letter", 1)
	stop()

	f.staff.status.Store(0)
	f.start()
	require.Contains(t, f.await(f.staff, "dead_letter", 1).Message, "first")
	require.Contains(t, f.await(f.staff, "dead_letter", 2).Message, "second")
}

func TestANoticeThatItsChannelRefusesGoesToTheTechnicalOne(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	f.staff.status.Store(http.StatusNotFound)
	f.start()
	f.admit(1, killed(run.ClassBusiness, "quantity is 0"))
	require.Regexp(t, `(?s)could not be sent to staff.*404.*quantity is 0`, f.await(f.it, "dead_letter", 1).Message)
}

func TestANoticeThatACrashLeftUnpublishedIsQueuedOnce(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	pending := &pb.Notice{Id: "one", Channels: []string{"hoa.staff", "_channels.it"}, Kind: "silence"}
	f.remember("alert.silence.hoa.web", &pb.Memo{Owed: []*pb.Notice{pending}})
	require.NoError(t, f.Bus.PublishNotice(t.Context(), &pb.Notice{Id: "one", Channels: []string{"hoa.staff"}}))

	_, err := f.idle().checker.Alerts.Load(t.Context())
	require.NoError(t, err)
	require.Equal(t, 2, f.stored(bus.Notices))
	require.Zero(t, f.stored(bus.Alerts.Stream()))
}

func TestADeadLetterThatAPersonHasDealtWithIsNotTold(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	f.change(f.admit(1, killed(run.ClassBusiness, "old")), func(r *pb.Run) error { return run.Dismiss(r, nil, run.Act{}) })
	_, err := f.Bus.JS.Publish(t.Context(), "motlan.dead.hoa.slip", []byte("damaged"))
	require.NoError(t, err)
	f.admit(2, killed(run.ClassBusiness, "new"))
	f.start()
	require.Contains(t, f.await(f.staff, "dead_letter", 1).Message, "new")
	require.Equal(t, 1, f.stored(bus.Notices))
}

func TestAChangeAfterAWriteIsToldOnce(t *testing.T) {
	t.Parallel()
	f := setUp(t, "  slip:\n", "  slip:\n    label: .customer.name\n")
	r := f.store(1, func(r *pb.Run) {
		run.Record(r, nil, run.Policy{}, run.AttemptEnd{Unit: run.Unit{Step: "write"}, Reply: run.Reply{Outcome: run.OK}}, f.Bus.Now())
		r.Label, r.Change = f.labelOf(r), &pb.Change{Cancelled: true, NoticeOnly: true, At: timestamppb.Now()}
	})
	f.start()
	f.start()
	require.True(t, strings.HasPrefix(f.await(f.staff, "changed", 1).Message, "[Hoa Mỹ] Order 1 was cancelled"))
	f.eventually("marked", func() bool { return f.get(r).Change.Told })
	require.Equal(t, 1, f.stored(bus.Notices))
}
