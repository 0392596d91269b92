package display

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/motlan/motlan/internal/api"
)

// Status prints one shop's figures and gates, or of several shops the round.
func Status(out io.Writer, s api.Status) {
	if len(s.Shops) == 1 {
		printShop(out, s.Shops[0])
	} else {
		printRound(out, s)
	}
	printTroubles(out, s.Troubles)
	if s.AwaitingPerson > 0 {
		heading(out, fmt.Sprintf("%d run(s) wait for a person: motlan inbox", s.AwaitingPerson))
	}
	warnIfStale(out, s.Freshness)
}

func printShop(out io.Writer, shop api.ShopStatus) {
	row := []string{shop.Shop}
	for _, state := range []string{"new", "running", "waiting", "done", "dead", "closed"} {
		row = append(row, strconv.Itoa(shop.Runs[state]))
	}
	table{
		{"SHOP", "NEW", "RUNNING", "WAITING", "DONE", "DEAD", "CLOSED", "RUNS THAT NEEDED A PERSON (24H)", "LONGEST WAIT"},
		append(row, fmt.Sprintf("%.1f%%", 100*shop.ManualRate), duration(shop.LongestWaitSeconds)),
	}.print(out)
	fmt.Fprintln(out)
	ShopGates(out, shop)
	heading(out, fmt.Sprintf("Orders today: %d. Last heard: %s.", shop.OrdersToday, cmp.Or(localTime(shop.LastHeard), "never")))
	printTroubles(out, shop.Troubles)
}

// Destination prints one destination's gate.
func Destination(out io.Writer, shop string, d api.DestinationStatus) {
	table{destinationHeader, destinationRow(shop, d)}.print(out)
	if d.Shared {
		heading(out, Line(d.Name)+" is a channel, so this holds for every shop.")
	}
}

var destinationHeader = []string{"SHOP", "DESTINATION", "WAITING", "CALLS TODAY", "COST TODAY", "GATE"}

func destinationRow(shop string, d api.DestinationStatus) []string {
	return []string{
		shop, d.Name, strconv.Itoa(d.Waiting),
		usage(float64(d.CallsToday), float64(d.BudgetCalls)), usage(d.CostToday, d.BudgetMoney), gateState(d),
	}
}

func usage(amount, budget float64) string {
	text := humanize.Commaf(math.Round(amount*1e4) / 1e4)
	if budget == 0 {
		return text
	}
	return text + " of " + humanize.Commaf(budget)
}

func gateState(d api.DestinationStatus) string {
	if d.Open {
		return "open"
	}
	var reasons []string
	for _, shut := range d.Shut {
		switch shut.Kind {
		case "pause":
			reasons = append(reasons, joinNonEmpty(": ", "paused by "+shut.By+" since "+localTime(shut.Since), shut.Note))
		case "hold":
			reasons = append(reasons, "asked to wait until "+localTime(shut.Until))
		case "breaker":
			reasons = append(reasons, "failing since "+localTime(shut.Since)+", next probe at "+localTime(shut.Until))
		default:
			reasons = append(reasons, shut.Kind+" spent until "+localTime(shut.Until))
		}
	}
	return strings.Join(reasons, "; ")
}

// Resumed prints what `motlan resume --all` did.
func Resumed(out io.Writer, r api.Resumed) {
	for _, d := range r.Resumed {
		fmt.Fprintln(out, Line("Resumed "+d.Destination+" of "+d.Shop+"."))
	}
	for _, shop := range r.Moving {
		fmt.Fprintln(out, Line(shop+" stays paused, since it is being moved."))
	}
	if len(r.Resumed)+len(r.Moving) == 0 {
		fmt.Fprintln(out, "Nothing was paused.")
	}
	if r.GapChecked {
		fmt.Fprintln(out, "New runs are no longer in doubt, unless the platform says that the order was created in the gap.")
	}
}

// Alerts prints each alert with what to do about it.
func Alerts(out io.Writer, list api.AlertList) {
	if len(list.Alerts) == 0 {
		fmt.Fprintln(out, "No alert is firing.")
	}
	for i, a := range list.Alerts {
		if i > 0 {
			fmt.Fprintln(out)
		}
		printf(out, "%s, since %s", joinNonEmpty(" in ", a.Kind, a.Shop), localTime(a.Since))
		if lastLine := strings.LastIndex(a.Message, "\n"); a.Commands != "" { // that one names buttons
			a.Message = a.Message[:lastLine+1] + a.Commands
		}
		fmt.Fprintln(out, "  "+strings.ReplaceAll(Lines(a.Message), "\n", "\n  "))
	}
}
