package starter

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/motlan/motlan/examples"
)

// ErrExample marks a name that is not one of ExampleNames.
var ErrExample = errors.New("there is no example")

// keyFile is where an example that writes to Google Sheets reads its service account.
const keyFile = "service-account.json"

const exampleDotenv = `# Secrets. Keep this file out of git.
# Each value with "made-up" in it is random. Where a service issues the value, put the service's own in its place.

`

// placeholder matches the values of an .env.example, which are published and so are no secret.
var placeholder = regexp.MustCompile(`replace-[\w-]+`)

// ExampleNames lists the examples in alphabetical order.
func ExampleNames() (names []string) {
	folders, _ := examples.Files.ReadDir(".") // it is embedded
	for _, folder := range folders {
		names = append(names, folder.Name())
	}
	return names
}

// WriteExample is Write for one of the examples. Every secret in it is new.
func WriteExample(dir, name string) (names []string, err error) {
	name = strings.ToLower(strings.TrimSpace(name))
	if !slices.Contains(ExampleNames(), name) {
		return nil, fmt.Errorf("%w %q; choose from %s", ErrExample, name, strings.Join(ExampleNames(), ", "))
	}
	files := []file{schemaFile()}
	err = fs.WalkDir(examples.Files, name, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := examples.Files.ReadFile(path)
		if err != nil {
			return err
		}
		written, err := exampleFiles(strings.TrimPrefix(path, name+"/"), data)
		files = append(files, written...)
		return err
	})
	if err != nil {
		return nil, err
	}
	return writeAll(dir, files)
}

// exampleFiles returns what is written for one embedded file.
func exampleFiles(name string, data []byte) ([]file, error) {
	switch {
	case name == ".env.example":
		fresh := placeholder.ReplaceAllFunc(data, func([]byte) []byte { return []byte("made-up-" + rand.Text()) })
		return []file{{".env", append([]byte(exampleDotenv), fresh...), secretMode}}, nil
	case name == ConfigFile && bytes.Contains(data, []byte(keyFile)):
		key, err := madeUpServiceAccount()
		return []file{{name, data, publicMode}, {keyFile, key, secretMode}}, err
	}
	return []file{{name, data, publicMode}}, nil
}

// madeUpServiceAccount has the form of Google's key file, so that `check` and `try` work before the user has one.
func madeUpServiceAccount() ([]byte, error) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return nil, err
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, err
	}
	return json.MarshalIndent(map[string]string{
		"type":         "service_account",
		"client_email": "made-up@example.com",
		"private_key":  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})),
		"token_uri":    "https://oauth2.googleapis.com/token",
	}, "", "  ")
}
