package config

import "time"

// Shop is one tenant.
type Shop struct {
	// Slug is the shop's key under `shops`: what users type and see.
	Slug         string                  `yaml:"-"`
	Extends      string                  `yaml:"extends"`
	RenamedFrom  string                  `yaml:"renamed_from"`
	Returning    bool                    `yaml:"returning"`
	Name         string                  `yaml:"name"`
	Timezone     Zone                    `yaml:"timezone" default:"Asia/Ho_Chi_Minh"`
	Language     string                  `yaml:"language" default:"vi" validate:"oneof=vi en"`
	Owner        string                  `yaml:"owner"`
	Notify       []string                `yaml:"notify"`
	Mail         string                  `yaml:"mail"`
	Hours        map[Weekdays]OpenHours  `yaml:"hours"` // empty: always open
	Holidays     []Dates                 `yaml:"holidays"`
	Alerts       Alerts                  `yaml:"alerts"`
	Intake       Rate                    `yaml:"intake" default:"500/s"`
	Vars         JSON                    `yaml:"vars"`
	Sources      map[string]*Source      `yaml:"sources"`
	Destinations map[string]*Destination `yaml:"destinations"`
	Flows        []string                `yaml:"flows"`

	// LaterNames lists the names that it has had besides its first, the newest first.
	LaterNames []string `yaml:"-"`
	// TriggerDates has, by a flow's ID, when its `on` or `when` last changed for this shop; zero if that is not known.
	TriggerDates map[string]time.Time `yaml:"-"`
}

// Alerts holds a shop's thresholds.
type Alerts struct {
	DeadLetters int       `yaml:"dead_letters" default:"10" validate:"min=1"`
	ErrorRate   Percent   `yaml:"error_rate" default:"5%"`
	Oldest      Duration  `yaml:"oldest" default:"2d"`
	Backlog     Duration  `yaml:"backlog" default:"30m"`
	Escalate    Duration  `yaml:"escalate" default:"30m"`
	Digest      TimeOfDay `yaml:"digest" default:"08:00"`
}
