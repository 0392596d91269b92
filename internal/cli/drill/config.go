package drill

import (
	"crypto/rand"
	"fmt"
	"maps"
	"net/url"
	"time"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/expr"
)

// An installation's config begins as emptyConfig, and takes from the user's only the fields that this file names.
// None of them is an address, so there is no real system that a drill could reach.
const emptyConfig = `
version: 1
server: {admin_token: %s, max_body: 5MiB}
nats: {listen: "127.0.0.1:0"}
watchdog: {every: 200ms}
channels: {people: {type: webhook, url: "%s"}}
shops: {blank: {}}
`

// callTimeout is ample for a stand-in. After a lost reply, the lookup and the run's next write wait out the call's
// timeout, so the stand-in that loses one has lostTimeout.
const (
	callTimeout = 10 * time.Second
	lostTimeout = 2 * time.Second
)

var (
	shortWait   = config.Duration{Duration: 50 * time.Millisecond}
	stepKey, _  = expr.ParseTemplate(`\($step_key)`)
	always      = expr.MustCompile("true")
	standInText = config.Secret("stand-in-secret")
)

// openStandIns opens the stand-ins, and returns the change to emptyConfig that adds the user's flow.
func (s *setup) openStandIns() (adapt func(*config.Config), err error) {
	own, flow := s.Flow.Shop, *s.Flow.Flow
	flow.Mask, flow.Show = nil, []*expr.Expr{flow.Key} // the drill finds its made-up orders by their keys
	flow.Reconcile, flow.Steps = nil, nil
	for i, step := range s.Flow.Steps {
		played, err := s.standInFor(step, s.Troubles[i])
		if err != nil {
			return nil, err
		}
		flow.Steps = append(flow.Steps, played)
	}
	var mail string
	if own.Mail != "" {
		mail = "mail"
		if _, err = s.replace(s.Flow.Config.Destination(own, own.Mail), mail, &standin.Step{}); err != nil {
			return nil, err
		}
	}
	source := *s.Sample.Source
	source.Secrets, source.API, source.Silence.Duration = []config.Secret{config.Secret(rand.Text())}, nil, s.Silence
	if source.Descriptor.NoWebhook {
		source = viaWebhook(source)
	}
	s.source = &source

	return func(c *config.Config) {
		shop := c.Shops["blank"]
		shop.Slug, shop.RenamedFrom, shop.Name, shop.Owner = own.Slug, own.RenamedFrom, own.Name, own.Owner
		shop.Timezone, shop.Language, shop.Vars = own.Timezone, own.Language, own.Vars
		shop.Sources, shop.Destinations = map[string]*config.Source{source.Name: &source}, s.destinations
		shop.Notify, shop.Mail, shop.Flows = []string{"people"}, mail, []string{flow.Name}
		c.Shops, c.Flows = map[string]*config.Shop{shop.Slug: shop}, map[string]*config.Flow{flow.Name: &flow}
		c.Secrets = s.Flow.Config.Secrets
	}, nil
}

// viaWebhook returns a source that flows take for this schedule, poll or source of notices, but that reads nothing:
// the drill posts its records.
func viaWebhook(source config.Source) config.Source {
	descriptor := *source.Descriptor
	descriptor.NoWebhook = false
	event := expr.Encode(descriptor.Events[0])
	if source.Platform == config.Notices {
		event = ".state"
	}
	return config.Source{
		Name: source.Name, Zone: source.Zone, Descriptor: &descriptor, Platform: "token", Secrets: source.Secrets,
		Event: expr.MustCompile(event), Columns: source.Columns,
	}
}

// standInFor returns a copy of a step that calls a stand-in. Each call gets one of its own, the step's corrections too,
// so that the counts are per call.
func (s *setup) standInFor(step *config.Step, trouble standin.Trouble) (*config.Step, error) {
	actual := s.Flow.To(step)
	standIn := &standin.Step{Trouble: trouble, Reply: replyOf(actual, s.exampleOf(step))}
	if s.standIns[step.CallName()] = standIn; step.Resend != nil {
		standIn.KeyHeader = standin.UnitHeader // it stands for the reference in the request
	}
	to, err := s.replace(actual, fmt.Sprint(actual.Name, "-", len(s.standIns)), standIn)
	if err != nil {
		return nil, err
	}
	played := redirect(*step, to, step.Success != nil || actual.Success != nil)
	for _, field := range []**config.Correction{&played.Amend, &played.Undo} {
		if *field == nil || ignores(*field) {
			continue
		}
		correction := **field
		if correction.Call, err = s.standInFor(correction.Call, standin.NoTrouble); err != nil {
			return nil, err
		}
		*field, correction.Call.Corrects = &correction, played
	}
	return played, nil
}

// replace adds and returns a destination that behaves as actual does, but without its waits, at a stand-in.
func (s *setup) replace(actual *config.Destination, name string, standIn *standin.Step) (*config.Destination, error) {
	to := &config.Destination{
		Name: name, ID: s.Flow.Shop.ID() + "." + name, Zone: actual.Zone, Type: actual.Type, Driver: actual.Driver,
		Timeout: config.Duration{Duration: callTimeout}, Settle: shortWait, MaxWait: config.Duration{Duration: time.Hour},
		Retry:       config.Retry{Attempts: actual.Retry.Attempts, First: shortWait, Factor: 1, Max: shortWait},
		Concurrency: actual.Concurrency, Breaker: config.Breaker{Off: true}, Idempotency: actual.Idempotency,
		From: actual.From, Recipients: actual.Recipients, Chat: actual.Chat, Token: standInText, Settings: actual.Settings,
	}
	if newOptions := actual.Driver.Spec().NewOptions; newOptions != nil {
		to.Options = newOptions() // left empty, since the real ones may hold an address or a secret
	}
	if standIn.Trouble == standin.LosesReply {
		to.Timeout.Duration = lostTimeout
	}
	if actual.Idempotency != nil {
		standIn.KeyHeader = actual.Idempotency.Header
	}
	stop, err := standIn.Open(to)
	if err != nil {
		return nil, err
	}
	s.stops, s.destinations[name] = append(s.stops, stop), to
	if to.URL != "" && (actual.OAuth2 != nil || actual.Login != nil) {
		to.OAuth2 = &config.OAuth2{TokenURL: to.URL + standin.TokenPath, ClientID: name, ClientSecret: standInText}
	}
	if actual.Sign != nil {
		signLike(actual, to)
	}
	return to, nil
}

// signLike has a stand-in's requests signed as actual's are, under another secret. Since `over` may read them, the
// parameters of actual's URL and of its token are kept, with other values.
func signLike(actual, to *config.Destination) {
	sign, parameters := *actual.Sign, url.Values{}
	sign.Secret = standInText
	address, _ := url.Parse(string(actual.URL)) // Load has checked it
	for name := range address.Query() {
		parameters.Set(name, "1")
	}
	if actual.OAuth2 != nil && actual.OAuth2.Query != "" {
		parameters.Set(actual.OAuth2.Query, "1")
	}
	to.Sign, to.URL = &sign, to.URL+"?"+config.Secret(parameters.Encode())
}

// redirect aims a step at its stand-in, whose answers `success`, `found` and `match` could not know.
// Where the step is not judged by a `success`, its example must pass as any reply would.
func redirect(step config.Step, to *config.Destination, judged bool) *config.Step {
	step.To, step.Success, step.Path = to.Name, nil, withPrefix(standin.CallPath, step.Path)
	if judged {
		step.Success = always
	}
	step.Replies, step.Result = nil, nil // its example is the result
	if step.Before != nil {
		step.Before = &config.Read{Example: step.Before.Example}
	}
	if step.Example.Value == nil {
		step.Rules = nil // there is no answer to check
	}
	step.Headers = maps.Collect(maps.All(step.Headers))
	step.Headers[standin.UnitHeader] = stepKey
	if own := step.Lookup; own != nil {
		step.Lookup = &config.Lookup{
			Method: own.Method, Path: withPrefix(standin.LookupPath, own.Path), Body: own.Body, First: own.First,
			Query: own.Query, DataParts: own.DataParts, Found: expr.MustCompile(".found"), Match: always,
		}
	}
	return &step
}

func withPrefix(prefix string, path *expr.Template) *expr.Template {
	if path != nil {
		prefix += path.String()
	}
	longer, _ := expr.ParseTemplate(prefix) // its expressions have been parsed before
	return longer
}

// exampleOf returns a step's example. If it has none, each field that later steps read is null, as in `motlan try`.
func (s *setup) exampleOf(step *config.Step) any {
	if step.Example.Value != nil {
		return step.Example.Value
	}
	fields := map[string]any{"stand_in": true} // a lookup takes nulls alone for no record
	for _, need := range s.Flow.NeededOf(step) {
		if len(need.Path) > 0 {
			fields[need.Path[0]] = nil
		}
	}
	return fields
}

// replyOf wraps a step's example as the destination would.
func replyOf(to *config.Destination, example any) string {
	if wrap := destination.DriverOf(to).StandIn.Reply; wrap != nil {
		example = wrap(example)
	}
	return expr.Encode(example)
}
