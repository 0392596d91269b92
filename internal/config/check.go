package config

import (
	"fmt"
	"maps"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config/decode"
)

const (
	minAckWait = 200 * time.Millisecond
	minBody    = 1 << 10
	maxBody    = 5 << 20 // two such records, escaped, and their results fit the largest message
)

// check runs the checks that involve more than one value.
func (l *loader) check() {
	c := l.config
	l.checkServer(&c.Server)
	l.checkNATS(&c.NATS)
	for _, channel := range c.Channels {
		l.checkDestination(channel)
	}
	l.checkNotifyList(nil, c.Watchdog.Notify)
	flows := usedIDs{}
	for _, flow := range InOrder(c.Flows) {
		l.checkIdentity(flows, slugs, flow, flow.Name, &flow.RenamedFrom)
		l.completeCorrections(flow)
		l.checkFlow(flow)
	}
	shops := usedIDs{}
	for _, shop := range InOrder(c.Shops) {
		l.checkIdentity(shops, slugs, shop, shop.Slug, &shop.RenamedFrom)
		l.checkShop(shop)
	}
	l.checkSharedSecrets()
	l.reportUnknown()
	l.checkVarsRead()
	l.checkCorrectionVariables()
	if len(l.Problems) == 0 { // else an operation may not have been found
		l.checkOperationVariables()
	}
	if len(l.Problems) == 0 {
		l.checkCollisions()
		l.checkSomeoneIsTold()
	}
}

func (l *loader) checkServer(s *Server) {
	if s.MaxBody < minBody || s.MaxBody > maxBody {
		l.Refuse(&s.MaxBody, "`max_body` must be from 1KiB to 5MiB", "")
	}
	if s.Listen == s.Admin && !strings.HasSuffix(s.Listen, ":0") && l.Valid(&s.Listen) {
		l.Refuse(&s.Admin, "`listen` and `admin` are the same address", "give the console a port of its own")
	}
}

func (l *loader) checkNATS(n *NATS) {
	if n.AckWait.Duration < minAckWait {
		l.Refuse(&n.AckWait, "`ack_wait` must be at least 200ms", "")
	}
	host, _, _ := net.SplitHostPort(n.Listen)
	if ip, _ := netip.ParseAddr(host); !ip.IsLoopback() && host != "localhost" {
		l.Refuse(&n.Listen, "the embedded NATS server listens on loopback only",
			"write 127.0.0.1:4222; to use several machines, run a NATS server and set `url`")
	}
	if n.Replicas > 1 {
		l.needs(&n.Replicas, &n.URL, "the embedded server keeps one copy")
	}
	l.needs(&n.Credentials, &n.URL, "the embedded server makes its own credential")
	l.needs(&n.TLS, &n.URL, "the embedded server is reached over loopback")
	if n.TLS != nil {
		l.together(&n.TLS.Cert, &n.TLS.Key)
	}
}

func (l *loader) needs(field, other any, hint string) {
	if l.Written(field) && l.Absent(other) {
		l.Refuse(field, fmt.Sprintf("`%s` needs `%s`", l.Places[field].Key, l.Places[other].Key), hint)
	}
}

func (l *loader) together(a, b any) {
	l.needs(a, b, "give both or neither")
	l.needs(b, a, "give both or neither")
}

func (l *loader) excludes(field, other any, hint string) {
	if l.Written(field) && l.Written(other) && l.Valid(other) {
		l.Refuse(field, fmt.Sprintf("`%s` cannot go with `%s`", l.Places[field].Key, l.Places[other].Key), hint)
	}
}

// checkChoice reports whether a field holds one of the choices.
func (l *loader) checkChoice(field *string, choices []string) bool {
	if l.Valid(field) && !slices.Contains(choices, *field) {
		l.Refuse(field, fmt.Sprintf("`%s` cannot be %s", l.Places[field].Key, l.Quote(field)), decode.Suggest(*field, choices))
	}
	return l.Valid(field)
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// InOrder lists values by their names, so that what is reported of them is the same on each run.
func InOrder[V any](m map[string]V) (values []V) {
	for _, key := range sortedKeys(m) {
		values = append(values, m[key])
	}
	return values
}

// A nameRule says which characters one kind of name may have.
type nameRule struct {
	pattern *regexp.Regexp
	hint    string
}

var (
	slugs = nameRule{
		regexp.MustCompile(`^[a-z0-9-]{1,64}$`), "use up to 64 of a-z, 0-9 and -, such as hoa-my",
	}
	stepNames = nameRule{
		regexp.MustCompile(`^[a-z0-9_]{1,64}$`), "use up to 64 of a-z, 0-9 and _, such as stock_slip",
	}
)

func (l *loader) checkName(s nameRule, field any, name string) {
	if !s.pattern.MatchString(name) {
		l.Refuse(field, l.QuotePart(field, name)+" cannot be a name", s.hint)
	}
}

// usedIDs holds, for each ID in one scope, the field that uses it.
type usedIDs map[string]any

// checkIdentity checks that no two shops, flows or steps share their stored work.
func (l *loader) checkIdentity(taken usedIDs, s nameRule, named any, id string, renamedFrom *string) {
	l.checkName(s, named, id)
	if l.Written(renamedFrom) {
		named, id = renamedFrom, *renamedFrom
		l.checkName(s, named, id)
	}
	if other, clash := taken[id]; clash {
		l.Refuse(named, fmt.Sprintf("the name %s is also used at %s", l.QuotePart(named, id), l.Places[other].Position),
			"work is stored under the first name, so a name and a `renamed_from` are each taken for good")
	}
	taken[id] = named
}
