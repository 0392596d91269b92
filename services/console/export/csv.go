package export

import (
	"bufio"
	"encoding/csv"
	"io"
	"regexp"
	"time"
)

type csvSheet struct{ rows *csv.Writer }

func newCSV(out io.Writer) csvSheet {
	buffer := bufio.NewWriter(out)
	_, _ = buffer.WriteString("\ufeff") // without it, Excel misreads Vietnamese
	rows := csv.NewWriter(buffer)
	rows.UseCRLF = true
	return csvSheet{rows}
}

func (s csvSheet) add(cells []cell) error {
	row := make([]string, len(cells))
	for i, c := range cells {
		switch {
		case !c.at.IsZero():
			row[i] = c.at.Format(time.DateTime)
		case c.isAmount && amount.MatchString(c.text):
			row[i] = c.text
		default:
			row[i] = asText(c.text)
		}
	}
	return s.rows.Write(row)
}

func (s csvSheet) finish() error {
	s.rows.Flush()
	return s.rows.Error()
}

func (csvSheet) close() {}

var (
	// amount has no more digits than a spreadsheet keeps.
	amount      = regexp.MustCompile(`^-?(0|[1-9]\d{0,10})(\.\d{1,4})?$`)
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
