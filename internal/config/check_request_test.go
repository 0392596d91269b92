package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARequestThatWouldBeGarbledIsRefused(t *testing.T) {
	const xml = "headers: {content-type: application/xml}, "
	for step, want := range map[string]string{
		xml + `body: '"<a>\(.id)</a>"'`:                                   "raw: '<order>",
		xml + `body: {order: .id}`:                                        "raw: '<order>",
		`headers: {Content-Type: text/plain}, body: '.lines | join(",")'`: "raw: '<order>",
		xml + `raw: '<?xml version="1.0" encoding="windows-1258"?><a/>'`:  "declare utf-8",
		`headers: {Content-Type: text/xml; charset=latin1}, raw: <a/>`:    "declare utf-8",
		`headers: {Content-Type: application/json}, raw: '{"a": \(.id)}'`: "write body:",
		`headers: {Content-Type: application/yaml}, raw: 'a: \(.id)'`:     "cannot escape",
		`raw: '<a>\(.id)</a>'`:                                            "no Content-Type",
		`raw: a, method: GET`:                                             "a GET has no `raw`",
		`raw: a, form: {a: .id}`:                                          "cannot go with",
		`path: '?sku=\([.lines[].sku])'`:                                  "gives a list",
		`lookup: {path: '?sku=\(.lines | map(.sku))', found: .slips}`:     "gives a list",
		`path: '/\(@uri "a\(.id)")'`:                                      "encoded twice",
		`path: '/\([.tags[] | @uri] | join(","))'`:                        "encoded twice",
		`query: '{name: (.name | @uri)}'`:                                 "encoded twice",
		`query: [.id]`:                                                    "must be a mapping",
		`lookup: {found: .slips}`:                                         "needs `path` or `query`",
	} {
		problem := onlyProblem(t, edit("    steps:\n", "    steps:\n      - {name: other, to: kho, "+step+"}\n"))
		assert.Contains(t, problem.Message, want, step)
	}
}

func TestAListsPathIsEncodedOnce(t *testing.T) {
	listed := func(hole string) string {
		return edit("#flow", `reconcile: {source: {to: kho, path: '/orders?from=\(`+hole+`)', items: .orders}}`)
	}
	assert.Equal(t, `/orders?from=\($from)`, load(t, listed("$from | @uri")).Flows["slip"].Reconcile.Source.Path.String())
	assert.Contains(t, onlyProblem(t, listed(`@uri "\($from)"`)).Message, "encoded twice")
}
