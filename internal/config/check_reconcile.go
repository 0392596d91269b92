package config

import "github.com/motlan/motlan/internal/lifecycle"

// checkListedEvents asks for a `when` where a list of orders does not show which have had the flow's event.
// Reconciliation would take every order for one whose webhook was lost.
func (l *loader) checkListedEvents(source *Source, f *Flow) {
	if !l.absent(&f.When) || !l.sound(&source.Platform, &f.On.Events) {
		return
	}
	if event := lifecycle.Unknown(source.Platform, f.On.Events); event != "" {
		l.Problems.Add(l.Places[f.Reconcile].Position,
			l.say("reconcile.needs_when", "Event", quote(event)), l.say("reconcile.needs_when_hint"))
	}
}

// checkCredentials checks an `api` that takes either a token, or an id and a secret under these keys.
func (l *loader) checkCredentials(s *Source, id, secret any, idKey, secretKey string) {
	token, either := &s.API.Token, l.say("reconcile.no_credentials_hint", "ID", idKey, "Secret", secretKey)
	l.excludes(id, token, either)
	l.together(id, secret)
	if l.absent(token) && l.absent(id) && l.absent(secret) {
		l.refuse(token, l.say("reconcile.no_credentials", "Platform", s.Platform), either)
	}
}
