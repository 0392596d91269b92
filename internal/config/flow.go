package config

import "github.com/motlan/motlan/internal/expr"

// Flow says which records start a run, and the steps of that run.
type Flow struct {
	Name        string       `yaml:"-"`
	RenamedFrom string       `yaml:"renamed_from"`
	On          On           `yaml:"on" validate:"required"`
	When        *expr.Expr   `yaml:"when"`
	Key         *expr.Expr   `yaml:"key" validate:"required"`
	PerDelivery bool         `yaml:"per_delivery"`
	Rare        bool         `yaml:"rare"`
	Label       *expr.Expr   `yaml:"label"`
	Creator     *expr.Expr   `yaml:"creator"`
	CancelWhen  *expr.Expr   `yaml:"cancel_when"`
	Watch       *expr.Expr   `yaml:"watch"`
	Rules       []Rule       `yaml:"rules"`
	Mask        []*expr.Expr `yaml:"mask"`
	Steps       []*Step      `yaml:"steps" validate:"required,max=50"`
	Reconcile   *Reconcile   `yaml:"reconcile"`

	// KeyProgram is what is evaluated for Key: the same, but with `now` read from $from, so that it can be the
	// time of the delivery.
	KeyProgram *expr.Expr `yaml:"-"`
	// KeyOperands are the parts of the record that Key computes with, where it does more than copy them.
	KeyOperands []expr.Read `yaml:"-"`
}

// On picks a flow's events. No Events, as `events: ["*"]` leaves it, means every event that Updates does not name.
type On struct {
	Source  string   `yaml:"source" validate:"required"`
	Events  []string `yaml:"events"`
	Updates []string `yaml:"updates"`
}

// Rule is either a Check that must hold, or validator tags that each Value must satisfy.
type Rule struct {
	Check   *expr.Expr `yaml:"check"`
	Value   *expr.Expr `yaml:"value"`
	Is      *expr.Tags `yaml:"is"`
	Message string     `yaml:"message"`
}

// Step is one call to one destination.
type Step struct {
	Name        string     `yaml:"name" validate:"required"`
	RenamedFrom string     `yaml:"renamed_from"`
	To          string     `yaml:"to" validate:"required"`
	When        *expr.Expr `yaml:"when"`
	ReadOnly    *bool      `yaml:"read_only"` // nil: as its method implies
	Repeatable  bool       `yaml:"repeatable"`
	Each        *expr.Expr `yaml:"each"`
	Rules       []Rule     `yaml:"rules"`
	Success     *expr.Expr `yaml:"success" kinds:"!email"`
	Example     JSON       `yaml:"example"`
	// Needs is what the step reads of earlier results and has no default for, and WhenNeeds the part that When reads.
	Needs, WhenNeeds []Need `yaml:"-"`

	// For http.
	Method  string                    `yaml:"method" default:"POST" kinds:"http" validate:"oneof=GET POST PUT PATCH DELETE"` // upper case once loaded
	Path    *expr.Template            `yaml:"path" kinds:"http"`
	Query   *expr.Body                `yaml:"query" kinds:"http"`
	Headers map[string]*expr.Template `yaml:"headers" kinds:"http"`
	Body    *expr.Body                `yaml:"body" kinds:"http"`
	Form    *expr.Body                `yaml:"form" kinds:"http"`
	Raw     *expr.Template            `yaml:"raw" kinds:"http"`
	Lookup  *Lookup                   `yaml:"lookup" kinds:"http"`
	// RawFormats is Raw.HoleFormats, worked out once.
	RawFormats []string `yaml:"-"`

	// For email and the chat kinds.
	Recipients *expr.Expr     `yaml:"recipients" kinds:"email"`
	Subject    *expr.Template `yaml:"subject" kinds:"email" needed:"email"`
	Text       *expr.Template `yaml:"text" kinds:"!http !ai" needed:"slack teams lark webhook telegram zalo"`
	HTML       *expr.Template `yaml:"html" kinds:"email"`

	// For ai.
	Prompt string     `yaml:"prompt" kinds:"ai" needed:"ai"`
	Input  *expr.Expr `yaml:"input" kinds:"ai"`
	Schema JSON       `yaml:"schema" kinds:"ai" needed:"ai"`
}

// Lookup asks the destination whether a step's write is already there.
type Lookup struct {
	Method   string         `yaml:"method" default:"GET" validate:"oneof=GET POST"`
	Path     *expr.Template `yaml:"path"`
	Query    *expr.Body     `yaml:"query"`
	Body     *expr.Body     `yaml:"body"`
	Found    *expr.Expr     `yaml:"found" validate:"required"`
	Match    *expr.Expr     `yaml:"match"`
	Next     *expr.Expr     `yaml:"next"`
	Success  *expr.Expr     `yaml:"success"`
	NotFound []int          `yaml:"not_found"`
	First    bool           `yaml:"first" default:"true"`
	// DataParts are those of Query and Body, worked out once.
	DataParts []*expr.Expr `yaml:"-"`
	// RecordParts give the values that it takes from the record, the item or a key.
	RecordParts []*expr.Expr `yaml:"-"`
	// VarReads is what it reads of $vars.
	VarReads []expr.Read `yaml:"-"`
}

// Reconcile compares the platform, the ledger and the target once a day.
type Reconcile struct {
	At       TimeOfDay `yaml:"at"       default:"06:00"`
	Lookback Duration  `yaml:"lookback" default:"3d"`
	Grace    Duration  `yaml:"grace"    default:"10m"`
	Backfill bool      `yaml:"backfill"`
	Source   *Listing  `yaml:"source"`
	Target   *Listing  `yaml:"target"`
}

// Listing reads a paged list from a destination.
type Listing struct {
	To    string         `yaml:"to" validate:"required"`
	Path  *expr.Template `yaml:"path" validate:"required"`
	Items *expr.Expr     `yaml:"items" validate:"required"`
	Key   *expr.Expr     `yaml:"key"` // a target's only
	Next  *expr.Expr     `yaml:"next"`
}
