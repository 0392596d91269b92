package decode

import "encoding/json"

// JSON is a user's literal value, in the form that expr.Decode gives. Value is nil when absent.
type JSON struct{ Value any }

// literal reads a value as expr.Decode would. What is not spelled as JSON spells a number stays text,
// and so does whatever comes from a variable.
func (d *Decoder) literal(e Entry) any {
	n := e.Value
	truth, boolean := booleans[n.Text]
	switch {
	case n.isNull():
		return nil
	case n.Shape == Mapping:
		object := make(map[string]any, len(n.Entries))
		for _, field := range n.Entries {
			object[field.Key] = d.literal(field)
		}
		return object
	case n.Shape == List:
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			items[i] = d.literal(Entry{item.Position, e.Key, item})
		}
		return items
	case !n.Quoted && boolean:
		return truth
	case n.IsNumber():
		return json.Number(n.Text)
	}
	text, _ := d.text(e)
	return text
}
