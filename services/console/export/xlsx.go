package export

import (
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/xuri/excelize/v2"
)

// An xlsxSheet streams its rows, which excelize keeps in a temporary file past 16 MiB.
type xlsxSheet struct {
	out    io.Writer
	file   *excelize.File
	stream *excelize.StreamWriter
	rows   int
	// These are styles.
	heading, text, time int
}

// textFormat is "@", under which a cell stays text even when someone edits it.
const textFormat = 49

func newXLSX(out io.Writer, columns []column) (_ sheet, err error) {
	s := &xlsxSheet{out: out, file: excelize.NewFile()}
	style := func(of excelize.Style) int {
		id, failure := s.file.NewStyle(&of)
		err = errors.Join(err, failure)
		return id
	}
	s.heading, s.text = style(excelize.Style{Font: &excelize.Font{Bold: true}}), style(excelize.Style{NumFmt: textFormat})
	s.time = style(excelize.Style{CustomNumFmt: new("yyyy-mm-dd hh:mm:ss")})
	if err == nil {
		s.stream, err = s.file.NewStreamWriter(s.file.GetSheetName(0))
	}
	for i := 0; i < len(columns) && err == nil; i++ {
		err = s.stream.SetColWidth(i+1, i+1, columns[i].width)
	}
	if err == nil {
		err = s.stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"})
	}
	if err != nil {
		s.close()
	}
	return s, err
}

func (s *xlsxSheet) add(cells []cell) error {
	row := make([]any, len(cells))
	for i, c := range cells {
		switch {
		case s.rows == 0:
			row[i] = excelize.Cell{StyleID: s.heading, Value: c.text}
		case !c.at.IsZero():
			row[i] = excelize.Cell{StyleID: s.time, Value: c.at}
		case c.isAmount && amount.MatchString(c.text):
			row[i], _ = strconv.ParseFloat(c.text, 64) // it has matched
		case c.text != "":
			row[i] = excelize.Cell{StyleID: s.text, Value: c.text}
		}
	}
	s.rows++
	return s.stream.SetRow(fmt.Sprint("A", s.rows), row)
}

func (s *xlsxSheet) finish() error {
	if err := s.stream.Flush(); err != nil {
		return err
	}
	return s.file.Write(s.out)
}

func (s *xlsxSheet) close() { _ = s.file.Close() } // it only removes the temporary file
