package connectors

import (
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/outside"
)

const cancellation = `{"version": 2, "cancelled": true}`

func addCancellations(s *stage) {
	undoable := map[string]func() (to service, undone func() bool){
		"kiotviet create_order": func() (service, func() bool) {
			k := outside.NewKiotViet(s.t)
			return kiotVietOrders(k), func() bool { return k.Orders()[0].Cancelled() && k.Orders()[0].PaymentVoided }
		},
		"ghn create_shipment": func() (service, func() bool) {
			g := outside.NewGHN(s.t)
			return ghn(g), func() bool { return g.Shipments()[0].Cancelled }
		},
	}
	scripts := map[string]func(*play){
		"undone": func(p *play) {
			p.send(theOrder)
			p.requireDone(theOrder)
			p.send(theOrder, cancellation)
		},
		"undone in doubt": func(p *play) {
			p.NextWrite(outside.LoseReply)
			p.send(theOrder)
			p.await("the write", func() bool { return len(p.held()) > 0 })
			p.send(theOrder, cancellation)
		},
		"undo reply lost": func(p *play) {
			p.NextWrite(outside.Serve, outside.LoseReply)
			p.send(theOrder)
			p.awaitRun(theOrder, "done")
			p.send(theOrder, cancellation)
		},
		"undo request lost": func(p *play) {
			p.NextWrite(outside.Serve, outside.LoseRequest)
			p.send(theOrder)
			p.awaitRun(theOrder, "done")
			p.send(theOrder, cancellation)
		},
	}
	for name, open := range undoable {
		for how, script := range scripts {
			to, undone := open()
			s.add(name+" "+how, to, func(p *play) {
				script(p)
				run := p.awaitRun(theOrder, "closed", "dead", "changed")
				require.Equal(p, "closed", run.State, run.Reason)
				require.Equal(p, []string{operations[name].made}, p.held())
				require.True(p, undone())
				require.Zero(p, p.FaultsLeft())
			}, operations[name])
		}
	}

	g := outside.NewGHN(s.t)
	s.add("ghn refuses to cancel inside a 200", ghn(g), func(p *play) {
		p.send(theOrder)
		g.PickUp(p.requireDone(theOrder))
		p.send(theOrder, cancellation)
		run := p.awaitRun(theOrder, "closed", "dead")
		require.Equal(p, "business", run.Class, run.State)
		require.Contains(p, run.Reason, "Trạng thái đơn hàng không hợp lệ")
	}, operations["ghn create_shipment"])
}
