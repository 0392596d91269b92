package api

import (
	"context"
	"time"
)

// A Grant is what a user may do, and where.
type Grant struct {
	Role  string   `json:"role" doc:"viewer, operator or admin"`
	Shops []string `json:"shops,omitempty" maxItems:"10000" doc:"* is every shop, which an admin always has"`
}

// NewUser adds a user.
type NewUser struct {
	Name string `json:"name" maxLength:"1000"`
	Grant
}

// A User is a person who may use the console.
type User struct {
	Name string `json:"name"`
	Grant
	Disabled    bool      `json:"disabled"`
	HasPassword bool      `json:"has_password"`
	HasToken    bool      `json:"has_token"`
	CreatedAt   time.Time `json:"created_at"`
	Link        string    `json:"link,omitempty" doc:"A new one-time link, shown only here"`
	Token       string    `json:"token,omitempty" doc:"A new token, shown only here"`
}

// UserList holds every user.
type UserList struct {
	Users []User `json:"users" nullable:"false"`
}

// NewLink asks for a one-time link.
type NewLink struct {
	SignIn bool `json:"sign_in,omitempty" doc:"The link only signs in, and sets no password"`
}

// Me is the caller, with the shops that the caller may see.
type Me struct {
	Name           string `json:"name"`
	Role           string `json:"role"`
	EveryShop      bool   `json:"every_shop"`
	Shops          []Shop `json:"shops" nullable:"false"`
	AwaitingPerson int    `json:"awaiting_person" doc:"Runs in the inbox"`
}

// A Shop is what the config says about one shop.
type Shop struct {
	Shop       string   `json:"shop"`
	Name       string   `json:"name"`
	Timezone   string   `json:"timezone"`
	Language   string   `json:"language"`
	Sources    []string `json:"sources" nullable:"false"`
	Flows      []string `json:"flows" nullable:"false"`
	Reconciled []string `json:"reconciled,omitempty" doc:"The flows that have a reconcile"`
}

// Me returns the user whose token the client has.
func (c Client) Me(ctx context.Context) (Me, error) { return get[Me](ctx, c, "/me") }

// Users lists the users.
func (c Client) Users(ctx context.Context) (UserList, error) { return get[UserList](ctx, c, "/users") }

// AddUser adds a user, and returns the link that sets the password.
func (c Client) AddUser(ctx context.Context, u NewUser) (User, error) {
	return post[User](ctx, c, "/users", u)
}

// SetUser replaces a user's role and shops.
func (c Client) SetUser(ctx context.Context, name string, g Grant) (User, error) {
	return post[User](ctx, c, pathOf("users", name, "set"), g)
}

// DisableUser signs a user out everywhere, and keeps them out.
func (c Client) DisableUser(ctx context.Context, name string) (User, error) {
	return post[User](ctx, c, pathOf("users", name, "disable"), struct{}{})
}

// EnableUser lets a disabled user sign in again.
func (c Client) EnableUser(ctx context.Context, name string) (User, error) {
	return post[User](ctx, c, pathOf("users", name, "enable"), struct{}{})
}

// EnableUsers enables the users that a restore disabled, and lists every user.
func (c Client) EnableUsers(ctx context.Context) (UserList, error) {
	return post[UserList](ctx, c, "/users/enable", struct{}{})
}

// UserToken makes a user's token, in place of any earlier one.
func (c Client) UserToken(ctx context.Context, name string) (User, error) {
	return post[User](ctx, c, pathOf("users", name, "token"), struct{}{})
}

// UserLink makes a one-time link for a user.
func (c Client) UserLink(ctx context.Context, name string, l NewLink) (User, error) {
	return post[User](ctx, c, pathOf("users", name, "link"), l)
}
