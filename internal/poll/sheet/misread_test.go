package sheet

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
)

func TestTextWithASecondReadingIsNotGuessed(t *testing.T) {
	source := &config.Source{Decimal: ",", Dates: "dmy"}
	source.Zone.Location = time.FixedZone("", 7*60*60)
	for _, c := range []struct{ kind, text, want string }{
		{"number", "1250.000", "not_number"},
		{"number", "1250.5", "1250.5"},
		{"number", "0.250", "0.25"},
		{"number", "1250,000", "1250"},
		{"date", "05/02/65", "short_year"},
		{"date", "5-Feb-65", "short_year"},
		{"date", "05/02/85", "1985-02-05"},
		{"date", "05/02/2065", "2065-02-05"},
		{"date", "2027-02-04T18:00:00Z", "2027-02-05"},
		{"date", "2027-02-04 18:00:00.5 +0000", "2027-02-05"},
		{"date", "2027-02-04T23:00:00+07:00", "2027-02-04"},
		{"date", "04/02/2027 1:00 PM", "2027-02-04"},
	} {
		value, problem := valueOf(textCell(c.text), c.kind, source)
		assert.Equal(t, c.want, expr.Text(value)+string(problem), c.text)
	}
}

func TestANumberThatIsNotWhatWasTypedIsRefused(t *testing.T) {
	for _, c := range []struct {
		kind  string
		value any
		style excelize.Style
		want  string
	}{
		{"text", 9704361234567890, excelize.Style{}, "digits_lost"},
		{"text", 8.98404800012345e19, excelize.Style{NumFmt: 1}, "digits_lost"},
		{"text", 9704361234567891, excelize.Style{}, `"x":"9704361234567891"`},
		{"text", 970436123456780, excelize.Style{}, `"x":"970436123456780"`},
		{"number", 0.0625, excelize.Style{NumFmt: 20}, "not_number"},
		{"number", 0.0625, excelize.Style{CustomNumFmt: new("[h]:mm")}, "not_number"},
	} {
		records, err := read(columnX(c.kind), "xlsx", workbookWith(t, c.value, c.style))
		require.NoError(t, err)
		assert.Contains(t, records, c.want)
	}
}

func TestAZeroDoesNotMakeARowATotal(t *testing.T) {
	source := &config.Source{Columns: map[string]*config.Column{
		"name": {From: "name", Type: "text"}, "sold": {From: "sold", Type: "number"}, "back": {From: "back", Type: "number"},
	}}
	for row, isSkipped := range map[string]bool{"Total,7,0": false, "Total,5,0": true, "Total,,0": true, "Tổng số,5,0": true} {
		records, err := read(source, "csv", []byte("name,sold,back\nCastrol,5,0\n"+row+"\n"))
		require.NoError(t, err)
		assert.Equal(t, isSkipped, records == `[{"back":0,"name":"Castrol","sold":5}]`, row)
	}
}

func TestACellUnderAMergedOneIsNotEmpty(t *testing.T) {
	f := excelize.NewFile()
	for at, row := range map[string][]any{"A1": {"Mã hàng", "Tồn kho"}, "A3": {"A", 5}, "A4": {"B"}, "A5": {"C"}, "A6": {"D"}, "A7": {"E"}} {
		require.NoError(t, f.SetSheetRow("Sheet1", at, &row))
	}
	for from, to := range map[string]string{"A1": "A2", "B1": "B2", "B3": "B4", "B6": "B7"} {
		require.NoError(t, f.MergeCell("Sheet1", from, to))
	}
	data, err := f.WriteToBuffer()
	require.NoError(t, err)
	records, err := read(stock, "xlsx", data.Bytes())
	require.NoError(t, err)
	require.JSONEq(t, `[{"sku":"A","quantity":5},
		{"sku":"B","quantity":"","`+config.UnreadableField+`":{"at":"B4","field":"quantity","problem":"merged_cell"}},
		{"sku":"C","quantity":null},{"sku":"D","quantity":null},{"sku":"E","quantity":null}]`, records)
}

func TestARowIsReadUnderItsOwnHeaderAndIsNoLabelledTotal(t *testing.T) {
	for name, text := range map[string]string{
		"a second table":    "Mã hàng,Tồn kho\nA,1\n\nMÃ HÀNG,Giá,TỒN KHO\nTotal Care,9000,2\n",
		"delimiters at end": "Kho,HN\nMã hàng,Tồn kho\nA,1,\nTotal Care,2,\n",
		"a counted total":   "Mã hàng,Tồn kho\nA,1\nTotal Care,2\nTổng cộng: 2 mặt hàng,3\n",
		"a longer label":    "Mã hàng,Tồn kho\nA,1\nTotal Care,2\nTỔNG SỐ LƯỢNG,3\n",
		"a bracket":         "Mã hàng,Tồn kho\nA,1\nTotal Care,2\nTotal (2),3\n",
	} {
		records, err := read(stock, "csv", []byte(text))
		require.NoError(t, err, name)
		assert.JSONEq(t, `[{"sku":"A","quantity":1},{"sku":"Total Care","quantity":2}]`, records, name)
	}
}

func TestADecimalCommaBeforeAnEmptyColumnIsNotCutOff(t *testing.T) {
	records, err := read(stock, "csv", []byte("Mã hàng,Tồn kho,Ghi chú\nA,2,5,\nB,1,\n"))
	require.NoError(t, err)
	require.JSONEq(t, `[{"sku":"A","quantity":2,"`+config.UnreadableField+`":{"at":"D2","field":"","problem":"extra_cell"}},
		{"sku":"B","quantity":1}]`, records)
}
