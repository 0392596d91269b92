//go:build unix

package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"time"
)

// validYears is long, since nothing renews a certificate by itself and its expiry would stop every shop.
const validYears = 25

// An identity is a certificate with its key.
type identity struct {
	cert *x509.Certificate
	key  *ecdsa.PrivateKey
}

func newAuthority(name string) (identity, error) {
	return sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: name}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}, nil)
}

// issue writes key.pem, cert.pem and ca.pem after prefix. With hosts, the certificate is also a server's.
func (ca identity) issue(prefix, name string, hosts []string, by access) error {
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, DNSNames: hosts,
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}
	if hosts != nil {
		template.ExtKeyUsage = append(template.ExtKeyUsage, x509.ExtKeyUsageServerAuth)
	}
	issued, err := sign(template, &ca)
	if err != nil {
		return err
	}
	key, err := x509.MarshalPKCS8PrivateKey(issued.key)
	if err != nil {
		return err
	}
	write := func(file, kind string, der []byte) error {
		return replaceFile(prefix+file, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), by)
	}
	if err := errors.Join(write("key.pem", "PRIVATE KEY", key), write("cert.pem", "CERTIFICATE", issued.cert.Raw)); err != nil {
		return err
	}
	return write("ca.pem", "CERTIFICATE", ca.cert.Raw)
}

// sign makes a key and its certificate, which with no issuer signs itself.
func sign(template *x509.Certificate, issuer *identity) (identity, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return identity{}, err
	}
	if issuer == nil {
		issuer = &identity{template, key}
	}
	template.NotBefore, template.NotAfter = time.Now().AddDate(0, 0, -1), time.Now().AddDate(validYears, 0, 0)
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.cert, key.Public(), issuer.key)
	if err != nil {
		return identity{}, err
	}
	cert, err := x509.ParseCertificate(der)
	return identity{cert, key}, err
}
