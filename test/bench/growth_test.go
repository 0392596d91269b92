package bench

import (
	"flag"
	"fmt"
	"io/fs"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

var (
	smallMark = flag.Int("small", 100_000, "the finished runs at BenchmarkGrowth's first mark")
	largeMark = flag.Int("large", 1_000_000, "the finished runs at its second")
	// The server drops its caches after 10 s, and the process returns their memory once it has been quiet for a while.
	settle = flag.Duration("settle", 150*time.Second, "how long it rests at a mark before its memory is read")
)

const (
	fillStep      = 50_000
	mostBeforeCut = 1000 // orders that are sent just before the kill

	settledPSS = "settled-PSS-MiB"
	disk       = "disk-MiB"
	afterStop  = "restart-s"
	afterKill  = "restart-after-kill-s"
)

var markUnits = []string{perSecond, ackP99, cpuEach, peakPSS, settledPSS, disk, afterStop, afterKill}

// BenchmarkGrowth fills one installation through its webhooks, and measures it at two sizes.
func BenchmarkGrowth(b *testing.B) {
	// Besides its samples, a mark has the warm-up or the last mark's restarts before it.
	least := *rounds**orders + max(101, min(*orders, mostBeforeCut)+2)
	if *smallMark < least || *largeMark-*smallMark < least {
		b.Fatalf("-small, and -large less -small, must each be %d or more; raise them, or lower -orders or -rounds", least)
	}
	w := openWarehouse(b)
	m := installMotlan(b, w, rig.New(b), 1)
	warmUp(b, m, w, 1)
	small, large := reach(b, m, w, *smallMark), reach(b, m, w, *largeMark)

	bytesEach := func(unit string) float64 {
		return (large[unit] - small[unit]) * mebibyte / float64(*largeMark-*smallMark)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(large[perSecond]/small[perSecond], perSecond+"-ratio")
	b.ReportMetric(bytesEach(settledPSS), "PSS-B/run")
	b.ReportMetric(bytesEach(peakPSS), "flood-PSS-B/run")
	b.ReportMetric(bytesEach(disk), "disk-B/run")
	for _, unit := range markUnits {
		b.ReportMetric(large[unit], unit)
	}
}

// reach fills up to a mark, with the samples of throughput as its last orders, and takes the mark's figures.
func reach(b *testing.B, m *motlan, w *warehouse, mark int) figures {
	add := func(n int, purpose string) figures {
		sample, retries := run(b, m, w, load{orders: n})
		assert.Zero(b, retries, "webhooks that were not answered with 200")
		fmt.Printf("  %8d runs  %-7s%s\n", w.all().end, purpose, sample.row(usualUnits))
		return sample
	}
	for filled := mark - *rounds**orders; w.all().end < filled; {
		add(min(fillStep, filled-w.all().end), "filling")
	}
	var samples []figures
	for range *rounds {
		samples = append(samples, add(*orders, "sample"))
	}
	at := summarise(samples)

	const readings = 5
	for range readings {
		time.Sleep(*settle / readings)
		at[settledPSS] = readUsage(b, m.roots()).pss
		fmt.Printf("  %8d runs  resting  %8.0f PSS-MiB\n", mark, at[settledPSS])
	}
	at[disk] = folderSize(b, filepath.Join(m.site.Dir, "data"))

	m.stop()
	at[afterStop] = restart(b, m, w)
	// A store that has not been written since its start would have nothing to recover.
	send(b, load{orders: min(*orders, mostBeforeCut)}, m.hook, &w.books)
	m.kill()
	at[afterKill] = restart(b, m, w)
	finish(b, m, w, span{mark, w.all().end})
	assertOnce(b, w)
	fmt.Printf("  %8d runs  %-7s%s\n", mark, "mark", at.row(markUnits))
	return at
}

// restart returns the seconds from starting the process to its first 200.
func restart(b *testing.B, m *motlan, w *warehouse) float64 {
	began := time.Now()
	m.start()
	send(b, load{orders: 1}, m.hook, &w.books)
	return time.Since(began).Seconds()
}

// folderSize is in MiB.
func folderSize(b *testing.B, dir string) (size float64) {
	require.NoError(b, filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if info, err := entry.Info(); err == nil { // the server may just have replaced the file
			size += float64(info.Size()) / mebibyte
		}
		return nil
	}))
	return size
}
