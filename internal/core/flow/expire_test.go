package flow

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/run"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func TestExpireKeepsWhatIsHarmlessOrStillRead(t *testing.T) {
	c := configtest.Load(t, `
version: 1
shops:
  shop:
    sources: {web: {platform: token, secrets: [secret]}}
    destinations: {kho: {type: http, url: "http://kho.test"}}
    flows: [slip]
flows:
  slip:
    on: {source: web, events: [created], updates: [cancelled]}
    key: .phone
    cancel_when: $event.type == "cancelled"
    steps:
      - name: write
        to: kho
        path: /slips
        body: {for: .name, bin: .bin}
        undo: {path: '/slips/\($result.handle)/void', body: {bin: $sent.bin}}
      - {name: tell, to: kho, path: /notes, body: {desk: $steps.write.desk.label}}
`)
	r := &pb.Run{
		Shop: "shop", Flow: "slip", Key: "0903112233", MaskedKey: "***", State: run.Done, Input: &pb.Input{},
		Summary: &pb.Summary{Total: "5", Contacts: []string{"0903112233"}},
		Steps: []*pb.Step{{
			Name: "write", Done: true, Sent: &pb.Sent{Fingerprint: "f", Body: `{"for":"Lê An","bin":"kệ trên"}`},
			Result: `{"id":7,"phieu":"PX-7","handle":"abc","desk":{"label":"bàn một","by":"Bình"},"to":["Lê An"],"0903112233":{"qty":1}}`,
		}},
	}
	Expire(c, r)
	require.JSONEq(t, `{"id":7,"phieu":"PX-7","handle":"abc","desk":{"label":"bàn một"}}`, r.Steps[0].Result)
	require.JSONEq(t, `{"bin":"kệ trên"}`, r.Steps[0].Sent.Body)
	require.NotContains(t, r.String(), "0903112233")
	require.Nil(t, run.PersonalSince(r))
}
