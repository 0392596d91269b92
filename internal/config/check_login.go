package config

import (
	"net/url"

	"github.com/motlan/motlan/internal/config/decode"
)

// checkLogin checks how a destination proves who is calling.
func (l *loader) checkLogin(d *Destination) {
	l.excludes(&d.Login, &d.OAuth2, "keep the one that this system uses")
	if d.Driver != nil && d.Driver.Spec().Keys.Has("password") && l.Written(&d.OAuth2) {
		l.excludes(&d.Password, &d.OAuth2, decode.Say("login.password_or_oauth2"))
	} else if l.Valid(&d.Username, &d.Password, &d.OAuth2) {
		l.together(&d.Username, &d.Password)
	}
	if d.OAuth2 != nil && l.Valid(&d.OAuth2) {
		l.checkOAuth2(d.OAuth2)
	}
}

// checkOAuth2 keeps a request for a token to one client authentication, as RFC 6749 demands.
func (l *loader) checkOAuth2(o *OAuth2) {
	if u, err := url.Parse(string(o.TokenURL)); err == nil && u.User != nil {
		l.Refuse(&o.TokenURL, decode.Say("login.basic_in_url"), decode.Say("login.basic_in_url_hint"))
	}
	if _, has := o.Params["client_secret"]; has && o.Auth == "basic" {
		l.Refuse(&o.Params, decode.Say("login.secret_in_params"), decode.Say("login.secret_in_params_hint"))
	}
}
