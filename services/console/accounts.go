package console

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/store/datadir"
	"github.com/motlan/motlan/internal/store/history"
	pb "github.com/motlan/motlan/proto/motlan/v1"
	"github.com/motlan/motlan/services/console/user"
)

var usersTopic = history.Topic{Shop: history.Installation, Kind: history.User}

// accounts finds who is calling, and holds the API's operations on users.
type accounts struct {
	Options
	users *user.Directory
}

func (a *accounts) listUsers(ctx context.Context, _ *Caller) (api.UserList, error) {
	list := api.UserList{Users: []api.User{}}
	users, err := a.users.List(ctx)
	for _, u := range users {
		list.Users = append(list.Users, apiUser(a.Config.Get(), u))
	}
	return list, err
}

func (a *accounts) addUser(ctx context.Context, in *onAll[api.NewUser]) (api.User, error) {
	request := orZero(in.Body)
	grant, err := parseGrant(a.Config.Get(), request.Grant)
	if err != nil {
		return api.User{}, err
	}
	u, err := a.users.Add(ctx, request.Name, grant)
	if _, err := a.changedUser(ctx, in.who, "add_user", "added a user", u, err); err != nil {
		return api.User{}, err
	}
	return a.userLink(ctx, &onUser[api.NewLink]{Caller: in.Caller, Name: u.Name})
}

func (a *accounts) setUser(ctx context.Context, in *onUser[api.Grant]) (api.User, error) {
	grant, err := parseGrant(a.Config.Get(), orZero(in.Body))
	if err != nil {
		return api.User{}, err
	}
	u, err := a.users.Set(ctx, in.Name, grant)
	return a.changedUser(ctx, in.who, "set_user", "set a user's role and shops", u, err)
}

func (a *accounts) disableUser(ctx context.Context, in *onUser[api.Remark]) (api.User, error) {
	u, err := a.users.Disable(ctx, in.Name)
	return a.changedUser(ctx, in.who, "disable_user", "disabled a user", u, err)
}

func (a *accounts) enableUser(ctx context.Context, in *onUser[api.Remark]) (api.User, error) {
	u, err := a.users.Enable(ctx, in.Name)
	return a.changedUser(ctx, in.who, "enable_user", "enabled a user", u, err)
}

func (a *accounts) enableUsers(ctx context.Context, in *onAll[api.Remark]) (api.UserList, error) {
	enabled, err := a.users.EnableRestored(ctx)
	for _, u := range enabled {
		a.Log.Info().Str("user", u.Name).Str("by", in.who.Name).Msg("enabled a user")
		a.remember(ctx, in.who, usersTopic, &pb.HistoryEntry{Action: "enable_user", About: u.Name})
	}
	if err != nil {
		return api.UserList{}, err
	}
	return a.listUsers(ctx, &in.Caller)
}

func (a *accounts) userToken(ctx context.Context, in *onUser[api.Remark]) (api.User, error) {
	u, token, err := a.users.NewToken(ctx, in.Name)
	shown, err := a.changedUser(ctx, in.who, "token_user", "made a user's token", u, err)
	shown.Token = token
	return shown, err
}

func (a *accounts) userLink(ctx context.Context, in *onUser[api.NewLink]) (api.User, error) {
	u, code, err := a.users.NewLink(ctx, in.Name, orZero(in.Body).SignIn)
	shown, err := a.changedUser(ctx, in.who, "link_user", "made a user's one-time link", u, err)
	shown.Link = a.linkTo(code)
	return shown, err
}

func (a *accounts) linkTo(code string) string {
	return a.Config.Get().Server.ConsoleOrigin(a.Listener.Addr().String()) + "/welcome/" + code
}

// changedUser turns the outcome of a change into its answer, and records who made it.
func (a *accounts) changedUser(ctx context.Context, who person, action, did string, u *pb.User, err error) (api.User, error) {
	switch refused, isRefusal := errors.AsType[user.Refusal](err); {
	case refused == user.ErrNoUser:
		return api.User{}, notFound(refused.Phrase)
	case refused == user.ErrExists, refused == user.ErrDisabled:
		return api.User{}, conflict(refused.Phrase)
	case isRefusal:
		return api.User{}, invalid(refused.Phrase)
	case err != nil:
		return api.User{}, err
	}
	a.Log.Info().Str("user", u.Name).Str("by", who.Name).Msg(did)
	a.remember(ctx, who, usersTopic, &pb.HistoryEntry{Action: action, About: u.Name})
	return apiUser(a.Config.Get(), u), nil
}

func parseGrant(c *config.Config, g api.Grant) (grant user.Grant, err error) {
	if grant.Role, err = parseEnum("role", strings.TrimSpace(g.Role), enumValues[pb.Role](pb.Role_name)); err != nil {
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

func apiUser(c *config.Config, u *pb.User) api.User {
	shown := api.User{
		Name: u.Name, Grant: api.Grant{Role: u.Role.Name()}, Disabled: u.Disabled,
		HasPassword: u.Password != nil, HasToken: u.TokenHash != "", CreatedAt: u.CreatedAt.AsTime(),
	}
	for _, id := range u.Shops {
		shown.Shops = append(shown.Shops, flow.ShopName(c, id))
	}
	return shown
}

const firstUser = "admin"

// writeFirstSignIn leaves a one-time link in data_dir for as long as nobody has a password.
// The log only names the file, since logs are often sent elsewhere.
func (a *accounts) writeFirstSignIn(ctx context.Context) error {
	dir := a.Config.Get().Server.DataDir
	file := filepath.Join(dir, datadir.FirstSignIn)
	users, err := a.users.List(ctx)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(users, func(u *pb.User) bool { return u.Password != nil || u.Name == firstUser && u.Disabled }) {
		return os.RemoveAll(file)
	}
	if _, err := a.users.Add(ctx, firstUser, user.Everything()); err != nil && !errors.Is(err, user.ErrExists) {
		return err
	}
	offered, _ := datadir.ReadToken(dir, datadir.FirstSignIn) // with none, a new one is made
	code := path.Base(offered)
	if _, _, err = a.users.ByLink(ctx, code); errors.Is(err, user.ErrDenied) {
		_, code, err = a.users.NewLink(ctx, firstUser, false)
	}
	if err == nil {
		err = os.WriteFile(file, []byte(a.linkTo(code)+"\n"), 0o600)
	}
	if err == nil {
		a.Log.Info().Str("file", file).Msg("nobody has a password for the console yet; open the link in this file")
	}
	return err
}
