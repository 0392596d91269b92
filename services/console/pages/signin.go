package pages

import (
	"cmp"
	"errors"
	"net"
	"net/http"

	pb "github.com/motlan/motlan/proto/motlan/v1"
	"github.com/motlan/motlan/services/console/user"
)

// What a session holds.
const (
	sessionName  = "name"
	sessionStamp = "stamp"
	sessionFlash = "flash"
)

// signedIn reads the user again for each request, so that disabling a user takes effect at once.
func signedIn(p page) page {
	return func(v *visit) error {
		name, stamp := v.Sessions.GetString(v.ctx(), sessionName), v.Sessions.GetString(v.ctx(), sessionStamp)
		u, err := v.Users.ByStamp(v.ctx(), name, stamp)
		if errors.Is(err, user.ErrDenied) {
			return v.redirect(v.Link("/sign-in", "back", v.Here()), "")
		} else if err != nil {
			return err
		}
		v.client = v.Client(u)
		if v.Me, err = v.client.Me(v.ctx()); err != nil {
			return err
		}
		if len(v.Me.Shops) > 0 {
			v.Language = cmp.Or(chosenLanguage(v.r), languages[v.Me.Shops[0].Language], v.Language)
		}
		v.client.Language = string(v.Language)
		if err := v.readForm(maxRecordForm); err != nil {
			return err
		}
		v.Shop, v.Flash = v.Param("shop"), v.Sessions.PopString(v.ctx(), sessionFlash)
		return p(v)
	}
}

func signInForm(v *visit) error {
	if err := v.readForm(maxForm); err != nil {
		return err
	}
	return v.render("sign-in", "")
}

func signIn(v *visit) error {
	if err := v.readForm(maxForm); err != nil {
		return err
	}
	address, _, _ := net.SplitHostPort(v.r.RemoteAddr)
	switch u, err := v.Users.SignIn(v.ctx(), v.Param("name"), v.r.PostForm.Get("password"), address); {
	case errors.Is(err, user.ErrThrottled):
		return v.renderAs(http.StatusTooManyRequests, "sign-in", v.T("sign_in.throttled"))
	case errors.Is(err, user.ErrDenied):
		v.Log.Warn().Str("address", address).Msg("a sign-in failed") // the name may be a password in the wrong box
		return v.renderAs(http.StatusUnauthorized, "sign-in", v.T("sign_in.denied"))
	case err != nil:
		return err
	default:
		return v.startSession(u)
	}
}

func (v *visit) startSession(u *pb.User) error {
	if err := v.Sessions.Destroy(v.ctx()); err != nil { // a new cookie, in case someone knows the old one
		return err
	}
	v.Sessions.Put(v.ctx(), sessionName, u.Name)
	v.Sessions.Put(v.ctx(), sessionStamp, u.Stamp)
	v.Log.Info().Str("user", u.Name).Msg("signed in")
	return v.redirect(v.Back(), "")
}

func signOut(v *visit) error {
	if err := v.Sessions.Destroy(v.ctx()); err != nil {
		return err
	}
	return v.redirect("/sign-in", "")
}

type invitation struct{ Name, Problem string }

// welcome leaves a password's link unused, since chat apps open links to preview them.
func welcome(v *visit) error {
	u, link, err := v.Users.ByLink(v.ctx(), v.r.PathValue("code"))
	switch {
	case err != nil:
		return v.invalidLink(err)
	case link.SignIn && v.r.Method == http.MethodGet: // not HEAD
		return setPassword(v)
	}
	return v.render("welcome", invitation{Name: u.Name})
}

func setPassword(v *visit) error {
	if err := v.readForm(maxForm); err != nil {
		return err
	}
	code, password := v.r.PathValue("code"), v.r.PostForm.Get("password")
	u, _, err := v.Users.ByLink(v.ctx(), code)
	if err != nil {
		return v.invalidLink(err)
	}
	if password != v.r.PostForm.Get("again") {
		return v.renderAs(http.StatusUnprocessableEntity, "welcome", invitation{u.Name, v.T("welcome.differ")})
	}
	if u, err = v.Users.Redeem(v.ctx(), code, password); errors.Is(err, user.ErrPasswordLength) {
		return v.renderAs(http.StatusUnprocessableEntity, "welcome", invitation{u.Name, v.T("welcome.length")})
	} else if err != nil {
		return v.invalidLink(err)
	}
	return v.startSession(u)
}

func (v *visit) invalidLink(err error) error {
	if !errors.Is(err, user.ErrDenied) {
		return err
	}
	return v.renderAs(http.StatusNotFound, "error", errorText{Title: v.T("welcome.spent"), Text: v.T("welcome.ask")})
}
