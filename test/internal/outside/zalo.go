package outside

import (
	"fmt"
	"net/http"
	"regexp"
	"testing"
)

// ZaloTemplate is the only template that Zalo has approved. It needs the value `order`.
const ZaloTemplate = "231456"

// Zalo stands in for Zalo ZNS. A repeat sends a second message, there is no lookup, each error is inside a 200,
// and a refresh token works once.
type Zalo struct {
	*Server
	messages []ZaloMessage
}

// A ZaloMessage is one that a buyer got.
type ZaloMessage struct {
	ID       string `json:"-"`
	Phone    string `json:"phone"`
	Template string `json:"template_id"`
	Data     Object `json:"template_data"`
	Tracking string `json:"tracking_id"`
}

var zaloPhone = regexp.MustCompile(`^(0|84)\d{9}$`)

// NewZalo starts an official account that has sent nothing.
func NewZalo(tb testing.TB) *Zalo {
	z := &Zalo{Server: NewServer(tb)}
	z.Login(http.MethodPost, "/v4/oa/access_token", z.refresh)
	z.Write("POST /message/template", z.send)
	return z
}

// Messages returns every message that was sent.
func (z *Zalo) Messages() []ZaloMessage { return Copy(z.Server, &z.messages) }

// ZaloError is an error inside a 200.
func ZaloError(code int, message string) Reply { return OK(Object{"error": code, "message": message}) }

func (z *Zalo) refresh(c Call) Reply {
	form := c.form()
	if c.Header.Get("secret_key") != z.Secret || form.Get("app_id") != AppID || form.Get("grant_type") != "refresh_token" {
		return OK(Object{"error": -14004, "error_name": "Invalid secret key"})
	}
	next, ok := z.spend(form.Get("refresh_token"))
	if !ok {
		return OK(Object{"error": -14014, "error_name": "Invalid refresh token."})
	}
	return OK(Object{"access_token": z.Issue(), "refresh_token": next, "expires_in": "90000"})
}

func (z *Zalo) send(c Call) Reply {
	var message ZaloMessage
	switch readable := c.Decode(&message); {
	case !z.Accepts(c.Header.Get("access_token")):
		return ZaloError(-124, "Access token is invalid")
	case !readable || message.Template != ZaloTemplate:
		return ZaloError(-109, "Template ID is invalid")
	case !zaloPhone.MatchString(message.Phone):
		return ZaloError(-108, "Phone number is invalid")
	case missing(message.Data, "order") != "":
		return ZaloError(-1122, "template data is missing a parameter order")
	}
	message.ID = fmt.Sprint("a4d0243feee", len(z.messages)+1)
	z.messages = append(z.messages, message)
	return OK(Object{"error": 0, "message": "Success", "data": Object{"msg_id": message.ID}})
}
