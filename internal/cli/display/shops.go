package display

import (
	"cmp"
	"fmt"
	"io"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/motlan/motlan/internal/api"
)

// printRound gives each troubled shop a row, worst first, and the healthy ones one line.
func printRound(out io.Writer, s api.Status) {
	troubled, healthy := s.Triage()
	if len(troubled) > 0 {
		rows := table{{"SHOP", "TODAY", "WAITING", "NEED A PERSON", "LAST HEARD", "WHAT IS WRONG"}}
		for _, shop := range troubled {
			rows.add(shop.Shop, strconv.Itoa(shop.OrdersToday), strconv.Itoa(shop.Waiting), strconv.Itoa(shop.AwaitingPerson),
				cmp.Or(localTime(shop.LastHeard), "never"), whatIsWrong(shop))
		}
		rows.print(out)
	}
	var orders, waiting int
	for _, shop := range healthy {
		orders, waiting = orders+shop.OrdersToday, waiting+shop.Waiting
	}
	printf(out, "%s healthy: %s today, %d waiting. `motlan status --shop SHOP` shows one.",
		english.Plural(len(healthy), "shop is", "shops are"), english.Plural(orders, "order", ""), waiting)
}

func whatIsWrong(shop api.ShopStatus) string {
	switch n := len(shop.Troubles); {
	case n > 1:
		return fmt.Sprintf("%s (+%d more)", shop.Troubles[0].Title, n-1)
	case n == 1:
		return shop.Troubles[0].Title
	case shop.AwaitingPerson > 0:
		return "Runs need a person"
	}
	return "Nothing received"
}

// printTroubles gives each a row, with the command that deals with it.
func printTroubles(out io.Writer, troubles []api.Trouble) {
	var rows table
	for _, t := range troubles {
		title := t.Title
		if t.Count > 0 {
			title += fmt.Sprintf(" (%d waiting)", t.Count)
		}
		rows.add("! "+cmp.Or(t.Shop, "(all)"), title, commandFor(t))
	}
	rows.print(out)
}

func commandFor(t api.Trouble) string {
	switch t.Kind {
	case api.TroubleAuth:
		return "motlan inbox --shop " + t.Shop + " --class auth"
	case api.TroubleRejected:
		return "motlan reverify " + t.Shop + " " + t.About
	case api.TroubleAlert:
		return "motlan alerts"
	case api.TroublePaused, "pause":
		return joinNonEmpty(" ", "motlan resume", t.Shop, t.About)
	}
	return "motlan status --shop " + t.Shop
}

// ShopGates prints the gates of one shop's destinations.
func ShopGates(out io.Writer, shop api.ShopStatus) {
	destinations := table{destinationHeader}
	for _, d := range shop.Destinations {
		destinations.add(destinationRow(shop.Shop, d)...)
	}
	destinations.print(out)
}
