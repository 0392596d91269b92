package privacy

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

const undoable = `
version: 1
watchdog: {every: 100ms}
shops:
  hoa:
    sources:
      forms: {platform: token, secrets: ["${SECRET}"], event: .type}
      trusted: {platform: token, secrets: ["${SECRET}-2"], reveal: true}
    destinations: {kho: {type: http, url: "${ECHO}"}, books: {type: http, url: "${WAREHOUSE}"}}
    flows: [slip, ask]
flows:
  slip:
    on: {source: forms, events: [order], updates: [cancel]}
    key: .f1
    label: '"\(.so) \(.f5)"'
    cancel_when: $event.type == "cancel"
    steps:
      - name: slip
        to: kho
        path: /slips
        body: {so: .so, for: .f5, note: .note}
        undo: {to: books, path: /voids, body: {order: $result.id, ref: '"\($sent.so) \($key)"'}}
      - {name: book, to: books, path: /slips, body: {order: $steps.slip.id, for: .f5}, undo: ignore}
  ask:
    on: {source: trusted}
    key: .so
    steps: [{name: slip, to: kho, path: /slips, body: .}]
`

func TestPersonalDataGoesWithItsEvent(t *testing.T) {
	t.Parallel()
	site := rig.New(t, undoable)
	site.Env = append(site.Env, "ECHO="+echo(t))
	server := site.Serve()
	ledger := func() string { return strings.Join(site.Messages("KV_RUNS"), "\n") }
	require.Empty(t, marksIn(post(t, server, "hoa/forms?wait=20s", rig.Secret, form("order", "DH-1"))))
	require.NotEmpty(t, marksIn(post(t, server, "hoa/trusted?wait=20s", rig.Secret+"-2", form("order", "DH-2"))), "its source has `reveal`")
	require.NotEmpty(t, marksIn(ledger()))

	site.Configure("retention: {events: 100ms}")
	site.Post("/reload", "{}")
	site.Await("the ledger to forget the buyer", func() bool { return marksIn(ledger()) == nil })

	site.Configure()
	site.Post("/reload", "{}")
	resent := form("order", "DH-1")
	resent["attempt"] = 2
	post(t, server, "hoa/forms?wait=20s", rig.Secret, resent)
	site.AwaitIdle()
	require.Len(t, site.Warehouse.Slips("slips", ""), 1)
	require.Empty(t, site.Inbox())
	post(t, server, "hoa/forms?wait=20s", rig.Secret, form("cancel", "DH-1"))
	var voids []standin.Slip
	site.Await("the undoing", func() bool { voids = site.Warehouse.Slips("voids", "PX-77"); return len(voids) == 1 })
	require.Equal(t, "DH-1 0903 77 11 22", voids[0].Ref)
}

func TestServeRefusesCredentialsThatAnybodyKnows(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop)
	site.Env = append(site.Env, "SECRET=replace-haravan-secret", "ADMIN_TOKEN=1")
	site.MustRun("check")
	said, err := site.Motlan("serve")
	require.Error(t, err)
	require.Contains(t, said, "`replace-haravan-secret` is published")
	require.Contains(t, said, "server.admin_token is easy to guess")
}

const byValue = `
version: 1
watchdog: {every: 100ms}
shops:
  hoa:
    sources: {forms: {platform: token, secrets: ["${SECRET}"], event: .type}}
    destinations: {books: {type: http, url: "${WAREHOUSE}"}}
    flows: [slip]
flows:
  slip:
    on: {source: forms, events: [order], updates: [edit]}
    key: .so
    steps:
      - {name: member, to: books, path: /members, once: .phone, body: {order: '"member"'}}
      - {name: invite, to: books, path: /invites, each: ".guests[]", item_key: $item, body: {order: .so, ref: $item}}
`

func TestValuesOfOnceAndItemKeyGoWithTheirEventAndStayWritten(t *testing.T) {
	t.Parallel()
	site := rig.New(t, byValue, "retention: {events: 100ms}")
	server := site.Serve()
	send := func(kind, number string, guests ...any) {
		post(t, server, "hoa/forms?wait=20s", rig.Secret, map[string]any{"type": kind, "so": number, "phone": phone, "guests": guests})
		site.AwaitIdle()
		site.Await("the ledger to forget the buyer", func() bool { return marksIn(strings.Join(site.Messages("KV_RUNS"), "\n")) == nil })
	}
	send("order", "DH-1", buyer)
	send("edit", "DH-1", buyer, "zyxna@example.vn")
	send("order", "DH-2", buyer)
	require.Len(t, site.Warehouse.Slips("members", ""), 1)
	require.Len(t, site.Warehouse.Slips("invites", "DH-1"), 2)
	require.Len(t, site.Runs("state=done"), 2)
	require.Empty(t, site.Inbox())
}
