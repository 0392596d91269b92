package firsthour

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/outside"
)

var guides = []string{"getting-started.md", "vi/bat-dau.md"}

// group stands in for Telegram and the heartbeat's monitor, and returns what reads all that they were sent.
func group(t *testing.T) (url string, messages func() string) {
	var mu sync.Mutex
	var all strings.Builder
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		fmt.Fprintf(&all, "%s\n", body)
		fmt.Fprint(w, `{"ok": true}`)
	}))
	t.Cleanup(server.Close)
	return server.URL, func() string {
		mu.Lock()
		defer mu.Unlock()
		return all.String()
	}
}

// The commands that need root are left out. So a reload takes the place of the new service.
func TestGettingStartedWorksAsShown(t *testing.T) {
	t.Parallel()
	for _, page := range guides {
		t.Run(page, func(t *testing.T) {
			u, kiotViet := newUser(t), outside.NewKiotViet(t)
			chat, messages := group(t)
			listen := u.ports.Replace("127.0.0.1:8080")
			otherPorts := u.ports.Replace("\n  admin: 127.0.0.1:8081\nnats:\n  listen: 127.0.0.1:4222\n")
			u.ports = strings.NewReplacer("127.0.0.1:8080", listen, "https://hooks.example.vn", "http://"+listen,
				"https://public.kiotapi.com", kiotViet.URL, "https://id.kiotviet.vn/connect/token", kiotViet.TokenURL)

			var example string
			configure := func(server string) { u.write("motlan.yaml", example+u.ports.Replace(server)+otherPorts) }
			r := &reader{user: u}
			r.entered = func() {
				u.edit("motlan.yaml", "type: kiotviet", fmt.Sprintf("type: kiotviet\n        url: %s\n        token_url: %s", kiotViet.URL, kiotViet.TokenURL))
				u.edit("motlan.yaml", "rate: 20/m", "rate: 100/s")
				example = u.read("motlan.yaml")
				configure("server:\n  listen: 127.0.0.1:8080")
				u.set("KIOTVIET_RETAILER", outside.Account)
				u.set("KIOTVIET_CLIENT_ID", outside.AppID)
				u.set("KIOTVIET_CLIENT_SECRET", kiotViet.Secret)
				u.env = []string{"TELEGRAM_URL=" + chat, "HEARTBEAT_URL=" + chat}
			}
			r.addToConfig = func(server string) {
				configure(server)
				u.run(0, "motlan reload")
			}
			r.printedByScript = func(printed string) { require.Contains(t, printed, fmt.Sprint(outside.KiotVietBranch)) }
			r.follow(page)

			require.Len(t, kiotViet.Orders(), 1)
			require.Equal(t, "SRM-120", kiotViet.Orders()[0].Lines[0].ProductCode)
			require.True(t, kiotViet.Orders()[0].Cancelled())
			u.await(messages, "… KHONG-CO …", "… Đóng gói #TEST-2, phiếu DH000001 …", "… Đừng đóng gói #TEST-2 …")
			require.NotEmpty(t, u.read("data/first-sign-in.txt"))
		})
	}
}

func TestGettingStartedIsShort(t *testing.T) {
	for _, page := range guides {
		text, err := os.ReadFile("../../docs/" + page)
		require.NoError(t, err)
		require.Less(t, len(strings.Fields(string(text))), 3000, page)
	}
}
