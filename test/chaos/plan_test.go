//go:build chaos

package chaos

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/store/bus"
)

// A harm is what befalls a process.
type harm string

const (
	kill      harm = "kill -9"
	terminate harm = "SIGTERM"
	freeze    harm = "freeze"
	partition harm = "partition"
	// strand parts a NATS node from its peers, while its clients still reach it.
	strand harm = "strand"
)

// A fault begins when it is called, and returns what ends it.
type fault func(*world) (heal func())

// A round is faults that overlap. The last of them lasts for hold, and then they all end.
type round struct {
	faults []fault
	hold   time.Duration
}

// A plan is rounds of faults, under at least so many events. One is sent at each interval.
type plan struct {
	rounds   []round
	events   int
	interval time.Duration
}

// What a round usually takes, with its recovery. These only pace the load.
const (
	clusterRound = 12 * time.Second
	loneRound    = 4 * time.Second
)

// planCluster draws rounds until they have enough faults. The first seven faults are four kinds of round.
func planCluster(enough, events int) plan {
	dice := rand.New(rand.NewPCG(*seed, 0))
	// Leaders of these streams take turns, as do the harms, so that even a few rounds cover most pairs.
	streams := []string{bus.Events, bus.Runs.Stream(), bus.Jobs, bus.Events, bus.Gates.Stream()}
	harms := []harm{kill, freeze, partition, strand}
	turn := len(streams) * dice.IntN(len(harms))
	ofNode := func() []fault {
		turn++
		return around(dice, hurtLeader(streams[(turn-1)%len(streams)], harms[(turn-1)%len(harms)]))
	}
	rounds := draw(enough, func(nth int) round {
		r := round{hold: time.Duration(500+dice.IntN(3000)) * time.Millisecond}
		switch kind := nth % 14; {
		case kind == 1:
			r.faults = []fault{rollConfig}
		case kind == 2:
			r.faults = []fault{loseQuorum(pick(dice, harms))}
		case kind == 3:
			r.faults = []fault{blackout}
		case kind == 4:
			r.faults = []fault{hangWarehouse}
		case kind == 5 && *fullDisk:
			r.faults = []fault{fillNodeDisk}
		case kind == 6 || kind == 11:
			r.faults = append([]fault{reload}, ofNode()...)
		default:
			r.faults = ofNode()
		}
		return r
	})
	return plan{rounds, events, time.Duration(len(rounds)) * clusterRound / time.Duration(events)}
}

// around puts the faults of a writer and two other services before and after a node's.
func around(dice *rand.Rand, ofNode fault) []fault {
	others := slices.DeleteFunc(slices.Clone(services), func(s string) bool { return s == "writer" })
	dice.Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
	faults := []fault{ofNode}
	for _, service := range append(others[:2], "writer") {
		f := hurtService(hostName(service, 1+dice.IntN(copies)), pick(dice, []harm{kill, freeze, partition}))
		if service == "receiver" || dice.IntN(2) == 0 { // a node's fault is timed at both receivers
			faults = append(faults, f)
		} else {
			faults = slices.Insert(faults, 0, f)
		}
	}
	return faults
}

// planAlone has one fault in each round. Half of the events come in bursts, and a fault falls in the middle of each.
func planAlone(enough, events int) plan {
	dice, burst := rand.New(rand.NewPCG(*seed, 1)), events/enough/2
	rounds := draw(enough, func(nth int) round {
		f, hold := hurtService(loneHost, kill), time.Duration(dice.IntN(300))*time.Millisecond
		switch kind := nth % 8; {
		case kind == 1:
			f = reload
		case kind == 2:
			f = hangWarehouse
		case kind == 3:
			f = hurtService(loneHost, terminate)
		case kind == 5:
			f, hold = hurtService(loneHost, freeze), 20*hold
		case kind == 6 && *fullDisk:
			f = fillOwnDisk
		}
		return round{[]fault{inBurst(burst, dice.Float64(), f)}, hold}
	})
	return plan{rounds, events, 2 * time.Duration(len(rounds)) * loneRound / time.Duration(events)}
}

// draw takes rounds until they have enough faults. An upgrade comes first.
func draw(enough int, next func(nth int) round) (rounds []round) {
	if *upgrade {
		rounds, enough = []round{{faults: []fault{inBurst(oldOrders, 1, upgradeAll)}}}, enough-1
	}
	for nth := 0; enough > 0; nth++ {
		r := next(nth)
		rounds, enough = append(rounds, r), enough-len(r.faults)
	}
	return rounds
}

func pick[T any](dice *rand.Rand, from []T) T { return from[dice.IntN(len(from))] }
