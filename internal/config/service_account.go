package config

import (
	"cmp"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"io/fs"

	"github.com/motlan/motlan/internal/config/decode"
	"github.com/motlan/motlan/internal/expr/transcode"
)

const maxKeyFile = 64 << 10

// A ServiceKey is what Motlan uses of a service account's key file, as Google writes it.
type ServiceKey struct {
	Email    string `json:"client_email"`
	ID       string `json:"private_key_id"`
	PEM      Secret `json:"private_key"`
	TokenURL Secret `json:"token_uri"`
}

// checkServiceAccount reads the key file, and completes the grant from it.
func (l *loader) checkServiceAccount(o *OAuth2) {
	for _, field := range []any{&o.ClientID, &o.ClientSecret, &o.Auth, &o.RefreshToken} {
		l.excludes(field, &o.ServiceAccount, decode.Say("grant.account_alone_hint"))
	}
	if o.Params["scope"] == "" || len(o.Params) > 1 {
		l.Refuse(&o.Params, decode.Say("grant.scope"), decode.Say("grant.scope_hint"))
	}
	if !l.Valid(&o.ServiceAccount) {
		return
	}
	l.resolve(&o.ServiceAccount)
	key, err := readServiceKey(o.ServiceAccount)
	if failure, unread := errors.AsType[*fs.PathError](err); unread { // its path may be a key that was pasted in its place
		l.Refuse(&o.ServiceAccount, decode.Say("grant.key_unread", "Why", failure.Err.Error()), decode.Say("grant.key_unread_hint"))
		return
	} else if err != nil {
		l.Refuse(&o.ServiceAccount, decode.Say("grant.no_key"), decode.Say("grant.no_key_hint"))
		return
	}
	o.Key, o.ClientID, o.TokenURL = key, key.Email, cmp.Or(o.TokenURL, key.TokenURL)
	if o.TokenURL == "" {
		l.requireInOAuth2(&o.TokenURL)
	}
}

func readServiceKey(path string) (*ServiceKey, error) {
	data, err := decode.ReadUpTo(path, maxKeyFile)
	if err != nil {
		return nil, err
	}
	var key ServiceKey
	if json.Unmarshal(transcode.ToUTF8(data, ""), &key) != nil || key.Email == "" || !isRSAKey(key.PEM) {
		return nil, errors.New("not a service account's key")
	}
	return &key, nil
}

func isRSAKey(text Secret) bool {
	block, _ := pem.Decode([]byte(text))
	if block == nil {
		return false
	}
	key, err := x509.ParsePKCS8PrivateKey(block.Bytes)
	if err != nil {
		key, err = x509.ParsePKCS1PrivateKey(block.Bytes)
	}
	_, isRSA := key.(*rsa.PrivateKey)
	return err == nil && isRSA
}
