package config

// OrderFields says where a platform's record has what people know an order by. Each is a list of paths, best first,
// with dots between the names. One that is empty stands for the usual names, which package order has.
type OrderFields struct {
	// Root leads to the object that the other paths start from.
	Root            []string
	Total, Currency []string
	// Decimals, if set, says how many of the total's last digits are a fraction.
	Decimals func(currency string) int
	// Items leads to a list, and the other four start from one of its elements.
	Items, SKU, Title, Quantity, Price []string
	// Buyer leads to a name, and Contacts to every phone number and email address.
	Buyer, Contacts []string
}
