package outside

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"
)

// An Invoice is an e-invoice that has been issued, and that no call can take back.
type Invoice struct {
	// Number is the service's, and Reference the shop's.
	Number, Reference string
	// Request is the JSON that made it.
	Request Object

	made time.Time
}

// SInvoice stands in for Viettel S-Invoice. A repeated transactionUuid gives the first invoice,
// unless the two calls overlap: then each makes one.
type SInvoice struct {
	*Server
	invoices []Invoice
	refusals int // of a token
}

// NewSInvoice starts a service with no invoices.
func NewSInvoice(tb testing.TB) *SInvoice {
	s := &SInvoice{Server: NewServer(tb)}
	s.Login(http.MethodPost, "/auth/login", s.login)
	const base = "POST /services/einvoiceapplication/api/InvoiceAPI/InvoiceWS"
	s.Write(base+"/createInvoice/{taxCode}", s.guard(s.create))
	s.Read(base+"/searchInvoiceByTransactionUuid", s.guard(s.search))
	return s
}

// Invoices returns every invoice.
func (s *SInvoice) Invoices() []Invoice { return Copy(s.Server, &s.invoices) }

func sInvoiceError(status int, message, data string) Reply {
	return JSON(status, Object{"code": status, "message": message, "data": data})
}

func (s *SInvoice) login(c Call) Reply {
	var request Object
	if !c.Decode(&request) || request["username"] != Account || request["password"] != s.Secret {
		return sInvoiceError(http.StatusUnauthorized, "USERNAME_OR_PASSWORD_INVALID", "")
	}
	return OK(Object{"access_token": s.Issue(), "token_type": "bearer"})
}

// guard refuses an expired token in each of the two documented ways in turn. Both are a 500.
func (s *SInvoice) guard(next Handler) Handler {
	return func(c Call) Reply {
		if cookie, err := c.Cookie("access_token"); err == nil && s.Accepts(cookie.Value) {
			return next(c)
		}
		if s.refusals++; s.refusals%2 == 1 {
			return sInvoiceError(http.StatusInternalServerError, "GENERAL", "")
		}
		return Reply{Status: http.StatusInternalServerError, Body: "<InvalidTokenException><error>invalid_token</error></InvalidTokenException>"}
	}
}

func (s *SInvoice) create(c Call) Reply {
	var request Object
	c.Decode(&request) // a broken body lacks every field
	general, _ := request["generalInvoiceInfo"].(Object)
	reference := text(general, "transactionUuid")
	switch absent := missing(general, "templateCode", "invoiceSeries") + missing(request, "buyerInfo", "itemInfo"); {
	case c.PathValue("taxCode") != TaxCode:
		return sInvoiceError(http.StatusBadRequest, "TAX_CODE_INVALID", "Mã số thuế không hợp lệ")
	case absent != "":
		return sInvoiceError(http.StatusBadRequest, "BAD_REQUEST", "Thiếu "+absent)
	case len(reference) < 10 || len(reference) > 36:
		return sInvoiceError(http.StatusBadRequest, "TRANSACTION_UUID_INVALID", "transactionUuid phải có từ 10 đến 36 ký tự")
	case general["invoiceSeries"] != Series:
		return sInvoiceError(http.StatusBadRequest, "INVOICE_SERIAL_NOT_FOUND", "Ký hiệu hóa đơn không tồn tại")
	}
	// A call sees only the invoices that were there when it arrived.
	i := slices.IndexFunc(s.invoices, func(v Invoice) bool { return v.Reference == reference && v.made.Before(c.Arrived) })
	if i < 0 {
		i = len(s.invoices)
		s.invoices = append(s.invoices, Invoice{fmt.Sprint(Series, i+1), reference, request, s.now()})
	}
	return OK(Object{"errorCode": nil, "description": nil, "result": sInvoiceResult(s.invoices[i])})
}

func sInvoiceResult(v Invoice) Object {
	return Object{"supplierTaxCode": TaxCode, "invoiceNo": v.Number, "reservationCode": "R" + v.Number}
}

func (s *SInvoice) search(c Call) Reply {
	form := c.form()
	for _, v := range s.invoices {
		if form.Get("supplierTaxCode") == TaxCode && form.Get("transactionUuid") == v.Reference && s.listed(v.made) {
			return OK(Object{"errorCode": nil, "transactionUuid": v.Reference, "result": []Object{sInvoiceResult(v)}})
		}
	}
	// Unconfirmed: what "not found" looks like. Here it looks like any other refusal.
	return sInvoiceError(http.StatusBadRequest, "BAD_REQUEST", "")
}
