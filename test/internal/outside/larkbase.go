package outside

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"testing"
)

// The base that LarkBase holds, and its one table.
const (
	LarkApp   = "bascnHoaMy"
	LarkTable = "tblOrders"
)

// LarkBase stands in for Lark Base. It refuses a repeated client_token with a 403, and does not give the first record.
type LarkBase struct {
	*Server
	columns      Object
	records      []LarkRecord
	clientTokens []string
	repeats      int
	blind        bool
}

// A LarkRecord is a row. Each field is a string or a float64.
type LarkRecord struct {
	ID     string `json:"record_id"`
	Fields Object `json:"fields"`
}

var uuid4 = regexp.MustCompile(`^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`)

// NewLarkBase starts a table. Each column is given with a value of its type: "" or 0.0.
func NewLarkBase(tb testing.TB, columns Object) *LarkBase {
	l := &LarkBase{Server: NewServer(tb), columns: columns}
	l.throttled = larkError(http.StatusOK, 1254290, "TooManyRequest")
	l.Login(http.MethodPost, "/open-apis/auth/v3/tenant_access_token/internal", l.login)
	const records = "POST /open-apis/bitable/v1/apps/{app}/tables/{table}/records"
	l.Write(records, l.guard(l.create))
	l.Read(records+"/search", l.guard(l.search))
	return l
}

// Records returns every row.
func (l *LarkBase) Records() []LarkRecord { return Copy(l.Server, &l.records) }

// Repeats counts the writes that were refused for their client_token.
func (l *LarkBase) Repeats() (n int) {
	l.Do(func() { n = l.repeats })
	return n
}

// ForgetClientTokens lets a repeat make a second row. Unconfirmed: how long Lark remembers one.
func (l *LarkBase) ForgetClientTokens() { l.Do(func() { l.clientTokens = nil }) }

// HideRecords makes each search succeed with no rows, as advanced permissions can.
func (l *LarkBase) HideRecords() { l.Do(func() { l.blind = true }) }

func larkError(status, code int, message string) Reply {
	return JSON(status, Object{"code": code, "msg": message})
}

func larkData(data Object) Reply { return OK(Object{"code": 0, "msg": "success", "data": data}) }

func (l *LarkBase) login(c Call) Reply {
	var request Object
	if !c.Decode(&request) || request["app_id"] != AppID || request["app_secret"] != l.Secret {
		return larkError(http.StatusOK, 10014, "app secret invalid")
	}
	if len(l.tokens.valid) == 0 { // else it gives the same token again
		l.Issue()
	}
	return OK(Object{"code": 0, "msg": "ok", "tenant_access_token": l.tokens.valid[0], "expire": 7200})
}

func (l *LarkBase) guard(next Handler) Handler {
	return func(c Call) Reply {
		switch {
		case !l.Accepts(c.Bearer()):
			return larkError(http.StatusBadRequest, 99991663, "Invalid access token for authorization")
		case c.PathValue("app") != LarkApp || c.PathValue("table") != LarkTable:
			return larkError(http.StatusOK, 1254041, "TableIdNotFound")
		}
		return next(c)
	}
}

func (l *LarkBase) create(c Call) Reply {
	var request struct{ Fields Object }
	token := c.Query.Get("client_token")
	switch {
	case json.Unmarshal(c.Text, &request) != nil: // so that each number becomes a float64, as it does there
		return larkError(http.StatusOK, 1254001, "WrongRequestBody")
	case token != "" && !uuid4.MatchString(token):
		return larkError(http.StatusBadRequest, 1254037, "Invalid client token, make sure that it complies with the specification")
	case token != "" && slices.Contains(l.clientTokens, token):
		l.repeats++
		return larkError(http.StatusForbidden, 1254608, "Same API requests are submitted repeatedly")
	case token != "" && slices.ContainsFunc(l.slow, func(s *slowCall) bool { return s.call.Query.Get("client_token") == token }):
		return larkError(http.StatusBadRequest, 1255006, "Client token conflict, please generate a new client token and try again")
	case len(l.slow) > 0:
		return larkError(http.StatusOK, 1254291, "Write conflict")
	}
	for name, value := range request.Fields {
		_, wantsText := l.columns[name].(string)
		_, isText := value.(string)
		_, isNumber := value.(float64)
		switch {
		case l.columns[name] == nil:
			return larkError(http.StatusOK, 1254045, "FieldNameNotFound")
		case value == nil:
			delete(request.Fields, name)
		case wantsText && !isText:
			return larkError(http.StatusOK, 1254060, "TextFieldConvFail")
		case !wantsText && !isNumber:
			return larkError(http.StatusOK, 1254061, "NumberFieldConvFail")
		}
	}
	l.clientTokens = append(l.clientTokens, token)
	return larkData(Object{"record": l.add(request.Fields)})
}

func (l *LarkBase) add(fields Object) LarkRecord {
	l.records = append(l.records, LarkRecord{fmt.Sprint("rec", len(l.records)+1), fields})
	return l.records[len(l.records)-1]
}

func (l *LarkBase) search(c Call) Reply {
	var request struct {
		Filter struct {
			Conditions []struct {
				Field    string `json:"field_name"`
				Operator string
				Value    []string
			}
		}
	}
	if !c.Decode(&request) {
		return larkError(http.StatusOK, 1254001, "WrongRequestBody")
	}
	found := slices.Clone(l.records)
	for _, condition := range request.Filter.Conditions {
		if l.columns[condition.Field] == nil || condition.Operator != "is" || len(condition.Value) != 1 {
			return larkError(http.StatusOK, 1254018, "InvalidFilter")
		}
		found = slices.DeleteFunc(found, func(r LarkRecord) bool { return r.Fields[condition.Field] != condition.Value[0] })
	}
	if l.blind {
		found = nil
	}
	offset, size := c.number("page_token", 0), min(c.number("page_size", 20), 500)
	items := window(found, offset, size)
	for i, item := range items {
		items[i].Fields = richText(item.Fields)
	}
	data := Object{"items": items, "total": len(found), "has_more": offset+size < len(found)}
	if offset+size < len(found) {
		data["page_token"] = strconv.Itoa(offset + size)
	}
	return larkData(data)
}

// richText gives fields as a search does, in which text is a list of pieces.
func richText(fields Object) Object {
	rich := Object{}
	for name, value := range fields {
		if rich[name] = value; text(fields, name) != "" {
			rich[name] = []Object{{"type": "text", "text": value}}
		}
	}
	return rich
}
