package config

import (
	"net/url"
	"strings"

	"github.com/motlan/motlan/internal/config/decode"
	"github.com/motlan/motlan/internal/config/secrets"
)

// listSecrets finds the credentials of a Config that has no problems.
func (l *loader) listSecrets() []string {
	found := secrets.Set{}
	variablesOf := func(field any) map[string]string { return l.Variables(l.Places[field].Value) }
	plainURLs, ownURLs := map[*Secret]bool{}, map[*Secret]bool{}
	var visit func(field any)
	visit = func(field any) {
		switch field := field.(type) {
		case *Destination:
			plainURLs[&field.URL] = field.Driver.Spec().PlainURL
			if address := field.tokenURL(); address != nil {
				plainURLs[address] = field.Driver.Spec().PlainURL && hidesNothing(*address, field.URL)
			}
			if check := field.Driver.Spec().CheckURL; check != nil {
				parts, _ := check(field.URL) // it has passed
				found.Add(parts...)
				ownURLs[&field.URL] = true
			}
			if in := l.instances[l.Places[field].Value]; in != nil {
				found.Add(in.secrets...)
			}
			if field.Password != "" {
				found.AddBasic(field.Username, string(field.Password))
			}
			for name, value := range field.Headers {
				found.AddHeader(name, string(value))
			}
			l.addHeaderVariables(found, &field.Headers)
			l.Walk(field.Options, visit)
		case *Secret:
			if ownURLs[field] {
				return
			}
			if !plainURLs[field] {
				found.Add(string(*field))
			}
			found.AddURLParts(string(*field), variablesOf(field), plainURLs[field])
		case *Shop:
			found.AddVariables(variablesOf(&field.Vars))
		case *Login:
			found.AddVariables(variablesOf(&field.Body))
			found.AddByName("", field.Body.Value)
		case *Sign:
			found.AddVariables(variablesOf(&field.Over))
		case *RefreshRequest:
			found.AddVariables(variablesOf(field))
		case *OAuth2:
			found.AddVariables(variablesOf(&field.Params))
			if field.Auth == "basic" {
				found.AddBasic(url.QueryEscape(field.ClientID), url.QueryEscape(string(field.ClientSecret)))
			}
		case *Step:
			l.addHeaderVariables(found, &field.Headers)
			for name, template := range field.Headers {
				if text := template.String(); decode.IsCredentialName(name) && !strings.Contains(text, `\(`) {
					found.AddHeader(name, text)
				}
			}
			for name, value := range variablesOf(field) {
				found.AddByName(name, value)
			}
		}
	}
	l.Walk(l.config, visit)
	return found.List()
}

func (d *Destination) tokenURL() *Secret {
	switch {
	case d.Login != nil:
		return &d.Login.URL
	case d.OAuth2 != nil:
		return &d.OAuth2.TokenURL
	}
	return nil
}

// hidesNothing reports whether a token's address is only an origin, or the start of an address that is shown.
func hidesNothing(address, shown Secret) bool {
	u, err := url.Parse(string(address))
	return err == nil && strings.Trim(u.Path, "/") == "" || strings.HasPrefix(string(shown), strings.TrimSuffix(string(address), "/"))
}

func (l *loader) addHeaderVariables(found secrets.Set, headers any) {
	if !l.Written(headers) {
		return
	}
	for _, header := range l.Places[headers].Value.Entries {
		if !secrets.IsHarmlessHeader(header.Key) {
			found.AddVariables(l.Variables(header.Value))
		}
	}
}
