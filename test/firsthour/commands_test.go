package firsthour

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/platform"
)

func TestEveryPlatformsStarterGetsToASlip(t *testing.T) {
	for _, platform := range platform.Names() {
		t.Run(platform, func(t *testing.T) {
			u := started(t, "--platform "+platform)
			u.run(0, "motlan check")
			require.Contains(t, u.run(0, "motlan try stock-slip sample.json"), "request  POST")
			result, _ := u.drill(0, "stock-slip sample.json")
			require.Equal(t, 6, result.Passed)
			if strings.Contains(u.read("sample.json"), "TRA-SEN-100") { // an order
				require.Equal(t, []string{"7 [{slip amended}]", "8 [{slip undone}]", "9 [{slip newest}]"}, stepsOf(result))
			}
			warehouse := u.serving()
			u.run(0, "motlan send my-shop web sample.json")
			u.await(warehouse, "slip PK-1 for order …999000000000001: {…}")
		})
	}
}

func TestInitKeepsWhatIsThere(t *testing.T) {
	u := newUser(t)
	u.write(".env", "MINE=1")
	u.write(".gitignore", "*.log")
	require.Contains(t, u.run(1, "motlan init"), ".env exists")
	require.Equal(t, "MINE=1", u.read(".env"))
	require.NoFileExists(t, filepath.Join(u.dir, "motlan.yaml"))

	require.NoError(t, os.Remove(filepath.Join(u.dir, ".env")))
	u.run(0, "motlan init")
	require.Equal(t, "*.log\n.env\n/data/\n", u.read(".gitignore"))
	require.Contains(t, u.read("motlan.yaml"), "platform: haravan")
	require.Equal(t, u.run(0, "motlan schema"), u.read("motlan.schema.json"))
	info, err := os.Stat(filepath.Join(u.dir, ".env"))
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), info.Mode().Perm())
	u.run(0, "motlan init --platform Sapo other")
	require.NotEqual(t, u.read(".env"), u.read("other/.env"), "each secret is new")
}

func TestExitCodes(t *testing.T) {
	u := started(t, "")
	u.write("zero.json", `{"id": 1, "line_items": [{"quantity": 0}]}`)
	u.write("admin.token", "a-token")
	u.write("cut.json", `{"id": 1`)
	u.run(0, "motlan init --platform sepay bank")
	for line, want := range map[string]struct {
		code int
		says string
	}{
		"try stock-slip sample.json --type orders/paid": {0, "ignored"},
		"try stock-slip zero.json":                      {1, "A quantity must be more than 0"},
		"try stock-slip cut.json":                       {1, "cut.json: its JSON is cut short"},
		"drill stock-slip zero.json":                    {1, "needs a sample that runs"},
		"drill --last":                                  {1, "no such drill"},
		"check --config sample.json":                    {1, "sample.json:"},
		"chek":                                          {2, "check"},
		"runs --colour":                                 {2, "unknown flag"},
		"try stock-slip":                                {2, "motlan try FLOW SAMPLE"},
		"try slip sample.json":                          {2, "the config has: stock-slip"},
		"init --platform tiki new":                      {2, "haravan, sapo"},
		"replay --data-dir .":                           {2, "name a run"},
		"status":                                        {3, "motlan serve"},
		"status --data-dir .":                           {3, "no answer from the console"},
		"send my-shop web sample.json":                  {3, "no answer from the receiver"},

		"try stock-slip bank/sample.json --config bank/motlan.yaml --type out": {2, `where it is "in"`},
	} {
		require.Contains(t, u.run(want.code, "motlan "+line), want.says)
	}
}

func TestCompletionKnowsTheConfig(t *testing.T) {
	u := started(t, "")
	for typed, want := range map[string]string{
		"try": "stock-slip", "send": "my-shop", "send my-shop": "web", "pause my-shop": "warehouse",
		"runs --flow": "stock-slip", "events rerun my-shop": "stock-slip", "init --platform": "haravan",
		"init --example": "approval-button",
		"try stock-slip": ":0", // files
	} {
		require.True(t, strings.HasPrefix(u.run(0, "motlan __complete "+typed+" ''"), want+"\n"), typed)
	}
}

func TestASampleReadsAlikeHoweverItWasSaved(t *testing.T) {
	u := started(t, "")
	clean, want := u.read("sample.json"), u.run(0, "motlan try stock-slip sample.json")
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, saved := range []string{"\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n") + "\r\n", string(wide)} {
		u.write("saved.json", saved)
		require.Equal(t, want, u.run(0, "motlan try stock-slip saved.json"))
	}
	u.write("saved.json", strings.ReplaceAll(clean, "à", "\xe0"))
	require.Contains(t, u.run(1, "motlan try stock-slip saved.json"), "not UTF-8")
}

func TestTryFeedsExamplesOnAndHidesSecrets(t *testing.T) {
	u := started(t, "")
	u.edit("motlan.yaml", "# headers:", "headers:")
	u.write(".env", u.read(".env")+"WAREHOUSE_TOKEN='very-private'\n")
	u.write("motlan.yaml", u.read("motlan.yaml")+`      - {name: tell, to: team, text: 'Slip \($steps.slip.id) of \(.id)'}`)
	u.edit("sample.json", "999000000000001", "8202522731445525543")
	for _, flags := range []string{"", " --json"} {
		printed := u.run(0, "motlan try stock-slip sample.json"+flags)
		require.Contains(t, printed, "Slip PK-1 of 8202522731445525543")
		require.Regexp(t, `Authorization.*\[secret\]`, printed)
		require.NotContains(t, printed, "very-private")
		require.Equal(t, flags != "", json.Valid([]byte(printed)))
	}
}

func TestSendAndTryAgainstARunningService(t *testing.T) {
	u := started(t, "--platform zalo") // it is answered 200 even for a wrong secret
	u.serving()
	id := regexp.MustCompile(`[0-9a-f]{32}`).FindString(u.run(0, "motlan send my-shop web sample.json"))
	require.Contains(t, u.run(0, "motlan try stock-slip --event "+id), "/slips?order=m999000000000001")

	u.edit(".env", "WEBHOOK_SECRET='", "WEBHOOK_SECRET='changed")
	require.Contains(t, u.run(1, "motlan send my-shop web sample.json"), "matches none of the source's secrets")
}
