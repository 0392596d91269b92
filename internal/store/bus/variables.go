package bus

import (
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/store/embedded"
)

// ClientVariables are the environment variables with which the nats CLI connects as Motlan does. One that is not needed is empty.
func ClientVariables(c *config.Config) (variables map[string]string, err error) {
	url, tls := c.NATS.URL, config.TLS{}
	if url == "" {
		url, err = embedded.URL(c.Server.DataDir)
	}
	if c.NATS.TLS != nil {
		tls = *c.NATS.TLS
	}
	return map[string]string{
		"NATS_URL": string(url), "NATS_CREDS": c.NATS.Credentials,
		"NATS_CA": tls.CA, "NATS_CERT": tls.Cert, "NATS_KEY": tls.Key,
	}, err
}
