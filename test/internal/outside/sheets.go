package outside

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// The spreadsheet that Sheets holds, and the account that it is shared with.
const (
	Spreadsheet    = "1AbC-dEf"
	serviceAccount = "motlan@hoamy.iam.gserviceaccount.example"
)

// Sheets stands in for Google Sheets. A repeated append adds a second row.
type Sheets struct {
	*Server
	sheets map[string]*grid
}

var serviceAccountKey = sync.OnceValue(func() *rsa.PrivateKey { return must(rsa.GenerateKey(rand.Reader, 2048)) })

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// NewSheets starts a spreadsheet with no sheets.
func NewSheets(tb testing.TB) *Sheets {
	s := &Sheets{Server: NewServer(tb), sheets: map[string]*grid{}}
	s.throttled = googleError(http.StatusTooManyRequests, "RESOURCE_EXHAUSTED", "Quota exceeded for quota metric 'Write requests'")
	s.Login(http.MethodPost, "/token", s.login)
	s.Read("GET /v4/spreadsheets/{id}/values/{range}", s.guard(s.get))
	s.Write("POST /v4/spreadsheets/{id}/values/{range}", s.guard(s.append))
	return s
}

// Credentials returns the service account's key file.
func (s *Sheets) Credentials() string {
	key := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(serviceAccountKey()))})
	return encode(Object{"type": "service_account", "client_email": serviceAccount, "private_key": string(key), "token_uri": s.TokenURL})
}

// SetRows makes or replaces a sheet, as a person would.
func (s *Sheets) SetRows(sheet string, rows ...[]Cell) {
	s.Do(func() {
		s.sheets[sheet] = &grid{}
		for _, cells := range rows {
			s.sheets[sheet].rows = append(s.sheets[sheet].rows, row{cells: cells})
		}
	})
}

// Rows returns all of a sheet, its headings included.
func (s *Sheets) Rows(sheet string) (rows [][]Cell) {
	s.Do(func() {
		for _, r := range s.sheets[sheet].rows {
			rows = append(rows, slices.Clone(r.cells))
		}
	})
	return rows
}

func googleError(status int, name, message string) Reply {
	return JSON(status, Object{"error": Object{"code": status, "status": name, "message": message}})
}

func badArgument(message string) Reply {
	return googleError(http.StatusBadRequest, "INVALID_ARGUMENT", message)
}

func (s *Sheets) login(c Call) Reply {
	form := c.form()
	if form.Get("grant_type") != "urn:ietf:params:oauth:grant-type:jwt-bearer" || !s.verify(form.Get("assertion")) {
		return JSON(http.StatusBadRequest, Object{"error": "invalid_grant", "error_description": "Invalid JWT"})
	}
	return OK(Object{"access_token": s.Issue(), "expires_in": 3599, "token_type": "Bearer"})
}

func (s *Sheets) verify(jwt string) bool {
	var parts [][]byte
	for part := range strings.SplitSeq(jwt, ".") {
		decoded, _ := base64.RawURLEncoding.DecodeString(part) // a broken part fails below
		parts = append(parts, decoded)
	}
	var header struct{ Alg string }
	var claims struct {
		Iss, Scope, Aud string
		Iat, Exp        int64
	}
	if len(parts) != 3 || json.Unmarshal(parts[0], &header) != nil || json.Unmarshal(parts[1], &claims) != nil {
		return false
	}
	digest, now := sha256.Sum256([]byte(jwt[:strings.LastIndex(jwt, ".")])), time.Now().Unix()
	return header.Alg == "RS256" && rsa.VerifyPKCS1v15(&serviceAccountKey().PublicKey, crypto.SHA256, digest[:], parts[2]) == nil &&
		claims.Iss == serviceAccount && claims.Aud == s.TokenURL && claims.Scope == "https://www.googleapis.com/auth/spreadsheets" &&
		claims.Iat <= now && now < claims.Exp && claims.Exp-claims.Iat <= 3600
}

func (s *Sheets) guard(next Handler) Handler {
	return func(c Call) Reply {
		switch {
		case !s.Accepts(c.Bearer()):
			return googleError(http.StatusUnauthorized, "UNAUTHENTICATED", "Request had invalid authentication credentials.")
		case c.PathValue("id") != Spreadsheet:
			return googleError(http.StatusNotFound, "NOT_FOUND", "Requested entity was not found.")
		}
		return next(c)
	}
}

// Unconfirmed: whether a read always sees an append that was just made. Here it does after the lag.
func (s *Sheets) get(c Call) Reply {
	name := c.PathValue("range")
	a, ok := parseArea(name)
	if !ok || s.sheets[a.sheet] == nil {
		return badArgument("Unable to parse range: " + name)
	}
	reply := Object{"range": name, "majorDimension": "ROWS"}
	if cells := render(s.sheets[a.sheet].read(a, s.listed), c.Query.Get("valueRenderOption") == "UNFORMATTED_VALUE"); len(cells) > 0 {
		reply["values"] = cells
	}
	return OK(reply)
}

func (s *Sheets) append(c Call) Reply {
	name, isAppend := strings.CutSuffix(c.PathValue("range"), ":append")
	a, ok := parseArea(name)
	input := c.Query.Get("valueInputOption")
	var request struct{ Values [][]Cell }
	switch {
	case !isAppend || !ok || s.sheets[a.sheet] == nil:
		return badArgument("Unable to parse range: " + name)
	case input != "RAW" && input != "USER_ENTERED":
		return badArgument("'valueInputOption' is required but not specified")
	case json.Unmarshal(c.Text, &request) != nil: // so that each number becomes a float64, as it does there
		return badArgument("Invalid JSON payload received.")
	}
	for _, cells := range request.Values {
		for i, cell := range cells {
			switch cell := cell.(type) {
			case []any, Object:
				return badArgument("Invalid values: list_value or struct_value")
			case string:
				if input != "RAW" {
					cells[i] = typed(cell)
				}
			}
		}
	}
	updated := s.sheets[a.sheet].append(a, request.Values, c.Query.Get("insertDataOption") == "INSERT_ROWS", s.now())
	return OK(Object{"spreadsheetId": Spreadsheet, "updates": Object{
		"spreadsheetId": Spreadsheet, "updatedRange": updated.String(), "updatedRows": len(request.Values),
	}})
}
