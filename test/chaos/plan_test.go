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

// usualRound is about what a round takes, with its election and recovery. It only paces the load.
const usualRound = 12 * time.Second

// plan draws rounds until they have enough faults. The first seven faults are one round of each kind.
func plan(seed uint64, enough int) (rounds []round) {
	dice := rand.New(rand.NewPCG(seed, 0))
	// Leaders of these streams take turns, as do the harms, so that even a few rounds cover most pairs.
	streams := []string{bus.Events, bus.Runs.Stream(), bus.Jobs, bus.Events, bus.Gates.Stream()}
	harms := []harm{kill, freeze, partition, strand}
	turn := len(streams) * dice.IntN(len(harms))
	for count := 0; count < enough; {
		r := round{hold: time.Duration(500+dice.IntN(3000)) * time.Millisecond}
		switch len(rounds) % 12 {
		case 1:
			r.faults = []fault{rollConfig}
		case 2:
			r.faults = []fault{loseQuorum(pick(dice, harms))}
		case 3:
			r.faults = []fault{blackout}
		default:
			r.faults = around(dice, hurtLeader(streams[turn%len(streams)], harms[turn%len(harms)]))
			turn++
		}
		rounds, count = append(rounds, r), count+len(r.faults)
	}
	return rounds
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

func pick[T any](dice *rand.Rand, from []T) T { return from[dice.IntN(len(from))] }
