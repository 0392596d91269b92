package user

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Directory holds an installation's users. It caches nothing, so a change applies at once in every process.
type Directory struct {
	bus               *bus.Bus
	users             kv.Table[*pb.User]
	byName, byAddress *throttle
}

// Open returns the installation's directory.
func Open(ctx context.Context, b *bus.Bus) (*Directory, error) {
	store, err := b.Store(ctx, bus.Users)
	return &Directory{
		bus: b, users: kv.Table[*pb.User]{Store: store},
		byName: newThrottle(nameGuesses, nameRefill), byAddress: newThrottle(addressGuesses, addressRefill),
	}, err
}

// Add stores a new user, who cannot sign in until given a link or a token.
func (d *Directory) Add(ctx context.Context, name string, g Grant) (*pb.User, error) {
	if name = normalize(name); !validName(name) {
		return nil, Refusal{phrase.New("user.bad_name")}
	}
	if err := g.check(); err != nil {
		return nil, err
	}
	u := &pb.User{Name: name, Role: g.Role, Shops: g.Shops, Stamp: rand.Text(), CreatedAt: timestamppb.New(d.bus.Now())}
	_, err := d.users.Swap(ctx, ID(name), u, 0)
	if errors.Is(err, kv.ErrConflict) {
		err = ErrExists
	}
	return u, err
}

// List returns every user, by name.
func (d *Directory) List(ctx context.Context) ([]*pb.User, error) {
	entries, err := d.bus.Entries(ctx, bus.Users, "*")
	if err != nil {
		return nil, err
	}
	var users []*pb.User
	for _, entry := range entries {
		u, err := d.users.Decode(entry)
		if err != nil {
			return nil, err
		}
		users = append(users, u)
	}
	slices.SortFunc(users, func(a, b *pb.User) int { return cmp.Compare(a.Name, b.Name) })
	return users, nil
}

// Set replaces a user's grant.
func (d *Directory) Set(ctx context.Context, name string, g Grant) (*pb.User, error) {
	return d.change(ctx, ID(name), func(u *pb.User) error {
		u.Role, u.Shops = g.Role, g.Shops
		return g.check()
	})
}

// Disable ends a user's sessions, token and links for good, and refuses the password until Enable.
func (d *Directory) Disable(ctx context.Context, name string) (*pb.User, error) {
	return d.change(ctx, ID(name), func(u *pb.User) error {
		disable(u, false)
		return nil
	})
}

func disable(u *pb.User, byRestore bool) {
	u.Disabled, u.DisabledByRestore, u.Stamp, u.TokenHash, u.Links = true, byRestore, rand.Text(), "", nil
}

// DisableRestored disables every user that a backup shows as enabled, and counts those that EnableRestored would enable.
func DisableRestored(ctx context.Context, b *bus.Bus) (count int, _ error) {
	d, err := Open(ctx, b)
	if err != nil {
		return 0, err
	}
	users, err := d.List(ctx)
	for _, u := range users {
		if u.Disabled && !u.DisabledByRestore {
			continue
		}
		count++
		if _, err := d.change(ctx, ID(u.Name), func(u *pb.User) error { disable(u, true); return nil }); err != nil {
			return count, err
		}
	}
	return count, err
}

// EnableRestored enables and returns the users that a restore disabled. One that a person disabled stays so.
func (d *Directory) EnableRestored(ctx context.Context) (enabled []*pb.User, err error) {
	users, err := d.List(ctx)
	for _, listed := range users {
		u, err := d.change(ctx, ID(listed.Name), func(u *pb.User) error {
			if !u.DisabledByRestore {
				return ErrDisabled
			}
			u.Disabled, u.DisabledByRestore = false, false
			return nil
		})
		if err == nil {
			enabled = append(enabled, u)
		} else if !errors.Is(err, ErrDisabled) {
			return enabled, err
		}
	}
	return enabled, err
}

// Enable lets a disabled user sign in again.
func (d *Directory) Enable(ctx context.Context, name string) (*pb.User, error) {
	return d.change(ctx, ID(name), func(u *pb.User) error {
		u.Disabled, u.DisabledByRestore = false, false
		return nil
	})
}

func (d *Directory) change(ctx context.Context, id string, edit func(*pb.User) error) (*pb.User, error) {
	var refused error
	u, _, err := d.users.Change(ctx, id, func(u *pb.User) bool {
		if refused = ErrNoUser; u.Name != "" {
			refused = edit(u)
		}
		return refused == nil
	})
	return u, cmp.Or(err, refused)
}

// authenticate returns the user with an id, if that user is enabled and valid accepts the credential.
func (d *Directory) authenticate(ctx context.Context, id string, valid func(*pb.User) bool) (*pb.User, error) {
	u, _, err := d.users.Get(ctx, id)
	if err != nil && !errors.Is(err, kv.ErrNotFound) {
		return nil, err
	}
	if !valid(u) || u.Name == "" || u.Disabled { // valid runs first, so that an unknown user takes as long
		return nil, ErrDenied
	}
	return u, nil
}
