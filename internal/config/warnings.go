package config

import "github.com/motlan/motlan/internal/config/decode"

// addWarnings adds the warnings of a Config that has no problems.
func (l *loader) addWarnings() {
	c := l.config
	if c.Watchdog.Heartbeat == "" {
		l.Warn(&c.Watchdog.Heartbeat, "there is no heartbeat, so nobody is told if Motlan itself stops",
			"set `watchdog.heartbeat` to the URL of an outside monitor")
	}
	used := map[*Flow]bool{}
	for _, shop := range c.Shops {
		if len(shop.Flows) == 0 {
			l.Warn(shop, "the shop "+decode.Quote(shop.Slug)+" uses no flow, so its events start nothing", "list some under `flows`")
		} else if len(shop.Notify)+len(c.Watchdog.Notify) == 0 {
			l.Warn(&c.Watchdog.Notify, "alerts and dead letters are sent to nobody",
				"add a channel, and name it under `watchdog.notify` or each shop's `notify`")
		}
		l.warnAboutSources(shop)
		for _, flow := range c.FlowsOf(shop) {
			used[flow] = true
			l.warnAboutFlow(shop, flow)
		}
	}
	for _, flow := range c.Flows {
		if !used[flow] {
			l.Warn(flow, "no shop uses the flow "+decode.Quote(flow.Name), "list it under a shop's `flows`, or remove it")
		}
	}
}

func (l *loader) warnAboutFlow(shop *Shop, flow *Flow) {
	if flow.Creator != nil && shop.Mail == "" {
		l.Warn(shop, "the shop "+decode.Quote(shop.Slug)+" has no `mail`, so no `creator` is written to",
			"set `mail` to the name of an email destination")
	}
	for step := range flow.Calls() {
		to := l.config.Destination(shop, step.To)
		l.warnAboutUnsentKey(step, to)
		if step.Reads(to) || step.Repeatable || step.Lookup != nil || step.Resend != nil || to.Idempotency != nil {
			continue
		}
		hint := "if twice is better than never, add `repeatable: true`"
		if to.Driver.Spec().StepKeys.Has("lookup") && step.Operation == nil {
			hint = "add a `lookup`, or `idempotency` to a destination that honours keys; " + hint
		}
		if step.Corrects != nil {
			l.Warn(step, decode.Say("correction.unguarded", "Key", l.Places[step].Key, "Step", decode.Quote(step.Name)), hint)
			continue
		}
		l.Warn(step, "the step "+decode.Quote(step.Name)+
			" writes with neither an idempotency key nor a lookup, so a lost reply will need a person", hint)
	}
}
