package platform

// A Starter is the part of a first installation that differs between platforms. `motlan init` writes it.
type Starter struct {
	// Event, Key, Label and Rules are those of the first flow.
	Event, Key, Label string
	Rules             []StarterRule
	// BodyLine is one line of the body that the flow's step sends.
	BodyLine string
	// SourceLines, FlowLines and EnvLines are added to the source, the flow and .env.
	SourceLines, FlowLines, EnvLines []string
	// Sample is the body of a webhook that the flow accepts.
	Sample string
}

// A StarterRule is one of the first flow's `rules`.
type StarterRule struct{ Value, Is, Message string }

func quantityRules(path string) []StarterRule {
	return []StarterRule{{path, "gt=0", "A quantity must be more than 0"}}
}

func amountRules(path string) []StarterRule {
	return []StarterRule{{path, "gt=0", "The amount must be more than 0"}}
}

func textRules(path string) []StarterRule {
	return []StarterRule{{path, "required", "There is no text"}}
}

// genericStarter is for a platform whose senders each have their own records.
func genericStarter(sourceLines ...string) Starter {
	return Starter{
		Event: "order.created", Key: ".data.id", Rules: quantityRules(".data.items[].quantity"),
		BodyLine: "items: .data.items", SourceLines: sourceLines,
		Sample: `{
  "type": "order.created",
  "data": {
    "id": 999000000000001,
    "items": [{"sku": "TRA-SEN-100", "quantity": 2}]
  }
}`,
	}
}
