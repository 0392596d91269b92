package user

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"regexp"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// linkLife is how long an unused link works.
const linkLife = 7 * 24 * time.Hour

const keptLinks = 10

// A token or a link's code is its user's ID and 130 random bits, too many to guess at any speed.
var secretShape = regexp.MustCompile(`^([0-9a-f]{16})-[A-Z2-7]+$`)

func newSecret(name string) string { return ID(name) + "-" + rand.Text() }

func ownerOf(secret string) (id string) {
	if parts := secretShape.FindStringSubmatch(secret); parts != nil {
		return parts[1]
	}
	return ID("") // no user has this id
}

func equalSecrets(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

// NewToken makes a user's API token, in place of any earlier one.
func (d *Directory) NewToken(ctx context.Context, name string) (*pb.User, string, error) {
	return d.issue(ctx, name, func(u *pb.User, hash string) { u.TokenHash = hash })
}

// ByToken returns the user whose token this is.
func (d *Directory) ByToken(ctx context.Context, token string) (*pb.User, error) {
	if !secretShape.MatchString(token) {
		return nil, ErrDenied
	}
	return d.authenticate(ctx, ownerOf(token), func(u *pb.User) bool { return equalSecrets(u.TokenHash, digest(token)) })
}

// NewLink makes the code of a link that sets the user's password or, with signIn, only signs in.
func (d *Directory) NewLink(ctx context.Context, name string, signIn bool) (*pb.User, string, error) {
	return d.issue(ctx, name, func(u *pb.User, hash string) {
		link := &pb.Link{CodeHash: hash, Expires: timestamppb.New(d.bus.Now().Add(linkLife)), SignIn: signIn}
		u.Links = append(u.Links[max(len(u.Links)+1-keptLinks, 0):], link)
	})
}

func (d *Directory) issue(ctx context.Context, name string, keep func(u *pb.User, hash string)) (*pb.User, string, error) {
	secret := newSecret(name)
	u, err := d.change(ctx, ID(name), func(u *pb.User) error {
		if u.Disabled {
			return ErrDisabled
		}
		keep(u, digest(secret))
		return nil
	})
	return u, secret, err
}

// ByLink returns a link and its user, and leaves the link usable.
func (d *Directory) ByLink(ctx context.Context, code string) (u *pb.User, link *pb.Link, err error) {
	u, err = d.authenticate(ctx, ownerOf(code), func(u *pb.User) bool {
		link = findLink(u, code, d.bus.Now())
		return link != nil
	})
	return u, link, err
}

// Redeem uses a link, which then stops working. Unless the link only signs in, it sets the password, which ends the user's sessions
// and other links.
func (d *Directory) Redeem(ctx context.Context, code, password string) (*pb.User, error) {
	u, err := d.change(ctx, ownerOf(code), func(u *pb.User) (err error) {
		switch link := findLink(u, code, d.bus.Now()); {
		case link == nil:
			return ErrDenied
		case link.SignIn:
			u.Links = slices.DeleteFunc(u.Links, func(other *pb.Link) bool { return other == link })
		default:
			u.Links, u.Stamp = nil, rand.Text()
			u.Password, err = newPassword(password)
		}
		return err
	})
	if errors.Is(err, ErrNoUser) {
		err = ErrDenied
	}
	return u, err
}

func findLink(u *pb.User, code string, now time.Time) *pb.Link {
	for _, link := range u.Links {
		if equalSecrets(link.CodeHash, digest(code)) && now.Before(link.Expires.AsTime()) {
			return link
		}
	}
	return nil
}

// ByStamp returns the user of a session, unless that user has been signed out since.
func (d *Directory) ByStamp(ctx context.Context, name, stamp string) (*pb.User, error) {
	return d.authenticate(ctx, ID(name), func(u *pb.User) bool { return equalSecrets(u.Stamp, stamp) })
}
