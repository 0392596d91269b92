package bench

import (
	"slices"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/require"
)

const (
	memorySampling = time.Second           // a sample costs the contender CPU, the more the more processes it has
	clockTick      = 10 * time.Millisecond // USER_HZ is 100
	mebibyte       = 1 << 20
)

// usage is what some processes and all their descendants use, by Linux's /proc.
type usage struct {
	// pss counts a shared page once in all. RSS would count PostgreSQL's buffers once for each backend.
	pss float64 // MiB
	cpu time.Duration
}

func readUsage(tb testing.TB, roots []int) (sum usage) {
	processes, err := procfs.AllProcs()
	require.NoError(tb, err, "the benchmarks need Linux")
	children := map[int][]int{}
	for _, process := range processes {
		if stat, err := process.Stat(); err == nil {
			children[stat.PPID] = append(children[stat.PPID], stat.PID)
		}
	}
	tree := slices.Clone(roots)
	for i := 0; i < len(tree); i++ {
		tree = append(tree, children[tree[i]]...)
		if one, err := usageOf(tree[i]); err == nil { // it may just have ended
			sum.pss, sum.cpu = sum.pss+one.pss, sum.cpu+one.cpu
		}
	}
	return sum
}

func usageOf(pid int) (usage, error) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return usage{}, err
	}
	stat, err := process.Stat()
	if err != nil {
		return usage{}, err
	}
	memory, err := process.ProcSMapsRollup()
	ticks := int(stat.UTime+stat.STime) + stat.CUTime + stat.CSTime
	return usage{float64(memory.Pss) / mebibyte, time.Duration(ticks) * clockTick}, err
}

// meter returns the peak memory and the CPU time of some processes while work runs.
func meter(tb testing.TB, roots func() []int, work func()) usage {
	before := readUsage(tb, roots())
	require.NotZero(tb, before.pss, "cannot read the processes' memory in /proc")
	done, peak := make(chan struct{}), make(chan float64, 1)
	go func() {
		for most := before.pss; ; {
			select {
			case <-done:
				peak <- most
				return
			case <-time.After(memorySampling):
				most = max(most, readUsage(tb, roots()).pss)
			}
		}
	}()
	func() {
		defer close(done)
		work()
	}()
	after := readUsage(tb, roots())
	return usage{max(<-peak, after.pss), after.cpu - before.cpu}
}

// atRest sends nothing for a while. It returns the peak memory, and the CPU time as a percentage of one core.
func atRest(tb testing.TB, roots func() []int, window time.Duration) (pss, percent float64) {
	used := meter(tb, roots, func() { time.Sleep(window) })
	return used.pss, 100 * used.cpu.Seconds() / window.Seconds()
}
