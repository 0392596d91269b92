package console

// routes registers the operations. Each is for admins only, unless access.go lists it.
func (o *operations) routes(r router) {
	route(r, "list-runs", "GET /runs", "List runs, newest first", o.runs)
	route(r, "search-runs", "POST /runs/search", "List runs, with a query that stays out of the URL", o.searchRuns)
	route(r, "get-run", "GET /runs/{id}", "Read a run with its record, steps and decisions", o.run)
	route(r, "get-status", "GET /status", "Count runs, and say which destinations are shut", o.status)
	route(r, "get-shop", "GET /shops/{shop}", "Read a shop's state, webhook URLs, flows and destinations", o.shop)
	route(r, "list-history", "GET /history", "List reloads, pauses, decisions and changes to users, newest first", o.history)
	route(r, "list-alerts", "GET /alerts", "List the alerts that are firing, oldest first", o.alerts)
	route(r, "list-losses", "GET /losses", "List what the store was found to have lost, oldest first", o.losses)
	route(r, "get-inbox", "GET /inbox", "Group the runs that need a person by cause, oldest first", o.inbox)
	route(r, "get-activity", "GET /activity", "Count runs by the hour, and say when each source last sent", o.activity)

	route(r, "replay-run", "POST /runs/{id}/replay", "Restart a dead run, or try a waiting one now", o.replay)
	route(r, "confirm-run", "POST /runs/{id}/confirm",
		"Say that the call which died did happen, or that a changed run has been put right", o.confirm)
	route(r, "dismiss-run", "POST /runs/{id}/dismiss", "Close a dead run for good", o.dismiss)
	route(r, "approve-run", "POST /runs/{id}/approve", "Say yes to a run's open approval", o.approve)
	route(r, "reject-run", "POST /runs/{id}/reject", "Say no to it, which undoes what the run wrote", o.reject)
	route(r, "assign-run", "POST /runs/{id}/assign", "Name who is dealing with a run in the inbox", o.assign)
	route(r, "reveal-run", "POST /runs/{id}/reveal", "Read a run's personal data, and record who read it", o.reveal)
	route(r, "replay-runs", "POST /runs/replay", "Replay a shop's dead runs", o.replayAll)
	route(r, "dismiss-runs", "POST /runs/dismiss", "Dismiss a shop's dead runs", o.dismissAll)
	route(r, "confirm-runs", "POST /runs/confirm", "Confirm a shop's runs of one class", o.confirmAll)
	route(r, "get-batch", "GET /batch", "Count how the runs of a bulk decision stand now", o.batch)

	routeFile(r, "export-runs", "GET /runs/export", "Download a list of runs as a spreadsheet", o.export)
	routeFile(r, "export-search", "POST /runs/export/search", "The same, with a query that stays out of the URL", o.exportSearch)
	route(r, "get-report", "GET /shops/{shop}/report", "Sum up a shop's month", o.monthlyReport)

	route(r, "list-events", "GET /events", "List events with what became of them, newest first", o.events)
	route(r, "search-events", "POST /events/search", "List events, with a query that stays out of the URL", o.searchEvents)
	route(r, "get-event", "GET /events/{id}", "Read an event with its body", o.event)
	route(r, "try-event", "POST /events/{id}/try", "Show what a flow of the config on disk would send for an event", o.try)
	route(r, "reverify", "POST /shops/{shop}/sources/{name}/reverify",
		"Admit the rejected requests that the present secrets verify", o.reverify)
	route(r, "discard-rejected", "POST /shops/{shop}/sources/{name}/discard", "Remove the rejected requests for good", o.discardRejected)
	route(r, "poll", "POST /shops/{shop}/sources/{name}/poll", "Fire a schedule or a poll now", o.poll)
	route(r, "rerun", "POST /shops/{shop}/flows/{name}/rerun", "Run stored events through a flow", o.rerun)

	route(r, "pause", "POST /shops/{shop}/destinations/{name}/pause", "Stop calling a destination", o.pause)
	route(r, "resume", "POST /shops/{shop}/destinations/{name}/resume", "End a pause", o.resume)
	route(r, "pause-shop", "POST /shops/{shop}/pause", "Stop all of a shop's calls", o.pauseShop)
	route(r, "resume-shop", "POST /shops/{shop}/resume", "End every pause of a shop", o.resumeShop)
	route(r, "resume-all", "POST /resume", "End every pause", o.resumeAll)
	route(r, "reconcile", "POST /shops/{shop}/flows/{flow}/reconcile", "Reconcile a flow now", o.reconcile)
	route(r, "list-reconciliations", "GET /shops/{shop}/flows/{flow}/reconcile", "Read its last reports", o.reconciliations)
	route(r, "erase", "POST /shops/{shop}/erase", "Remove a buyer's data from a shop, or every buyer's", o.erase)
	route(r, "get-wipe", "GET /wipe", "Say whether the store's files still hold erased data", o.wipe)
	route(r, "plan", "POST /plan", "Say what a reload would change, and what the stored events would then have sent", o.plan)
	route(r, "reload", "POST /reload", "Make every process read its config again", o.reload)

	route(r, "get-me", "GET /me", "Say who asks, and which shops they may see", o.me)
}

func (a *accounts) routes(r router) {
	route(r, "list-users", "GET /users", "List the users", a.listUsers)
	route(r, "add-user", "POST /users", "Add a user, with a link that sets the password", a.addUser)
	route(r, "set-user", "POST /users/{name}/set", "Replace a user's role and shops", a.setUser)
	route(r, "disable-user", "POST /users/{name}/disable", "Sign a user out, and keep them out", a.disableUser)
	route(r, "enable-user", "POST /users/{name}/enable", "Let a disabled user sign in again", a.enableUser)
	route(r, "enable-users", "POST /users/enable", "Enable the users that a restore disabled", a.enableUsers)
	route(r, "user-token", "POST /users/{name}/token", "Replace a user's token", a.userToken)
	route(r, "user-link", "POST /users/{name}/link", "Make a one-time link", a.userLink)
}
