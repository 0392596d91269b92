package console_test

import (
	"net/url"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/core/run"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func TestAPersonTicksTheWritesThatAreThere(t *testing.T) {
	f := setUp(t)
	lan := f.hire("Lan", "operator", "hoa")
	there, absent := f.answer(f.order(1), lost), f.answer(f.order(2), lost)
	f.status()
	require.Contains(t, lan.get("/inbox").text, "/inbox/settle")
	const path = "/inbox/settle?shop=hoa"
	form := url.Values{"run": {there}}
	for _, input := range regexp.MustCompile(`name="(listed|deaths\.[^"]+)" value="(.*?)"`).FindAllStringSubmatch(lan.get(path).text, -1) {
		form.Add(input[1], input[2])
	}
	require.Contains(t, lan.post(path, form).text, "Confirmed: 1. Written now: 0.")
	require.Equal(t, pb.Action_ACTION_CONFIRM, f.stored(there).Decisions[0].Action)
	require.Equal(t, run.Dead, f.stored(absent).State, "only a person's word sends it again")

	form.Set("rest", "absent")
	require.Contains(t, lan.post(path, form).text, "Confirmed: 0. Written now: 1.")
	f.answer(absent, lost)
	require.Contains(t, lan.post(path, form).text, "Confirmed: 0. Written now: 0.", "the form is for the death that it showed")
}
