package httpapi

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/motlan/motlan/internal/expr"
)

// signOfMorePages names what shows that a reply is only a part of its list, or is "" if nothing does.
func signOfMorePages(res *Response) string {
	fields, _ := res.Body.(map[string]any)
	listed := longestList(res.Body, 4) // GraphQL has data.shop.orders.nodes
	if listed == 0 {
		return ""
	}
	if link := res.Header.Get("Link"); strings.Contains(link, `rel="next"`) || strings.Contains(link, "rel=next") {
		return "Link"
	}
	return signInFields(fields, listed)
}

func signInFields(fields map[string]any, listed int) string {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		more := false
		switch value := fields[name]; plainName(name) {
		case "next", "nextpage", "nextpageurl", "nextpagetoken", "nextcursor", "nextlink", "@odata.nextlink",
			"hasmore", "hasnext", "hasnextpage":
			more = !saysNothing(value) || scalarText(value) == "200"
		case "total", "totalcount", "totalitems":
			total, _ := strconv.Atoi(scalarText(value))
			more = total > listed
		case "data", "meta", "links", "paging", "pagination", "pageinfo":
			inner, _ := value.(map[string]any)
			if sign := signInFields(inner, listed); sign != "" {
				return sign
			}
		default:
			if hasNextPage(value) {
				return "hasNextPage"
			}
		}
		if more {
			return name
		}
	}
	return ""
}

// hasNextPage finds GraphQL's sign, which lies under names of the query's own.
func hasNextPage(value any) bool {
	fields, _ := value.(map[string]any)
	return expr.At(fields, "pageInfo", "hasNextPage") == true || slices.ContainsFunc(slices.Collect(maps.Values(fields)), hasNextPage)
}

func longestList(value any, depth int) (length int) {
	switch value := value.(type) {
	case []any:
		return len(value)
	case map[string]any:
		for _, field := range value {
			if depth > 0 {
				length = max(length, longestList(field, depth-1))
			}
		}
	}
	return length
}
