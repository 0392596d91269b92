package api

import (
	"cmp"

	"github.com/motlan/motlan/internal/config"
)

// WebhookURL is what a source's platform is to be given. The word SECRET stands for a secret that goes in the URL.
func WebhookURL(server config.Server, shop *config.Shop, source *config.Source) string {
	url := Origin(cmp.Or(server.PublicURL, server.Listen)) + "/hooks/" + shop.Slug + "/" + source.Name
	if source.Query != "" {
		url += "?" + source.Query + "=SECRET"
	}
	return url
}
