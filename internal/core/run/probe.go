package run

// maxPassedOver bounds the jobs that go to the back of the queue in search of one guarded write.
const maxPassedOver = 1000

// A ProbeChoice is what a job does when it is offered the probe of an open breaker.
type ProbeChoice int

// The choices.
const (
	TakeProbe    ProbeChoice = iota
	GoToBack                 // a guarded write may be further down the queue
	AwaitGuarded             // the writer holds one, which is waiting to settle
)

// A ProbeQueue is what a writer knows of one destination's jobs.
type ProbeQueue struct {
	// HasGuardedStep says that the config has a guarded write to the destination.
	HasGuardedStep bool
	// GuardedHeld counts the jobs for such writes that the writer holds.
	GuardedHeld int
	// PassedOver has the runs that have gone to the back since the last probe.
	PassedOver map[string]bool
}

// Choose decides for one run. A probe that fails leaves its write in doubt, which on an unguarded step takes a
// person, so such a job gives way to a guarded write. A run that comes round a second time has seen the whole queue.
func (q ProbeQueue) Choose(runID string, p Policy) ProbeChoice {
	switch {
	case !p.Unguarded() || !q.HasGuardedStep:
	case q.GuardedHeld > 0:
		return AwaitGuarded
	case !q.PassedOver[runID] && len(q.PassedOver) < maxPassedOver:
		return GoToBack
	}
	return TakeProbe
}
