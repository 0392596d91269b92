package pages

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/services/console/user"
)

// namedShops is how many of a user's shops the list names. More are counted.
const namedShops = 4

type usersPage struct {
	api.UserList
	// Linked is the user whose link was just made. It is shown in the answer itself, so that no session stores it.
	Linked api.User
	// Refusal is why a user was not added.
	Refusal string
}

func showUsers(v *visit) error { return v.renderUsers(http.StatusOK, usersPage{}) }

func (v *visit) renderUsers(status int, page usersPage) (err error) {
	if page.UserList, err = v.client.Users(v.ctx()); err != nil {
		return err
	}
	return v.renderAs(status, "users", page)
}

func addUser(v *visit) error {
	grant := api.Grant{Role: v.Param("role"), Shops: v.r.PostForm["shops"]}
	if grant.Role == user.Admin.Name() {
		grant.Shops = nil
	}
	added, err := v.client.AddUser(v.ctx(), api.NewUser{Name: v.Param("name"), Grant: grant})
	if refused, ok := errors.AsType[*api.Error](err); ok && refused.Status < http.StatusInternalServerError {
		return v.renderUsers(refused.Status, usersPage{Refusal: refused.Detail})
	} else if err != nil {
		return err
	}
	return v.renderUsers(http.StatusOK, usersPage{Linked: added})
}

// changeUser takes the name from the form, since a name may hold what a path cannot.
func changeUser(v *visit) error {
	name, action, change := v.Param("user"), v.r.PathValue("action"), v.client.DisableUser
	switch {
	case !v.IsAdmin():
		return &api.Error{Status: http.StatusForbidden}
	case action == "link":
		linked, err := v.client.UserLink(v.ctx(), name, api.NewLink{})
		if err != nil {
			return err
		}
		return v.renderUsers(http.StatusOK, usersPage{Linked: linked})
	case action == "enable":
		change = v.client.EnableUser
	case action != "disable":
		return errNotFound
	}
	changed, err := change(v.ctx(), name)
	if err != nil {
		return err
	}
	return v.redirect("/users", v.T("users.done."+action, "Name", changed.Name))
}

// IsAdmin says whether to offer what only an admin may do.
func (v *visit) IsAdmin() bool { return v.Me.Role == user.Admin.Name() }

// Ticked reports whether the form that was sent had a shop ticked.
func (v *visit) Ticked(shop string) bool { return slices.Contains(v.r.PostForm["shops"], shop) }

// ShopsOf words a user's shops.
func (v *visit) ShopsOf(u api.User) string {
	if slices.Contains(u.Shops, user.EveryShop) {
		return v.T("nav.all_shops")
	} else if len(u.Shops) > namedShops {
		return v.T("users.many_shops", "Count", len(u.Shops))
	}
	var names []string
	for _, shop := range u.Shops {
		names = append(names, v.ShopName(shop))
	}
	return strings.Join(names, ", ")
}
