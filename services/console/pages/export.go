package pages

import (
	"bytes"
	"encoding/csv"
	"regexp"
	"time"

	"github.com/motlan/motlan/internal/api"
)

// export writes the inbox for a spreadsheet. It is gathered first, so that a failure is not taken for its end.
func export(v *visit) error {
	file := bytes.NewBufferString("\ufeff") // without it, Excel misreads Vietnamese
	table := csv.NewWriter(file)
	table.UseCRLF = true
	var titles []string
	for _, column := range []string{"shop", "flow", "order", "key", "cause", "reason", "owner", "since", "run"} {
		titles = append(titles, v.T("column."+column))
	}
	_ = table.Write(titles) // into memory
	for query := v.deadRuns(api.MaxLimit); ; {
		list, err := v.client.Runs(v.ctx(), query)
		if err != nil {
			return err
		}
		for _, r := range list.Runs {
			_ = table.Write([]string{
				asText(v.ShopName(r.Shop)), asText(r.Flow), asText(r.Label), asText(r.Key), v.T("class." + r.Class + ".title"),
				asText(r.Reason), asText(r.Owner), r.DiedAt.In(v.zone(r.Shop)).Format(time.DateTime), asText(r.ID),
			})
		}
		if query.Cursor = list.Next; list.Next == "" {
			break
		}
	}
	table.Flush()
	v.w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	v.w.Header().Set("Content-Disposition", `attachment; filename="motlan-inbox.csv"`)
	_, _ = file.WriteTo(v.w) // fails only if the visitor has gone
	return nil
}

var (
	smallNumber = regexp.MustCompile(`^[1-9]\d{0,9}$`)
	notText     = regexp.MustCompile(`^[\s\pZ]*[-=+@＝＋－＠\d]`)
	// Where the list separator is a semicolon, as in Vietnam, Excel begins a new cell at one.
	innerFormula = regexp.MustCompile(`([;\t\r\n])([\s"]*[-=+@])`)
)

// asText puts an apostrophe before what a spreadsheet would run as a formula, or turn into a number or a date.
func asText(cell string) string {
	if notText.MatchString(cell) && !smallNumber.MatchString(cell) {
		cell = "'" + cell
	}
	return innerFormula.ReplaceAllString(cell, "$1'$2")
}
