package notice

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/nicksnyder/go-i18n/v2/i18n"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func load(t *testing.T) (*config.Config, Author) {
	c := configtest.Load(t, `
version: 1
server: {admin: ":8081"}
channels: {it: {type: webhook, url: "http://127.0.0.1:1"}, packing: {type: webhook, url: "http://127.0.0.1:1"}}
watchdog: {notify: [it]}
shops:
  hoa-my:
    renamed_from: hoa
    name: Hoa Mỹ
    owner: Lan
    sources: {web: {platform: token, secrets: [source-secret]}}
    destinations: {kho: {name: Kho Hà Nội, type: http, url: "http://127.0.0.1:1"}}
    flows: [slip]
flows:
  slip: {name: Phiếu xuất, on: {source: web}, key: .id, steps: [{name: write, to: kho, path: /slips}]}
`)
	return c, For(c, c.Shops["hoa-my"])
}

var morning = time.Date(2027, 3, 1, 2, 5, 0, 0, time.UTC)

func TestBothLanguagesHaveEveryTextAndEachRenders(t *testing.T) {
	ids := map[string][]string{}
	for _, language := range []string{phrase.English, phrase.Vietnamese} {
		data, err := os.ReadFile("../../phrase/text/notice." + language + ".yaml")
		require.NoError(t, err)
		file, err := i18n.ParseMessageFileBytes(data, language+".yaml", map[string]i18n.UnmarshalFunc{"yaml": yaml.Unmarshal})
		require.NoError(t, err)
		for _, message := range file.Messages {
			id := strings.TrimPrefix(message.ID, "notice.")
			ids[language] = append(ids[language], id)
			for count := range 3 {
				require.NotEqual(t, id, Author{language: phrase.Language(language)}.text(id, values{Count: count, Detail: "detail"}))
			}
		}
	}
	require.ElementsMatch(t, ids["en"], ids["vi"])
	for _, class := range slices.Sorted(maps.Keys(pb.Class_name))[1:] {
		require.Subset(t, ids["vi"], []string{"class." + pb.Class(class).Name(), "advice." + pb.Class(class).Name()})
	}
}

func TestADeadLetterInVietnamese(t *testing.T) {
	c, author := load(t)
	r := &pb.Run{
		Id: "ID", Shop: "hoa", Flow: "slip", Key: "7", Label: "#1007\n***", Job: &pb.Job{Step: "write"},
		Input: &pb.Input{Record: `{"customer":{"name":"Trần Thị Bích"}}`}, Steps: []*pb.Step{{Name: "write", Made: 2}},
	}
	run.Kill(r, run.ClassUnknown, phrase.Verbatim("HTTP 504 {{.Shop}}"), morning)
	n := author.DeadLetters(alert.Group{Count: 1, First: []*pb.Mention{Mention(c, r)}})
	require.Equal(t, `[Hoa Mỹ] Đơn #1007 *** cần người xử lý: chưa rõ đã ghi được hay chưa
Luồng: Phiếu xuất, bước write
Lúc: 09:05 ngày 01/03/2027
Lỗi: HTTP 504 {{.Shop}}
Số lần đã thử: 2
Người phụ trách: Lan
Cần làm: tìm đơn này trong hệ thống nhận trước, đừng vội nhập lại.
Nếu đã có: motlan confirm ID --note "đã có"
Nếu chưa có: motlan replay ID --not-done --note "chưa có"`, n.Technical)
	require.Equal(t, `[Hoa Mỹ] Đơn #1007 *** cần người xử lý: chưa rõ đã ghi được hay chưa
Luồng: Phiếu xuất
Người phụ trách: Lan
Cần làm: tìm đơn này trong Kho Hà Nội trước, đừng vội nhập lại. Sau đó mở liên kết để trả lời đã có hay chưa.`, n.Message)
	require.Equal(t, "hoa-my", n.Shop)
	require.Equal(t, "http://localhost:8081/runs/ID", n.Link)
}

func TestADigestInVietnamese(t *testing.T) {
	_, author := load(t)
	line := author.ReconciliationLine("slip", alert.Reconciliation{Checked: 130, Absent: []string{"9", "0901234567"}})
	n := author.Digest(morning, alert.Figures{
		Orders: 400, Manual: 6, LongestWait: 3725 * time.Second, Awaiting: 2, Oldest: morning, Calls: 410, Money: 82000,
		AIRuns: 50, BadAIRuns: 1, Reconciliations: []string{line},
	})
	require.Equal(t, `[Hoa Mỹ] Tổng kết ngày 01/03/2027
Số đơn: 400, trong đó 6 đơn cần người xử lý (1,5%)
Chờ lâu nhất: 1 giờ 2 phút
Đang chờ người xử lý: 2 đơn, đơn cũ nhất từ 09:05 ngày 01/03/2027
Chi phí: 82.000 (410 lần gọi)
AI trả lời sai mẫu trong 7 ngày qua: 1 trên 50 đơn (2%)
Đối soát luồng Phiếu xuất: đã kiểm tra 130 đơn. Đã ghi nhưng không thấy trong hệ thống nhận: ***, 9.`, n.Message)
}

func TestAShopGetsTheDestinationsWordsAndOnlyTechnicalChannelsGetCommands(t *testing.T) {
	c, author := load(t)
	answered := func(body, said string) phrase.Phrase {
		return phrase.New("reply.answered", "Status", 422, "Body", body, run.Said, said)
	}
	for want, reason := range map[string]phrase.Phrase{
		"Kho Hà Nội báo: “Hết hàng”":                    answered(`{"error":"Hết hàng"}`, "Hết hàng"),
		"Kho Hà Nội báo: “Sai mã kho”":                  answered("Sai mã kho", ""),
		"Kho Hà Nội từ chối, nhưng không nói rõ lý do.": answered(`{"code":17}`, ""),
		"\nThiếu mã hàng\n":                             phrase.Verbatim("Thiếu mã hàng"),
	} {
		r := &pb.Run{Id: "ID", Shop: "hoa", Flow: "slip", Key: "7", Job: &pb.Job{Step: "write"}}
		run.Kill(r, run.ClassBusiness, reason, morning)
		n := author.DeadLetters(alert.Group{Count: 1, First: []*pb.Mention{Mention(c, r)}})
		toShop := MessageFor(c, c.Channels["packing"], n)
		require.Contains(t, toShop, want)
		require.NotRegexp(t, `motlan |[{}]|ID|http`, toShop)
		require.Contains(t, MessageFor(c, c.Channels["it"], n), "motlan replay ID")
	}
}

func TestAnAlertIsReadInEitherLanguage(t *testing.T) {
	c, author := load(t)
	kind := alert.Kind{Name: "paused", Audience: alert.Everyone}
	firing := author.Alert(alert.Finding{Topic: alert.Topic{Kind: kind, Shop: c.Shops["hoa-my"], About: "kho"}, Since: morning}, morning)
	english := author.Read(firing, "en-GB")
	require.Equal(t, "Destination Kho Hà Nội is still paused, and orders wait", english.Title)
	require.Contains(t, english.Text, "press “Resume”")
	require.Contains(t, english.Commands, "motlan resume hoa-my kho")
	n := author.Firing(kind, firing)
	require.Contains(t, n.Message, author.Read(firing, "vi").Text)
	require.NotContains(t, n.Message, "motlan")
	require.Contains(t, n.Technical, "motlan resume hoa-my kho")
}
