package config

import "github.com/motlan/motlan/internal/expr"

// Flow says which records start a run, and the steps of that run.
type Flow struct {
	Name        string       `yaml:"-"`
	DisplayName string       `yaml:"name" doc:"What people call it on pages and in notices."`
	RenamedFrom string       `yaml:"renamed_from" doc:"Its first name, under which its runs are stored."`
	On          On           `yaml:"on" validate:"required" doc:"Which events it takes."`
	When        *expr.Expr   `yaml:"when" doc:"jq: which records start a run."`
	Key         *expr.Expr   `yaml:"key" validate:"required" doc:"jq: the thing that is written once. Name the order, never the delivery."`
	PerDelivery bool         `yaml:"per_delivery" doc:"Each delivery is its own thing, so the key may read the event or the clock."`
	Rare        bool         `yaml:"rare" doc:"It seldom starts, so there is no ignored alert."`
	Label       *expr.Expr   `yaml:"label" doc:"jq: what staff call it."`
	Creator     *expr.Expr   `yaml:"creator" doc:"jq: the email address to tell when the record is refused."`
	Version     *expr.Expr   `yaml:"version" doc:"jq: a time or a number that says which record is the newest."`
	CancelWhen  *expr.Expr   `yaml:"cancel_when" doc:"jq: the order is cancelled. Nothing more is sent, and what was written is undone."`
	Watch       *expr.Expr   `yaml:"watch" doc:"jq: a written step without amend is changed exactly when this differs."`
	Rules       []Rule       `yaml:"rules" doc:"A record that breaks one becomes a dead letter."`
	Mask        []*expr.Expr `yaml:"mask" doc:"jq paths to mask, although they look harmless."`
	Show        []*expr.Expr `yaml:"show" doc:"jq paths, in the record or a result, that hold nothing personal and need no mask."`
	Steps       []*Step      `yaml:"steps" validate:"required,max=50" doc:"The calls to make, in order."`
	Reconcile   *Reconcile   `yaml:"reconcile" doc:"Compares the platform, the ledger and the target each day."`

	Privacy Privacy `yaml:"-"`
	// KeyProgram is what is evaluated for Key: the same, but with `now` read from $from, so that it can be the
	// time of the delivery.
	KeyProgram *expr.Expr `yaml:"-"`
	// RecordReads is what its rules and requests read.
	RecordReads RecordReads `yaml:"-"`
	// KeyOperands are the parts of the record that Key computes with, where it does more than copy them.
	KeyOperands []expr.Read `yaml:"-"`
	// PresetWatch is the preset's `watch`, for the steps that send the whole record. It is nil if the flow has its own.
	PresetWatch *expr.Expr `yaml:"-"`
	// OnlyNamesOrder says that the steps send nothing of the order but its id, so PresetWatch is for all its writes.
	OnlyNamesOrder bool `yaml:"-"`
	// CancelsByEvent says that CancelWhen reads $event, so a record that fails it may be cancelled all the same.
	CancelsByEvent bool `yaml:"-"`
}

// On picks a flow's events. No Events, as `events: ["*"]` leaves it, means every event that Updates does not name.
type On struct {
	Source  string   `yaml:"source" validate:"required" doc:"The name of one of the shop's sources."`
	Events  []string `yaml:"events" doc:"The events that start a run, or [\"*\"] for all. Required, unless the source is hmac or token."`
	Updates []string `yaml:"updates" doc:"The events that only inform a run. [] turns the preset's off."`
	// PresetUpdates are those of Updates that only the preset added.
	PresetUpdates []string `yaml:"-"`
}

// Rule is either a Check that must hold, or validator tags that each Value must satisfy.
type Rule struct {
	Check   *expr.Expr `yaml:"check" doc:"jq that must hold."`
	Value   *expr.Expr `yaml:"value" doc:"jq that gives the values that the tags must accept."`
	Is      *expr.Tags `yaml:"is" doc:"Validator tags, such as required,gt=0. For a length: len, min_len, max_len."`
	Message string     `yaml:"message" doc:"What people are told when it is broken."`
}

// Step is one call to one destination, a wait or an approval.
type Step struct {
	Name        string      `yaml:"name" validate:"required" doc:"Later steps read its result as $steps.NAME."`
	RenamedFrom string      `yaml:"renamed_from" doc:"Its first name, under which it is tracked."`
	To          string      `yaml:"to" doc:"A destination or a channel."` // empty for a wait or an approval
	When        *expr.Expr  `yaml:"when" doc:"jq: the step is skipped unless this holds."`
	ReadOnly    *bool       `yaml:"read_only" doc:"It changes nothing. GET and ai steps need not say so; false makes a GET a write."` // nil: as its method implies
	Repeatable  bool        `yaml:"repeatable" doc:"Twice is better than never."`
	Each        *expr.Expr  `yaml:"each" doc:"jq: one call for each value, as $item."`
	ItemKey     *expr.Expr  `yaml:"item_key" doc:"jq: what tells one $item from another. Required when a step with each writes."`
	Once        *expr.Expr  `yaml:"once" doc:"jq: one write for each value, over all of the flow's runs in the shop."`
	Amend       *Correction `yaml:"amend" doc:"The call that brings the write up to date with an edit, or ignore."`
	Undo        *Correction `yaml:"undo" doc:"The call that takes the write back after a cancellation, or ignore."`
	Wait        *Wait       `yaml:"wait" doc:"Waits for a duration, a time, a condition or another source's record."`
	Approve     *Approve    `yaml:"approve" doc:"Waits for a person to approve or reject."`
	Rules       []Rule      `yaml:"rules" doc:"Over the result. Only on a step that reads."`
	Success     *expr.Expr  `yaml:"success" doc:"jq that must hold for a 2xx reply, in place of the destination's."`
	Example     JSON        `yaml:"example" doc:"What a stand-in answers in motlan try and motlan drill."`
	// Needs is what the step reads of earlier results and has no default for, and WhenNeeds the part that When reads.
	Needs, WhenNeeds []Need `yaml:"-"`
	// ResultNeeded says that a later step, or a correction, cannot do without the step's result.
	ResultNeeded bool   `yaml:"-"`
	Needed       Needed `yaml:"-"`
	// SendsRecord says that the step sends the whole record.
	SendsRecord bool `yaml:"-"`
	// Corrects is the step whose `amend` or `undo` this is the Call of, or nil.
	Corrects *Step `yaml:"-"`
	// Undoes marks the Call of an `undo`.
	Undoes bool `yaml:"-"`

	// Parts are the keys by which an edit of the record is told.
	Parts []Part `yaml:"-"`

	// For a connector. Load merges the keys of the Operation into the step.
	Do        string     `yaml:"do" doc:"One of the operations of the destination's connector."`
	With      *expr.Body `yaml:"with" doc:"The operation's inputs: a mapping with jq at each leaf."`
	Operation *Operation `yaml:"-"`

	// For http.
	Method  string                    `yaml:"method" default:"POST" validate:"oneof=GET POST PUT PATCH DELETE" doc:"The HTTP method."` // upper case once loaded
	Path    *expr.Template            `yaml:"path" doc:"Added to the destination's url. Text with \\(jq) holes."`
	Query   *expr.Body                `yaml:"query" doc:"The URL's parameters: a mapping with jq at each leaf. A list repeats its name."`
	Headers map[string]*expr.Template `yaml:"headers" doc:"Each is text with \\(jq) holes."`
	Body    *expr.Body                `yaml:"body" doc:"JSON: jq, or a mapping with jq at each leaf."`
	Form    *expr.Body                `yaml:"form" doc:"Form fields: jq, or a mapping with jq at each leaf."`
	Raw     *expr.Template            `yaml:"raw" doc:"XML or other text with \\(jq) holes, each escaped for the Content-Type."`
	Lookup  *Lookup                   `yaml:"lookup" doc:"Asks whether the write is already there."`
	Resend  *Resend                   `yaml:"resend" doc:"The request carries a reference by which the destination knows a repeat."`
	Before  *Read                     `yaml:"before" doc:"A read that is made just before each attempt. The request reads its result as $before."`
	Replies []Reply                   `yaml:"replies" doc:"What certain replies to this call mean, before the destination's."`
	Result  *expr.Expr                `yaml:"result" doc:"jq that picks the result out of the reply."`
	// RawFormats is Raw.HoleFormats, worked out once.
	RawFormats []string `yaml:"-"`

	// For email and the chat kinds.
	Recipients *expr.Expr     `yaml:"recipients" doc:"jq that gives the addresses."`
	Subject    *expr.Template `yaml:"subject" doc:"Text with \\(jq) holes."`
	Text       *expr.Template `yaml:"text" doc:"Text with \\(jq) holes."`
	HTML       *expr.Template `yaml:"html" doc:"HTML with \\(jq) holes."`

	// For sql.
	SQL     *expr.Template `yaml:"sql" doc:"One statement. Each \\(jq) hole is a bound value, and has no quotes around it."`
	MinRows int            `yaml:"min_rows" validate:"min=0" doc:"A statement that matches fewer rows is rolled back, and is a dead letter."`

	// For ai.
	Prompt string     `yaml:"prompt" doc:"The model's instructions."`
	Input  *expr.Expr `yaml:"input" doc:"jq: what the model reads, and nothing else of the record."`
	Schema JSON       `yaml:"schema" doc:"The JSON Schema of the model's answer."`
}

// Lookup asks the destination whether a step's write is already there.
type Lookup struct {
	Method   string         `yaml:"method" default:"GET" validate:"oneof=GET POST" doc:"The HTTP method."`
	Path     *expr.Template `yaml:"path" doc:"Added to the destination's url. Text with \\(jq) holes."`
	Query    *expr.Body     `yaml:"query" doc:"The URL's parameters: a mapping with jq at each leaf. A list repeats its name."`
	Body     *expr.Body     `yaml:"body" doc:"For a POST: jq, or a mapping with jq at each leaf."`
	Found    *expr.Expr     `yaml:"found" validate:"required" doc:"jq that gives a list. The first item that is this write's is the result."`
	Match    *expr.Expr     `yaml:"match" doc:"jq over each item: is it this write's? By default, it must hold the values that the lookup asked by."`
	Next     *expr.Expr     `yaml:"next" doc:"jq that gives the next page's path, or null on the last."`
	Success  *expr.Expr     `yaml:"success" doc:"jq that must hold for a 2xx reply, in place of the step's."`
	NotFound []int          `yaml:"not_found" doc:"Statuses that mean not found, such as [404]."`
	First    bool           `yaml:"first" default:"true" doc:"Whether to ask before the very first attempt too."`
	// DataParts are those of Query and Body, worked out once.
	DataParts []*expr.Expr `yaml:"-"`
	// RecordParts give the values that it takes from the record, the item or a key.
	RecordParts []*expr.Expr `yaml:"-"`
	// VarReads is what it reads of $vars.
	VarReads []expr.Read `yaml:"-"`
}

// Reconcile compares the platform, the ledger and the target once a day.
type Reconcile struct {
	At       TimeOfDay `yaml:"at" default:"06:00" doc:"The time of day."`
	Lookback Duration  `yaml:"lookback" default:"3d" doc:"How far back to compare, or to the end of the last complete reconciliation if that is earlier."`
	Grace    Duration  `yaml:"grace" default:"10m" doc:"Younger orders may still be on their way."`
	Backfill bool      `yaml:"backfill" doc:"Whether a missed order starts without a person, unless the target lists it."`
	Source   *Listing  `yaml:"source" doc:"Lists the platform's orders, in place of the source's api."`
	Target   *Listing  `yaml:"target" doc:"Lists what the destination holds."`
}

// Listing reads a paged list from a destination.
type Listing struct {
	To    string         `yaml:"to" validate:"required" doc:"An http destination."`
	Path  *expr.Template `yaml:"path" validate:"required" doc:"Text with \\(jq) holes, which may read $from and $to."`
	Items *expr.Expr     `yaml:"items" validate:"required" doc:"jq that gives the list."`
	Key   *expr.Expr     `yaml:"key" doc:"jq that gives each item's key. Only in a target."` // a target's only
	Next  *expr.Expr     `yaml:"next" doc:"jq that gives the next page's path or the parameters that change, or null."`
}
