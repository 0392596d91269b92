package doctor

import (
	"context"
	"fmt"
	"io"

	"github.com/dustin/go-humanize/english"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/cli/display"
)

// A Result is the output of `motlan doctor`.
type Result struct {
	Webhooks []Webhook `json:"webhooks"`
	Checks   []Check   `json:"checks"`

	hasPublicURL bool // the URLs are under server.public_url
}

// A Webhook is a URL to give to a platform.
type Webhook struct {
	Shop     string `json:"shop"`
	Source   string `json:"source"`
	Platform string `json:"platform"`
	URL      string `json:"url"`
	// Advice lists the settings that the user must make at the platform.
	Advice []string `json:"advice,omitempty"`
}

// A Check tests one service, one connection, one login, one alert channel or one poll.
type Check struct {
	// Kind is service, connect, login, alert, file or poll.
	Kind    string `json:"kind"`
	Subject string `json:"subject"`
	OK      bool   `json:"ok"`
	// Skipped means that the check could do harm. It is not OK, and has not failed.
	Skipped bool   `json:"skipped,omitempty"`
	Reason  string `json:"reason,omitempty"`

	run func(context.Context) error
}

// Err is nil if every check passed. It wraps api.ErrNoAnswer if only service checks failed.
func (r Result) Err() error {
	failed, onlyServices := 0, true
	for _, check := range r.Checks {
		if !check.OK && !check.Skipped {
			failed, onlyServices = failed+1, onlyServices && check.Kind == serviceKind
		}
	}
	switch {
	case failed == 0:
		return nil
	case onlyServices:
		return fmt.Errorf("%w from the service", api.ErrNoAnswer)
	}
	return fmt.Errorf("%s failed", english.Plural(failed, "check", ""))
}

// Print writes the result for a person.
func (r Result) Print(out io.Writer) {
	fmt.Fprintln(out, "Webhook URLs")
	for _, hook := range r.Webhooks {
		fmt.Fprintf(out, "  %s  (%s)\n", hook.URL, hook.Platform)
		for _, advice := range hook.Advice {
			fmt.Fprintf(out, "    ! %s\n", advice)
		}
	}
	if !r.hasPublicURL {
		fmt.Fprintln(out, "  A platform needs an HTTPS address that leads here. Once there is one, set server.public_url.")
	}
	fmt.Fprintln(out, "\nChecks")
	for _, check := range r.Checks {
		switch {
		case check.OK:
			fmt.Fprintf(out, "  ✓ %-8s %s\n", check.Kind, check.Subject)
		case check.Skipped:
			fmt.Fprintf(out, "  - %-8s %s: %s\n", check.Kind, check.Subject, check.Reason)
		default:
			fmt.Fprintf(out, "  ✗ %-8s %s: %s\n", check.Kind, check.Subject, display.Line(check.Reason))
		}
	}
}
