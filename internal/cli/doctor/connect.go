package doctor

import (
	"cmp"
	"context"
	"net"
	"net/url"
	"strconv"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/phrase"
)

// connectCheck opens a connection as a call would, with its proxy and its TLS, and sends nothing on it.
func connectCheck(client *destination.Client, to *config.Destination) func(context.Context) error {
	return func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, min(to.Timeout.Duration, serviceTimeout))
		defer cancel()
		if err := connect(ctx, client, to); err != nil {
			return phrase.New("doctor.cannot_connect").Because(destination.Describe(err))
		}
		return nil
	}
}

func connect(ctx context.Context, client *destination.Client, to *config.Destination) error {
	if to.Host != "" {
		conn, err := client.Dialer.DialContext(ctx, "tcp", net.JoinHostPort(to.Host, strconv.Itoa(to.Port)))
		if err != nil {
			return err
		}
		return conn.Close()
	}
	address, err := addressOf(to)
	if err != nil {
		return err
	}
	port := cmp.Or(address.Port(), map[string]string{"http": "80", "https": "443"}[address.Scheme])
	conn, err := client.Transport.NewClientConn(ctx, address.Scheme, net.JoinHostPort(address.Hostname(), port))
	if err != nil {
		return err
	}
	return conn.Close()
}

// addressOf asks a chat that has no `url` where its messages go.
func addressOf(to *config.Destination) (*url.URL, error) {
	if to.URL != "" || !to.Driver.Spec().TakesNotices {
		return url.Parse(string(to.URL))
	}
	request, err := destination.PrepareNotice(to, destination.Notice{Message: testMessage})
	if err != nil {
		return nil, err
	}
	return url.Parse(request.Preview().URL)
}
