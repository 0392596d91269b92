package examples

import (
	"fmt"
	"maps"

	"github.com/motlan/motlan/test/internal/outside"
)

// brief shortens the wait after a lost reply to a few seconds.
const brief = "timeout: 3s, "

// An account points one of a shop's destinations at a stand-in, and gives the credentials that it takes.
type account struct {
	layer string
	env   env
	files map[string]string
}

func at(shop, destination, addresses string, variables env) account {
	return account{layer: fmt.Sprintf("shops: {%s: {destinations: {%s: {%s%s, %s}}}}", shop, destination, brief, addresses, quickKeys), env: variables}
}

func kiotVietAt(shop, destination string, k *outside.KiotViet) account {
	return at(shop, destination, fmt.Sprintf("url: %q, token_url: %q", k.URL, k.TokenURL),
		env{"KIOTVIET_RETAILER": outside.Account, "KIOTVIET_CLIENT_ID": outside.AppID, "KIOTVIET_CLIENT_SECRET": k.Secret})
}

func sheetsAt(shop, destination string, s *outside.Sheets) account {
	a := at(shop, destination, fmt.Sprintf("url: %q, token_url: %q", s.URL, s.TokenURL), env{"SPREADSHEET_ID": outside.Spreadsheet})
	a.files = map[string]string{"service-account.json": s.Credentials()}
	return a
}

// open writes the accounts' files, adds their credentials to the variables, and returns their layers.
func open(write func(name, text string), variables env, accounts []account) (layers []string) {
	for _, a := range accounts {
		for name, text := range a.files {
			write(name, text)
		}
		maps.Copy(variables, a.env)
		layers = append(layers, a.layer)
	}
	return layers
}
