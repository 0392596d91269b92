// Package sheet reads the rows of a CSV or XLSX file as records. It never guesses: a cell that has two readings, or
// none, marks its row as unreadable.
package sheet

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/unicode/norm"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/phrase"
)

// headerWithin is how many rows that are not empty are searched for the header.
const headerWithin = 100

// A File is a whole file's bytes. Format is "csv" or "xlsx", and Charset what a server declared, if any.
type File struct {
	Format, Charset string
	Data            []byte
}

// A cell is text, unless the workbook says otherwise.
type cell struct {
	// text is trimmed and composed. For a number, it is its digits as a workbook stores them.
	text string
	// format is set for a workbook's number.
	format *numberFormat
	// failed marks a formula that gave an error, or has not been worked out.
	failed bool
	// merged marks an empty cell that is merged with a value above it.
	merged bool
}

func textCell(text string) cell {
	blank := func(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }
	return cell{text: norm.NFC.String(strings.TrimFunc(strings.ReplaceAll(text, "\r\n", "\n"), blank))}
}

func (c cell) filled() bool { return c.text != "" || c.failed }

// rows passes each row of a file to visit, with its number, until visit fails.
type rows func(visit func(number int, cells []cell) error) error

// Read passes each row under the header to take, as a record with the source's columns.
func Read(source *config.Source, file File, take func(record map[string]any, row int) error) error {
	t := &table{source: source, fields: slices.Sorted(maps.Keys(source.Columns)), take: take, sums: sums{}}
	var (
		each rows
		err  error
	)
	if file.Format == "xlsx" {
		each, err = workbookRows(file.Data)
	} else {
		each, err = textRows(file, t.headerWidth)
		t.narrowestRow = sync.OnceValue(func() int { return t.narrowestIn(each) })
	}
	if err == nil {
		err = each(t.add)
	}
	if err == nil && t.header == nil {
		return t.noHeader()
	}
	return err
}

// A table turns rows into records.
type table struct {
	source *config.Source
	fields []string
	take   func(map[string]any, int) error
	// narrowestRow is set for text, in which a stray delimiter may have shifted a row's cells.
	narrowestRow func() int

	header []cell
	// columns has the place of each of the fields.
	columns []int
	sums    sums
	// Until the header is found: the rows passed over, and the headings that the closest of them lacked.
	passed  int
	lacking []string
}

// heading makes a heading comparable. People also break a long one over two lines.
func heading(text string) string {
	return strings.Join(strings.Fields(norm.NFC.String(strings.ToLower(text))), " ")
}

// find gives the place of each field's heading in a row, and the headings that the row lacks.
func (t *table) find(cells []cell) (columns []int, lacking []string) {
	for _, field := range t.fields {
		from := t.source.Columns[field].From
		wanted := heading(from)
		place := slices.IndexFunc(cells, func(c cell) bool { return heading(c.text) == wanted })
		if columns = append(columns, place); place < 0 {
			lacking = append(lacking, from)
		}
	}
	return columns, lacking
}

// headerWidth is the length of a row that has every heading, and 0 for any other.
func (t *table) headerWidth(cells []cell) int {
	_, lacking := t.find(cells)
	if t.lacking == nil || len(lacking) < len(t.lacking) {
		t.lacking = lacking
	}
	if lacking != nil {
		return 0
	}
	return len(cells)
}

func (t *table) noHeader() error {
	if t.lacking == nil {
		_, t.lacking = t.find(nil)
	}
	return phrase.New("poll.file.no_header", "Headings", `"`+strings.Join(t.lacking, `", "`)+`"`)
}

func (t *table) add(number int, cells []cell) error {
	switch {
	case !slices.ContainsFunc(cells, cell.filled):
		return nil
	case len(cells) == 1 && cells[0].text == "```": // text that was pasted from a chat ends so
		return nil
	case t.header == nil, t.isHeader(cells): // a later table may have its columns in another order
		return t.seekHeader(number, cells)
	}
	record, filled := make(map[string]any, len(t.fields)), false
	if extra := t.extraCell(cells); extra >= 0 {
		flow.ExtraCell.Mark(record, cellName(extra, number), "")
	}
	for i, field := range t.fields {
		var c cell
		if t.columns[i] < len(cells) {
			c = cells[t.columns[i]]
		}
		filled = filled || c.filled()
		value, problem := valueOf(c, t.source.Columns[field].Type, t.source)
		if record[field] = value; problem != "" {
			record[field] = c.text
			problem.Mark(record, cellName(t.columns[i], number), field)
		}
	}
	if !filled {
		return nil
	}
	switch label := t.totalLabel(cells, record); {
	case label < 0:
		t.sums.add(record)
	case t.sums.match(record):
		return nil
	default:
		flow.TotalRow.Mark(record, cellName(label, number), "")
	}
	return t.take(record, number)
}

// isHeader reports whether a row under the header has every heading too. It is quick for most that do not.
func (t *table) isHeader(cells []cell) bool {
	first := t.header[t.columns[0]].text
	if len(t.columns) == 1 { // one heading alone, such as Email, may be another column's value
		return t.columns[0] < len(cells) && strings.EqualFold(cells[t.columns[0]].text, first)
	}
	first = first[:strings.IndexFunc(first+" ", unicode.IsSpace)]
	mayBeFirst := func(c cell) bool { return len(c.text) >= len(first) && strings.EqualFold(c.text[:len(first)], first) }
	return slices.ContainsFunc(cells, mayBeFirst) && t.headerWidth(cells) > 0
}

// extraCell returns the place of a cell which shows that a stray delimiter may have shifted the row, or -1.
// An empty one does too, as 2,5 leaves it before an empty last column, unless every full row ends so.
func (t *table) extraCell(cells []cell) int {
	if t.narrowestRow == nil || len(cells) <= len(t.header) {
		return -1
	}
	if extra := slices.IndexFunc(cells[len(t.header):], cell.filled); extra >= 0 {
		return len(t.header) + extra
	}
	if usual := t.narrowestRow(); len(cells) > usual {
		return usual
	}
	return -1
}

// narrowestIn gives the length of the shortest row under the first header that is at least as long as that.
func (t *table) narrowestIn(each rows) int {
	narrowest, under := math.MaxInt, false
	_ = each(func(_ int, cells []cell) error { // the reading that is under way meets the same error
		if t.isHeader(cells) {
			under = true
		} else if under && len(cells) >= len(t.header) && slices.ContainsFunc(cells, cell.filled) {
			narrowest = min(narrowest, len(cells))
		}
		return nil
	})
	return narrowest
}

func (t *table) seekHeader(number int, cells []cell) error {
	if t.headerWidth(cells) == 0 {
		if t.passed++; t.passed >= headerWithin {
			return t.noHeader()
		}
		return nil
	}
	t.header = slices.Clone(cells)
	t.columns, _ = t.find(cells)
	for _, first := range t.columns {
		same := func(c cell) bool { return heading(c.text) == heading(cells[first].text) }
		if again := slices.IndexFunc(cells[first+1:], same); again >= 0 {
			return phrase.New("poll.file.two_headings", "Heading", cells[first].text, "First", cellName(first, number), "Second", cellName(first+1+again, number))
		}
	}
	return nil
}

func cellName(column, row int) string {
	letters, _ := excelize.ColumnNumberToName(column + 1) // a column past XFD has none
	return fmt.Sprint(letters, row)
}
