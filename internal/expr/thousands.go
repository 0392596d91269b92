package expr

import "strings"

// AmbiguousNumber reports whether text is a number such as 500.000, which is five hundred thousand in Vietnam and
// five hundred to a program. It returns a spelling for each reading that has only one: 500000 and 500.
// A fraction that needs its three decimals, such as 1.075, and one below 1, such as 0.100, are not ambiguous.
func AmbiguousNumber(text string) (thousands, decimal string, ambiguous bool) {
	whole, fraction, _ := strings.Cut(text, ".")
	if len(fraction) != 3 || fraction[2] != '0' {
		return "", "", false
	}
	digits := strings.TrimLeft(whole, "+-")
	if len(whole)-len(digits) > 1 || strings.Trim(digits, "0") == "" || strings.Trim(digits+fraction, "0123456789") != "" {
		return "", "", false
	}
	return whole + fraction, strings.TrimSuffix(whole+"."+strings.TrimRight(fraction, "0"), "."), true
}
