package connectors

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/outside"
)

// addNeighbours loses a write's request where the service holds something like it, which a lookup must pass over.
func addNeighbours(s *stage) {
	for _, name := range []string{"kiotviet create_order", "kiotviet add_customer", "sheets add_row", "lark-base add_row"} {
		o := operations[name]
		s.add(name+" beside a longer key", o.open(s), func(p *play) {
			p.send("1001", `{"customer": "KH1001", "phone": "0907654321"}`)
			p.requireDone("1001")
			p.NextWrite(outside.LoseRequest)
			p.send(theOrder)
			p.requireDone(theOrder)
			require.Len(p, p.held(), 2)
		}, o)
		if name == "kiotviet add_customer" { // the same customer twice is one customer
			continue
		}
		s.add(name+" beside its twin", o.open(s), func(p *play) {
			p.NextWrite(outside.Serve, outside.LoseRequest)
			p.send(theOrder)
			p.requireDone(theOrder)
			require.Len(p, p.held(), 2)
		}, o, o)
	}
}

func addKiotVietLookups(s *stage) {
	busy := outside.NewKiotViet(s.t)
	others := func(at time.Time) {
		for range 150 {
			busy.AddOrder(outside.KiotVietOrder{BranchID: 40112, Description: "Haravan #100 [100]"}, at)
		}
	}
	s.add("kiotviet order on a middle page", kiotVietOrders(busy), func(p *play) {
		others(time.Now().Add(-time.Hour))
		p.NextWrite(func(x *outside.Exchange) outside.Reply {
			outside.Serve(x)
			others(time.Now())
			return outside.LoseRequest(x)
		})
		p.send(theOrder)
		require.Equal(p, "DH000151", p.requireDone(theOrder))
		require.Len(p, p.held(), 301)
	}, operations["kiotviet create_order"])

	for name, known := range map[string]outside.KiotVietCustomer{
		"code":  {Code: "KH100", Name: "Hằng"},
		"phone": {Code: "KH000042", Name: "Hằng", Phone: "0901234567"},
	} {
		k := outside.NewKiotViet(s.t)
		k.AddCustomer(outside.KiotVietCustomer{Code: "KH1001", Name: "Lan", Phone: "0907654321"})
		id := k.AddCustomer(known)
		s.add("kiotviet customer known by "+name, kiotVietCustomers(k), func(p *play) {
			p.send(theOrder)
			require.Equal(p, fmt.Sprint(id), p.requireDone(theOrder))
			require.Len(p, p.held(), 2)
		}, operations["kiotviet add_customer"])
	}
}

func addLarkLookups(s *stage) {
	o, forgetful, blind := operations["lark-base add_row"], s.newLarkBase(), s.newLarkBase()
	s.add("lark forgets the client token", larkBase(forgetful), func(p *play) {
		p.NextWrite(func(x *outside.Exchange) outside.Reply {
			outside.Serve(x)
			forgetful.ForgetClientTokens()
			return outside.LoseRequest(x)
		})
		p.send(theOrder)
		p.requireOnce(o)
	}, o)
	s.add("lark hides the row and refuses the repeat", larkBase(blind), func(p *play) {
		blind.HideRecords()
		p.NextWrite(outside.LoseReply)
		p.send(theOrder)
		p.await("the repeat", func() bool { return blind.Repeats() > 0 })
		p.awaitRun(theOrder, "waiting", "dead")
		require.Len(p, p.held(), 1)
		require.Equal(p, 1, p.Logins(), "the 403 is not about the token")
	}, o)
}

// addFalseRefusals has a service write and then answer with an error, while the order is edited. The service keeps the
// old values, so a person must be told.
func addFalseRefusals(s *stage) {
	const edit = `{"version": 2, "quantity": 8}`
	for name, c := range map[string]struct {
		operation string
		reply     outside.Reply
	}{
		"s-invoice general": {"s-invoice issue_invoice", outside.JSON(500, outside.Object{"code": 500, "message": "GENERAL"})},
		"meinvoice call":    {"meinvoice issue_invoice", outside.OK(outside.Object{"success": false, "errorCode": "Exception"})},
		"meinvoice row":     {"meinvoice issue_invoice", outside.MeInvoiceRows(outside.Object{"ErrorCode": "Exception"})},
		"ghtk":              {"ghtk create_shipment", outside.OK(outside.Object{"success": false, "message": "Có lỗi xảy ra"})},
	} {
		o := operations[c.operation]
		s.add(name+" errs after writing", o.open(s), func(p *play) {
			edited := make(chan struct{})
			p.NextWrite(func(x *outside.Exchange) outside.Reply {
				outside.Serve(x)
				<-edited
				return c.reply
			})
			p.send(theOrder)
			func() {
				defer close(edited)
				p.await("the write", func() bool { return len(p.held()) > 0 })
				p.send(theOrder, edit)
			}()
			run := p.awaitRun(theOrder, "done", "dead")
			if run.State == "dead" { // the refusal came before the edit, which would make a replay that it met fail
				p.await("the edit", func() bool {
					var shown struct{ Revision int }
					_ = json.Unmarshal([]byte(p.stage.Call(http.MethodGet, "/runs/"+run.ID, "").Body), &shown)
					return shown.Revision > 1
				})
				p.replay(run)
			}
			p.awaitRun(theOrder, "changed")
			require.Equal(p, []string{o.made}, p.held())
		}, o)
	}
}

func addUntrustedReplies(s *stage) {
	o := operations["meinvoice issue_invoice"]
	s.add("meinvoice asks for the same call again", o.open(s), func(p *play) {
		p.NextWrite(outside.Answer(outside.MeInvoiceRows(outside.Object{"ErrorCode": "InvoiceNumberNotCotinuous"})))
		p.send(theOrder)
		p.requireOnce(o)
	}, o)

	invoice := operations["s-invoice issue_invoice"]
	s.add("s-invoice refuses a token in xml", invoice.open(s), func(p *play) {
		p.NextWrite(outside.ExpireToken)
		p.send(theOrder)
		p.requireDone(theOrder)
		p.NextWrite(outside.ExpireToken)
		p.send("101")
		p.requireDone("101")
		require.Len(p, p.held(), 2)
	}, invoice)

	message := operations["zalo-zns send_template"]
	s.add("zalo does not know what went wrong", message.open(s), func(p *play) {
		p.NextWrite(func(x *outside.Exchange) outside.Reply {
			outside.Serve(x)
			return outside.ZaloError(-100, "Unknown error")
		})
		p.send(theOrder)
		p.requireDead(theOrder, "unknown")
		require.Len(p, p.held(), 1)
	}, message)

	// This shows that the contract's overlap can fail: the same call, with a guard that does not wait.
	hasty := operation{result: ".result.invoiceNo", step: `repeatable: true,
		path: /services/einvoiceapplication/api/InvoiceAPI/InvoiceWS/createInvoice/` + outside.TaxCode + `,
		body: {generalInvoiceInfo: {templateCode: '"1/001"', invoiceSeries: .series, transactionUuid: $step_key}, buyerInfo: '{}', itemInfo: '[]'}`}
	s.add("s-invoice issues twice for a hasty retry", invoice.open(s), func(p *play) {
		p.NextWrite(outside.Slow(time.Minute))
		p.send(theOrder)
		p.await("the retry's invoice", func() bool { return len(p.held()) == 1 })
		p.FinishSlowCalls()
		require.Len(p, p.held(), 2)
	}, hasty)
}
