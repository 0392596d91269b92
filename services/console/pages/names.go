package pages

// FlowName is what people call a flow. It and DestinationName take names from the API's answers, which have already
// been limited to the visitor's shops.
func (v *visit) FlowName(flow string) string { return v.Config.Get().FlowTitle(flow) }

// DestinationName is what people call a shop's destination, or a channel.
func (v *visit) DestinationName(shop, name string) string {
	return v.Config.Get().DestinationTitle(shop, name)
}
