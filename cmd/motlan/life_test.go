package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestApprovingAndPuttingRightFromATerminal(t *testing.T) {
	c := openTerminal(t)
	c.reconfigure("steps: [", `steps: [{name: boss, approve: {text: 'Sell \(.quantity)?'}}, `)
	c.reconfigure("key: .id", "key: .id\n    show: [.colour]")
	c.order(1, `,"quantity":2`)
	c.order(2, `,"quantity":3`)
	c.await("2 approval", "inbox")
	require.Contains(t, c.do("inbox"), "Sell 3?")
	require.Contains(t, c.do("runs"), "for an approval at step boss, until 2")
	require.Contains(t, c.do("show", "1"), "motlan approve")

	c.refused("look at it again", "approve", "1", "--revision", "99")
	c.do("approve", "1", "--note", "fine")
	require.Contains(t, c.do("reject", "2"), "is closed")
	c.refused("has rejected it already", "approve", "2")
	c.awaitRuns("done", 1)

	c.order(1, `,"quantity":2,"colour":"red","phone":"0912345678"`)
	c.await("1 changed", "inbox")
	shown := c.do("show", "1")
	require.Regexp(t, `body.colour +- +"red"`, shown)
	require.Contains(t, shown, "Versions")
	require.NotContains(t, shown, "0912345678")
	c.do("confirm", "1")
	require.Contains(t, c.do("inbox"), "No run needs a person")
	require.Len(t, c.written(), 1)
	c.refused("--undo is for one run", "dismiss", "--shop", "hoa", "--undo")
}
