package config

import "net/url"

// checkLogin checks how a destination proves who is calling.
func (l *loader) checkLogin(d *Destination) {
	l.excludes(&d.Login, &d.OAuth2, "keep the one that this system uses")
	if d.Driver != nil && d.Driver.Spec().Keys.Has("password") && l.written(&d.OAuth2) {
		l.excludes(&d.Password, &d.OAuth2, l.say("login.password_or_oauth2"))
	} else if l.sound(&d.Username, &d.Password, &d.OAuth2) {
		l.together(&d.Username, &d.Password)
	}
	if d.OAuth2 != nil && l.sound(&d.OAuth2) {
		l.checkOAuth2(d.OAuth2)
	}
}

// checkOAuth2 keeps a request for a token to one client authentication, as RFC 6749 demands.
func (l *loader) checkOAuth2(o *OAuth2) {
	if u, err := url.Parse(string(o.TokenURL)); err == nil && u.User != nil {
		l.refuse(&o.TokenURL, l.say("login.basic_in_url"), l.say("login.basic_in_url_hint"))
	}
	if _, has := o.Params["client_secret"]; has && o.Auth == "basic" {
		l.refuse(&o.Params, l.say("login.secret_in_params"), l.say("login.secret_in_params_hint"))
	}
}
