package console

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
	"github.com/motlan/motlan/services/console/user"
)

const maxUserName = 100

var errToken = refusal{http.StatusUnauthorized, phrase.New("refusal.bad_token")}

// personKey carries the person across net/http and huma, which pass nothing but a context.
type personKey struct{}

func personOf(u *pb.User) person {
	return person{u.GetName(), user.Grant{Role: u.GetRole(), Shops: u.GetShops()}}
}

// authenticate runs before every operation. It finds the caller, and checks that the caller may use the operation.
func (a *accounts) authenticate(ctx huma.Context) (huma.Context, error) {
	ctx = huma.WithValue(ctx, languageKey{}, ctx.Header("Accept-Language"))
	who, err := a.identify(ctx)
	if err != nil {
		return ctx, err
	}
	asked := call{operation: ctx.Operation().OperationID, shop: ctx.Param("shop")}
	if strings.HasPrefix(ctx.Operation().Path, "/runs/") {
		asked.run = ctx.Param("id")
	}
	return huma.WithValue(ctx, personKey{}, who), who.authorize(a.Config.Get(), asked)
}

func (a *accounts) identify(ctx huma.Context) (person, error) {
	if who, fromPage := ctx.Context().Value(personKey{}).(person); fromPage {
		return who, nil
	}
	scheme, token, _ := strings.Cut(ctx.Header("Authorization"), " ")
	if token = strings.TrimSpace(token); token != "" && strings.EqualFold(scheme, "Bearer") {
		if config.Secret(a.AdminToken).Is(token) {
			return person{statedName(ctx.Header(api.UserHeader)), user.Everything()}, nil
		}
		if u, err := a.users.ByToken(ctx.Context(), token); !errors.Is(err, user.ErrDenied) {
			return personOf(u), err
		}
	}
	ctx.SetHeader("WWW-Authenticate", "Bearer")
	return person{}, errToken
}

func (a *accounts) isAdmin(ctx context.Context, token string) bool {
	if config.Secret(a.AdminToken).Is(token) {
		return true
	}
	u, err := a.users.ByToken(ctx, token)
	return err == nil && u.Role == user.Admin
}

// statedName reads the Motlan-User header. It is trusted only with the admin token, which can make any user's token anyway.
func statedName(header string) string {
	name, err := url.PathUnescape(header)
	if err != nil {
		name = header
	}
	return cmp.Or(mask.Clip(strings.ToValidUTF8(name, "?"), maxUserName), "admin")
}

// Caller is the part of a request that says who asks. It is exported because huma fills it by reflection.
type Caller struct {
	User string `header:"Motlan-User" doc:"With the admin token: who is recorded as deciding, percent-encoded"`
	who  person
}

// Resolve copies the person that authenticate found.
func (c *Caller) Resolve(ctx huma.Context) []error {
	c.who, _ = ctx.Context().Value(personKey{}).(person)
	return nil
}
