package examples

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	toDirector  = "giamdoc@truongson.example: Đề nghị thanh toán "
	sent        = "Đã gửi thư xin duyệt."
	alreadySent = "Đề nghị này đã được gửi trước đó."
)

func startButton(t *testing.T) (*example, *mailServer) {
	t.Parallel()
	office := newMailServer(t)
	addresses := env{"SMTP_HOST": "127.0.0.1", "SMTP_PORT": office.port, "SMTP_TLS": "none", "SMTP_PASSWORD": "the-smtp-password"}
	return start(t, "approval-button", addresses, hurry("truong-son", "office")), office
}

// openSheet is an accountant with the sample's row selected, after an edit.
func openSheet(e *example, accountant, edit string) script {
	s := loadScript(e.t, "approval-button/button.gs", map[string]string{
		"MOTLAN_URL": e.hook("truong-son/button"), "MOTLAN_TOKEN": e.env["BUTTON_TOKEN"],
	})
	s.eval(`state.rows = [['Số', 'Công trình', 'Nhà cung cấp', 'Số tiền'], ` +
		e.sample(edit+" | [.number, .site, .supplier, .amount]") + `]; state.user = '` + accountant + `@truongson.example'`)
	return s
}

// click clicks again when the script asks for that, as it may on a slow machine, and gives the last message.
const click = `var clicks = 0, shown;
	do { requestApproval(); shown = state.alerts.pop() } while (++clicks < 5 && /mã 503|đang gửi/.test(shown));
	shown`

func TestTwoAccountantsClickAndOneEmailGoes(t *testing.T) {
	e, office := startButton(t)
	e.try("approval")
	sheets := []script{openSheet(e, "thao", "."), openSheet(e, "quan", `.number = " dn-test-1"`)}
	shown := make([]string, len(sheets))
	var clicks sync.WaitGroup
	for i, s := range sheets {
		clicks.Go(func() {
			if value, err := s.RunString(click); assert.NoError(t, err) {
				shown[i] = value.String()
			}
		})
	}
	clicks.Wait()
	require.Contains(t, shown, alreadySent)
	if sheets[0].eval("clicks") == "1" && sheets[1].eval("clicks") == "1" { // a second click never reads "sent"
		require.Contains(t, shown, sent)
	}
	for _, s := range sheets {
		require.Equal(t, alreadySent, s.eval(click))
	}
	e.send("truong-son/button", "", e.sample("."))
	require.Equal(t, alreadySent, openSheet(e, "thao", ".amount = 1").eval(click))
	e.Await("the notice of the change", func() bool { return len(office.with("DN-TEST-1 bị sửa")) == 1 })

	letters := office.with(toDirector)
	require.Len(t, letters, 1)
	require.Contains(t, letters[0], toDirector+"DN-TEST-1: Cầu Bến Lội\n")
	require.Contains(t, letters[0], "Nhà cung cấp: Thép Đông Á")
	require.Contains(t, letters[0], "Số tiền: 184500000")
}

func TestButtonSaysWhatWentWrong(t *testing.T) {
	e, office := startButton(t)
	require.Contains(t, openSheet(e, "thao", `.number = ""`).eval(click), "Hãy chọn một dòng")
	require.Contains(t, openSheet(e, "thao", ".").eval("properties.MOTLAN_TOKEN = 'old'; "+click), "mã 401")

	require.Contains(t, openSheet(e, "thao", `.amount = ""`).eval(click), "Số tiền phải là số lớn hơn 0")
	e.Await("the accountant's letter", func() bool { return len(office.with("thao@truongson.example: ")) == 1 })
	require.Contains(t, openSheet(e, "thao", ".").eval(click), "chạy lại")
	require.Empty(t, office.with(toDirector))
	e.MustRun("replay", "DN-TEST-1")
	e.AwaitState("DN-TEST-1", "done")
	require.Len(t, containing(office.with(toDirector), "184500000"), 1)

	office.do(func() { office.cutAfter = toDirector })
	next := openSheet(e, "thao", `.number = "DN-0413"`)
	for range 2 {
		require.Contains(t, next.eval(click), "Chưa rõ thư đã đi hay chưa")
	}
	e.MustRun("confirm", "DN-0413")
	require.Equal(t, alreadySent, next.eval(click))
	require.Len(t, office.with(toDirector+"DN-0413"), 1)

	e.process.Stop()
	require.Contains(t, next.eval(click), "Không gọi được Motlan")
}
