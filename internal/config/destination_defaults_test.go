package config_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestDefaultsThatDependOnADestinationsType(t *testing.T) {
	const url, second = "url: 'http://127.0.0.1:1'", time.Second
	for fields, want := range map[string]struct{ interval, timeout time.Duration }{
		"type: slack, " + url:                          {second, 10 * second},
		"type: teams, " + url:                          {second, 10 * second},
		"type: lark, " + url:                           {600 * time.Millisecond, 10 * second},
		"type: lark, rate: 5/s, " + url:                {200 * time.Millisecond, 10 * second},
		"type: zalo, token: bot-token, chat: '7'":      {second, 10 * second},
		"type: telegram, token: bot-token, chat: '7'":  {second, 10 * second},
		"type: telegram, token: bot-token, chat: '-7'": {3 * second, 10 * second},
		"type: webhook, " + url:                        {0, 10 * second},
		"type: ai, model: small, " + url:               {0, 2 * time.Minute},
		"type: ai, model: small, timeout: 10s, " + url: {0, 10 * second},
	} {
		c := load(t, "version: 1\nchannels: {a: {"+fields+"}}\nshops: {shop: {destinations: {b: {"+fields+"}}}}")
		for _, name := range []string{"a", "b"} {
			to := c.Destination(c.Shops["shop"], name)
			require.Equal(t, want.interval, to.Rate.Interval(), fields)
			require.Equal(t, want.timeout, to.Timeout.Duration, fields)
		}
	}
}
