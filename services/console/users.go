package console

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/user"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func (d *desk) listUsers(ctx context.Context, _ person) (api.UserList, error) {
	list := api.UserList{Users: []api.User{}}
	users, err := d.users.List(ctx)
	for _, u := range users {
		list.Users = append(list.Users, shownUser(d.Config.Get(), u))
	}
	return list, err
}

func (d *desk) addUser(ctx context.Context, who person, request api.NewUser) (api.User, error) {
	grant, err := parseGrant(d.Config.Get(), request.Grant)
	if err != nil {
		return api.User{}, err
	}
	u, err := d.users.Add(ctx, request.Name, grant)
	if _, err := d.changedUser(who, "added a user", u, err); err != nil {
		return api.User{}, err
	}
	return d.userLink(ctx, who, u.Name, api.NewLink{})
}

func (d *desk) setUser(ctx context.Context, who person, name string, request api.Grant) (api.User, error) {
	grant, err := parseGrant(d.Config.Get(), request)
	if err != nil {
		return api.User{}, err
	}
	u, err := d.users.Set(ctx, name, grant)
	return d.changedUser(who, "set a user's role and shops", u, err)
}

func (d *desk) disableUser(ctx context.Context, who person, name string, _ api.Remark) (api.User, error) {
	u, err := d.users.Disable(ctx, name)
	return d.changedUser(who, "disabled a user", u, err)
}

func (d *desk) enableUser(ctx context.Context, who person, name string, _ api.Remark) (api.User, error) {
	u, err := d.users.Enable(ctx, name)
	return d.changedUser(who, "enabled a user", u, err)
}

func (d *desk) enableUsers(ctx context.Context, who person, _ api.Remark) (api.UserList, error) {
	enabled, err := d.users.EnableRestored(ctx)
	for _, u := range enabled {
		d.Log.Info().Str("user", u.Name).Str("by", who.Name).Msg("enabled a user")
	}
	if err != nil {
		return api.UserList{}, err
	}
	return d.listUsers(ctx, who)
}

func (d *desk) userToken(ctx context.Context, who person, name string, _ api.Remark) (api.User, error) {
	u, token, err := d.users.NewToken(ctx, name)
	shown, err := d.changedUser(who, "made a user's token", u, err)
	shown.Token = token
	return shown, err
}

func (d *desk) userLink(ctx context.Context, who person, name string, request api.NewLink) (api.User, error) {
	u, code, err := d.users.NewLink(ctx, name, request.SignIn)
	shown, err := d.changedUser(who, "made a user's one-time link", u, err)
	shown.Link = d.linkTo(code)
	return shown, err
}

func (d *desk) linkTo(code string) string {
	return d.Config.Get().Server.ConsoleOrigin(d.Listener.Addr().String()) + "/welcome/" + code
}

// changedUser turns the outcome of a change into its answer, and logs who made it.
func (d *desk) changedUser(who person, did string, u *pb.User, err error) (api.User, error) {
	switch refused, isRefusal := errors.AsType[user.Refusal](err); {
	case refused == user.ErrNoUser:
		return api.User{}, notFound("%s", refused)
	case refused == user.ErrExists, refused == user.ErrDisabled:
		return api.User{}, conflict("%s", refused)
	case isRefusal:
		return api.User{}, invalid("%s", refused)
	case err != nil:
		return api.User{}, err
	}
	d.Log.Info().Str("user", u.Name).Str("by", who.Name).Msg(did)
	return shownUser(d.Config.Get(), u), nil
}

func parseGrant(c *config.Config, g api.Grant) (grant user.Grant, err error) {
	if grant.Role, err = parseWord[pb.Role]("role", strings.TrimSpace(g.Role), pb.Role_name); err != nil {
		return grant, err
	}
	for _, name := range g.Shops {
		if name = strings.ToLower(strings.TrimSpace(name)); name == "" {
			continue
		} else if _, err := findShop(c, name); err != nil && name != user.EveryShop {
			return grant, err
		}
		grant.Shops = append(grant.Shops, shopID(c, name))
	}
	if grant.SeesAll() || grant.Role == user.Admin && len(grant.Shops) == 0 {
		grant.Shops = []string{user.EveryShop}
	}
	grant.Shops = slices.Compact(slices.Sorted(slices.Values(grant.Shops)))
	return grant, nil
}

func shownUser(c *config.Config, u *pb.User) api.User {
	shown := api.User{
		Name: u.Name, Grant: api.Grant{Role: u.Role.Name()}, Disabled: u.Disabled,
		HasPassword: u.Password != nil, HasToken: u.TokenHash != "", CreatedAt: u.CreatedAt.AsTime(),
	}
	for _, id := range u.Shops {
		shown.Shops = append(shown.Shops, shopName(c, id))
	}
	return shown
}
