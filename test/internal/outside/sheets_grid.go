package outside

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Cell is nil, a string, a float64, a bool or a Formula.
type Cell = any

// A Formula is text that the sheet would run.
type Formula string

type grid struct{ rows []row }

type row struct {
	cells   []Cell
	written time.Time
}

// An area is a range in A1 notation. Rows and columns count from 0, and the ends are included.
type area struct {
	sheet                    string
	top, left, bottom, right int
}

var areaPattern = regexp.MustCompile(`^(?:'((?:[^']|'')+)'|([\pL\d_]+))(?:!([A-Z]*)(\d*)(:([A-Z]*)(\d*))?)?$`)

func parseArea(name string) (area, bool) {
	m := areaPattern.FindStringSubmatch(name)
	if m == nil {
		return area{}, false
	}
	if m[5] == "" {
		m[6], m[7] = m[3], m[4]
	}
	return area{
		sheet: strings.ReplaceAll(m[1], "''", "'") + m[2],
		left:  columnIndex(m[3], 0), top: rowIndex(m[4], 0), right: columnIndex(m[6], math.MaxInt32), bottom: rowIndex(m[7], math.MaxInt32),
	}, true
}

func columnIndex(letters string, otherwise int) (n int) {
	if letters == "" {
		return otherwise
	}
	for _, letter := range letters {
		n = n*26 + int(letter-'A') + 1
	}
	return n - 1
}

func rowIndex(digits string, otherwise int) int {
	if n, err := strconv.Atoi(digits); err == nil {
		return max(n-1, 0)
	}
	return otherwise
}

func (a area) String() string {
	return fmt.Sprintf("'%s'!%c%d:%c%d", strings.ReplaceAll(a.sheet, "'", "''"), 'A'+a.left, a.top+1, 'A'+a.right, a.bottom+1)
}

func filled(cell Cell) bool { return cell != nil && cell != "" }

func (r row) empty() bool { return !slices.ContainsFunc(r.cells, filled) }

func (g *grid) read(a area, listed func(time.Time) bool) (cells [][]Cell) {
	for _, r := range window(g.rows, a.top, a.bottom-a.top+1) {
		if listed(r.written) {
			cells = append(cells, window(r.cells, a.left, a.right-a.left+1))
		}
	}
	return cells
}

// append guesses a table as Google does: the last block of filled rows that starts in the area. The new rows go
// under that block, from its first column, and without insert they overwrite what is there.
func (g *grid) append(a area, values [][]Cell, insert bool, now time.Time) area {
	at, left := a.top, a.left
	for i := a.top; i < len(g.rows) && (i <= a.bottom || i == at); i++ {
		first := slices.IndexFunc(g.rows[i].cells, filled)
		if first < 0 {
			continue
		}
		if i == a.top || g.rows[i-1].empty() || first < left {
			left = first
		}
		at = i + 1
	}
	written := area{a.sheet, at, left, at + len(values) - 1, left}
	for i, cells := range values {
		added := row{append(make([]Cell, left), cells...), now}
		written.right = max(written.right, len(added.cells)-1)
		for len(g.rows) < at+i {
			g.rows = append(g.rows, row{})
		}
		if insert || at+i == len(g.rows) {
			g.rows = slices.Insert(g.rows, at+i, added)
		} else {
			g.rows[at+i] = added
		}
	}
	return written
}

// typed reads text as if a person had typed it.
func typed(text string) Cell {
	if literal, found := strings.CutPrefix(text, "'"); found {
		return literal
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		return number
	}
	if strings.HasPrefix(text, "=") || strings.HasPrefix(text, "+") {
		return Formula(text)
	}
	return text
}

// render gives cells as the API does: as text unless unformatted, and without the empty ones at each end.
func render(lines [][]Cell, unformatted bool) [][]Cell {
	for i, cells := range lines {
		for len(cells) > 0 && !filled(cells[len(cells)-1]) {
			cells = cells[:len(cells)-1]
		}
		for j, cell := range cells {
			if number, isNumber := cell.(float64); isNumber && !unformatted {
				cells[j] = strconv.FormatFloat(number, 'G', 15, 64)
			} else if cell == nil {
				cells[j] = ""
			}
		}
		lines[i] = cells
	}
	for len(lines) > 0 && len(lines[len(lines)-1]) == 0 {
		lines = lines[:len(lines)-1]
	}
	return lines
}
