package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAUserIsAddedUsesATokenAndIsDisabled(t *testing.T) {
	c := openTerminal(t)
	for args, says := range map[string]string{
		"user add lan --shops hoa":               "viewer, operator or admin",
		"user add lan --role boss --shops hoa":   "viewer, operator, admin",
		"user add lan --role viewer":             "--shops",
		"user add lan --role viewer --shops hao": "one of: hoa",
		"user add lan --role admin --shops hoa":  "every shop",
		"user add a/b --role admin":              "letters",
		"user token lan":                         "no such user",
	} {
		_, err := c.try(strings.Fields(args)...)
		require.ErrorContains(t, err, says, args)
	}
	require.Contains(t, c.do("user", "add", "Thuỷ", "--role", "viewer", "--shops", "hoa, "), c.Admin+"/welcome/")
	token := strings.TrimSpace(c.do("user", "token", "thuỷ"))
	require.Regexp(t, `Thuỷ +viewer +hoa +token`, c.do("user", "list"))
	pause := func() error {
		t.Setenv(tokenVariable, token)
		defer t.Setenv(tokenVariable, "")
		_, err := c.try("pause", "hoa", "kho")
		return err
	}
	require.ErrorContains(t, pause(), "needs the role operator")
	c.do("user", "set", "Thuỷ", "--role", "operator", "--shops", "*")
	require.NoError(t, pause())
	require.Contains(t, c.do("status"), "Thuỷ")
	c.do("user", "disable", "Thuỷ")
	require.ErrorContains(t, pause(), "token is missing or wrong")

	first, err := os.Stat(filepath.Join(c.dir, "data", "first-sign-in.txt"))
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), first.Mode())
}
