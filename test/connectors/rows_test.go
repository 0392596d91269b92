package connectors

import (
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/outside"
)

const (
	awkwardValues = `{"note": "'; drop table orders; --", "formula": "=1+1", "long": 820982911946154508, "total": 573000.0000}`
	awkwardRow    = `values: {Mã đơn: .name, Ghi chú: .note, Công thức: .formula, Điện thoại: .phone, Mã dài: .long, Tổng: .total}`
)

type cells = []outside.Cell

func addSheetRows(s *stage) {
	book := outside.NewSheets(s.t)
	const sheet = "Lan's 'đơn'!"
	headings := cells{"Motlan", "Tổng", "Điện thoại", "Của Lan", "Mã dài", "Công thức", "Ghi chú", "Mã đơn"}
	footer := cells{nil, "Ghi chú của Lan"}
	s.add("sheets keeps text as text", s.sheets(book), func(p *play) {
		book.SetRows(sheet, headings, cells{}, footer)
		p.send(theOrder, awkwardValues, `{"sheet": "`+sheet+`"}`)
		p.requireDone(theOrder)
		rows := book.Rows(sheet)
		require.Len(p, rows, 4)
		require.Equal(p, []cells{headings, {}, footer}, []cells{rows[0], rows[2], rows[3]})
		require.NotEmpty(p, rows[1][0])
		require.Empty(p, rows[1][3])
		require.Equal(p, cells{573000.0, "0901234567"}, rows[1][1:3])
		require.Equal(p, cells{"820982911946154508", "=1+1", "'; drop table orders; --", "#100"}, rows[1][4:])
	}, operation{step: "do: add_row, with: {sheet: .sheet, " + awkwardRow + "}", result: "true"})

	// This shows that the play above can fail: the same values, as if they were typed.
	careless := outside.NewSheets(s.t)
	s.add("sheets parses what is not raw", s.sheets(careless), func(p *play) {
		p.send(theOrder, awkwardValues)
		p.requireDone(theOrder)
		require.Equal(p, cells{outside.Formula("=1+1"), 901234567.0, 820982911946154496.0}, careless.Rows("Đơn")[1])
	}, operation{result: "true", step: `body: {values: [[.formula, .phone, .long]]},
		path: '/v4/spreadsheets/` + outside.Spreadsheet + `/values/Đơn!A1:append?valueInputOption=USER_ENTERED'`})

	for name, rows := range map[string][]cells{
		"another heading":         {{"Motlan", "Số đơn"}},
		"no headings":             {},
		"the heading in column a": {{"Mã đơn", "Tổng"}},
	} {
		book, o := outside.NewSheets(s.t), operations["sheets add_row"]
		s.add("sheets stops at "+name, s.sheets(book), func(p *play) {
			book.SetRows("Đơn", rows...)
			p.send(theOrder)
			dead := p.awaitRun(theOrder, "done", "dead")
			require.Equal(p, "dead", dead.State)
			require.Len(p, book.Rows("Đơn"), len(rows))

			book.SetRows("Đơn", cells{"Motlan", "Mã đơn"})
			p.replay(dead)
			p.requireOnce(o)
		}, o)
	}
}

func addLarkRows(s *stage) {
	l := s.newLarkBase()
	s.add("lark keeps text as text", larkBase(l), func(p *play) {
		p.send(theOrder, awkwardValues)
		p.requireDone(theOrder)
		fields := l.Records()[0].Fields
		require.Equal(p, outside.Object{
			"Key": fields["Key"], "Mã đơn": "#100", "Ghi chú": "'; drop table orders; --", "Công thức": "=1+1",
			"Điện thoại": "0901234567", "Mã dài": "820982911946154508", "Tổng": 573000.0,
		}, fields)
	}, operation{step: "do: add_row, with: {table: .table, " + awkwardRow + "}", result: "true"})

	s.add("lark stops at an unknown column", larkBase(s.newLarkBase()), func(p *play) {
		p.send(theOrder)
		require.Contains(p, p.requireDead(theOrder, "business").Reason, "FieldNameNotFound")
		require.Empty(p, p.held())
	}, operation{step: "do: add_row, with: {table: .table, values: {Số đơn: .name}}", result: "true"})
}
