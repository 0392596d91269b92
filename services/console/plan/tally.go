package plan

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/phrase"
)

const (
	// maxRuns bounds a tally, which takes about 200 bytes for each.
	maxRuns = 500_000
	// maxEffects is how many are told apart. Only a field whose name is data can give more.
	maxEffects  = 1000
	maxListed   = 100
	maxExamples = 3
)

// ErrTooMany refuses a plan of more runs than a tally holds.
var ErrTooMany = phrase.New("plan.too_many", "Limit", maxRuns)

// A tally has the latest outcome of each run. It is safe for concurrent use.
type tally struct {
	mu     sync.Mutex
	runs   map[string]*counted
	groups map[effect]*group
}

// counted is what a tally keeps of a run.
type counted struct {
	events  []uint64
	size    int
	verdict verdict
	groups  []*group
}

// A group is the runs that have one effect.
type group struct {
	effect
	runs     int
	examples []api.PlanExample
}

func newTally() *tally { return &tally{runs: map[string]*counted{}, groups: map[effect]*group{}} }

// see notes that an event has size bytes of a run's records, and reports whether it is the run's first.
func (t *tally) see(id string, event uint64, size int) (first bool, _ error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if first = t.runs[id] == nil; first && len(t.runs) == maxRuns {
		return false, ErrTooMany
	} else if first {
		t.runs[id] = new(counted)
	}
	r := t.runs[id]
	r.events, r.size = append(r.events, event), r.size+size
	return first, nil
}

// put replaces the outcome of a run that has been seen.
func (t *tally) put(id string, o outcome) {
	t.mu.Lock()
	defer t.mu.Unlock()
	r := t.runs[id]
	for _, g := range r.groups {
		g.runs--
		g.examples = slices.DeleteFunc(g.examples, func(e api.PlanExample) bool { return e.Run == id })
	}
	r.verdict, r.groups = o.verdict, nil
	for _, f := range o.findings {
		g := t.groups[f.effect]
		if g == nil && len(t.groups) < maxEffects {
			g = &group{effect: f.effect, examples: []api.PlanExample{}}
			t.groups[f.effect] = g
		}
		if g == nil || slices.Contains(r.groups, g) {
			continue
		}
		r.groups = append(r.groups, g)
		if g.runs++; f.example != nil && len(g.examples) < maxExamples {
			f.example.Run = id
			g.examples = append(g.examples, *f.example)
		}
	}
}

// needsExample reports whether put would keep a run's example of an effect. A run that is played again replaces its own.
func (t *tally) needsExample(id string, e effect) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	g := t.groups[e]
	return g == nil || len(g.examples) < maxExamples ||
		slices.ContainsFunc(g.examples, func(example api.PlanExample) bool { return example.Run == id })
}

// A part is some runs, and the events that have their records.
type part struct {
	runs   map[string]bool
	events map[uint64]bool
}

// spread lists the runs that have several events, in parts of about size bytes. The runs of one batch stay together,
// so that it is seldom read twice.
func (t *tally) spread(size int) (parts []part) {
	ids := slices.DeleteFunc(slices.Collect(maps.Keys(t.runs)), func(id string) bool { return len(t.runs[id].events) < 2 })
	slices.SortFunc(ids, func(a, b string) int { return slices.Compare(t.runs[a].events, t.runs[b].events) })
	room := 0
	for _, id := range ids {
		if room <= 0 {
			parts, room = append(parts, part{map[string]bool{}, map[uint64]bool{}}), size
		}
		last := parts[len(parts)-1]
		last.runs[id] = true
		for _, event := range t.runs[id].events {
			last.events[event] = true
		}
		room -= t.runs[id].size
	}
	return parts
}

func (t *tally) counts() map[verdict]int {
	counts := map[verdict]int{}
	for _, r := range t.runs {
		counts[r.verdict]++
	}
	return counts
}

// effects lists the most common first.
func (t *tally) effects(language string) []api.PlanEffect {
	effects := []api.PlanEffect{}
	for _, g := range t.groups {
		if g.runs > 0 {
			slices.SortFunc(g.examples, func(a, b api.PlanExample) int { return cmp.Compare(a.Label, b.Label) })
			effects = append(effects, api.PlanEffect{
				Kind: g.kind, Flow: g.flow, Step: g.step, Correction: g.correction, Field: g.field,
				Text: g.phrase().In(language), Runs: g.runs, Examples: g.examples,
			})
		}
	}
	slices.SortFunc(effects, func(a, b api.PlanEffect) int { return cmp.Or(b.Runs-a.Runs, cmp.Compare(a.Text, b.Text)) })
	return effects[:min(len(effects), maxListed)]
}
