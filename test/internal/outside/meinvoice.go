package outside

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
)

// MeInvoice stands in for MISA meInvoice. It answers 200 to everything, and refuses an invoice in that invoice's row
// of a reply whose `success` is true. The rows are JSON inside a string.
type MeInvoice struct {
	*Server
	invoices []Invoice
}

// NewMeInvoice starts a service with no invoices.
func NewMeInvoice(tb testing.TB) *MeInvoice {
	m := &MeInvoice{Server: NewServer(tb)}
	m.Login(http.MethodPost, "/api/integration/auth/token", m.login)
	m.Write("POST /api/integration/invoice", m.guard(m.publish))
	m.Read("POST /api/integration/invoice/status", m.guard(m.status))
	return m
}

// Invoices returns every invoice.
func (m *MeInvoice) Invoices() []Invoice { return Copy(m.Server, &m.invoices) }

func meInvoiceError(code string) Reply { return OK(Object{"success": false, "errorCode": code}) }

// MeInvoiceRows is the reply to a call that publishes invoices.
func MeInvoiceRows(rows ...Object) Reply {
	return OK(Object{"success": true, "errorCode": nil, "publishInvoiceResult": encode(rows)})
}

// login's keys are in another case than those of the other replies.
func (m *MeInvoice) login(c Call) Reply {
	var r Object
	if !c.Decode(&r) || r["appid"] != AppID || r["taxcode"] != TaxCode || r["username"] != Account || r["password"] != m.Secret {
		return OK(Object{"Success": false, "ErrorCode": "UnAuthorize", "Data": nil})
	}
	return OK(Object{"Success": true, "ErrorCode": nil, "Data": m.Issue()})
}

func (m *MeInvoice) guard(next Handler) Handler {
	return func(c Call) Reply {
		if !m.Accepts(c.Bearer()) {
			return meInvoiceError("TokenExpiredCode")
		}
		return next(c)
	}
}

func (m *MeInvoice) publish(c Call) Reply {
	var request struct {
		SignType    int
		InvoiceData []Object
	}
	if !c.Decode(&request) || request.SignType != 2 || len(request.InvoiceData) == 0 {
		return meInvoiceError("InvalidParameter")
	}
	var rows []Object
	for _, data := range request.InvoiceData {
		reference := text(data, "RefID")
		row := Object{"RefID": reference, "TransactionID": nil, "InvNo": nil}
		switch absent := missing(data, "RefID", "InvSeries", "InvDate", "TotalAmount", "OriginalInvoiceDetail"); {
		case absent != "":
			row["ErrorCode"] = "RequireInfo_" + absent
		case data["InvSeries"] != Series:
			row["ErrorCode"] = "InvoiceTemplateNotExist"
		case slices.ContainsFunc(m.invoices, func(v Invoice) bool { return v.Reference == reference }):
			row["ErrorCode"] = "DuplicateInvoiceRefID"
		default:
			made := Invoice{fmt.Sprintf("%08d", len(m.invoices)+1), reference, data, m.now()}
			m.invoices, row = append(m.invoices, made), meInvoiceRow(made)
		}
		rows = append(rows, row)
	}
	return MeInvoiceRows(rows...)
}

func meInvoiceRow(v Invoice) Object {
	return Object{"RefID": v.Reference, "TransactionID": "T" + v.Number, "InvNo": v.Number, "ErrorCode": ""}
}

// status finds nothing unless the flags fit Series, which has a code and is not from a cash register.
func (m *MeInvoice) status(c Call) Reply {
	var references []string
	if !c.Decode(&references) || c.Query.Get("inputType") != "2" {
		return meInvoiceError("InvalidParameter")
	}
	var rows []Object
	for _, v := range m.invoices {
		if slices.Contains(references, v.Reference) && m.listed(v.made) &&
			c.Query.Get("invoiceWithCode") == "true" && c.Query.Get("invoiceCalcu") == "false" {
			row := meInvoiceRow(v)
			row["PublishStatus"] = 1
			rows = append(rows, row)
		}
	}
	// Unconfirmed: what "not found" looks like. Here it is no list at all.
	return OK(Object{"success": true, "errorCode": nil, "data": encode(rows)})
}
