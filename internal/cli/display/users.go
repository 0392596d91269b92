package display

import (
	"fmt"
	"io"
	"strings"

	"github.com/motlan/motlan/internal/api"
)

// Users prints a table of users.
func Users(out io.Writer, list api.UserList) {
	t := table{{"NAME", "ROLE", "SHOPS", "ACCESS"}}
	for _, u := range list.Users {
		t.add(u.Name, u.Role, strings.Join(u.Shops, ","), access(u))
	}
	t.print(out)
}

// User prints a user with any new link. A new token is printed alone, so that a script can take it.
func User(out io.Writer, u api.User) {
	if u.Token != "" {
		fmt.Fprintln(out, Line(u.Token))
		return
	}
	Users(out, api.UserList{Users: []api.User{u}})
	if u.Link != "" {
		heading(out, Line("Send this link to "+u.Name+" alone. It works once, within 7 days:"))
		fmt.Fprintln(out, Line(u.Link))
	}
}

func access(u api.User) string {
	switch {
	case u.Disabled:
		return "disabled"
	case u.HasPassword && u.HasToken:
		return "password, token"
	case u.HasPassword:
		return "password"
	case u.HasToken:
		return "token"
	}
	return "no password yet"
}
