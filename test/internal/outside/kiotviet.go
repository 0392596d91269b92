package outside

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// KiotVietBranch has 100 of each product.
const KiotVietBranch = 40112

// KiotViet stands in for KiotViet Retail. It takes no reference for an order, so a repeat makes a second one.
type KiotViet struct {
	*Server
	products  map[string]int
	orders    []KiotVietOrder
	customers []KiotVietCustomer
}

// A KiotVietOrder is an order (đặt hàng).
type KiotVietOrder struct {
	ID          int            `json:"id"`
	Code        string         `json:"code"`
	BranchID    int            `json:"branchId"`
	CustomerID  int            `json:"customerId,omitempty"`
	Description string         `json:"description,omitempty"`
	Lines       []KiotVietLine `json:"orderDetails"`
	StatusValue string         `json:"statusValue"`
	CreatedDate string         `json:"createdDate"`
	// PaymentVoided is set by a cancellation that asked for it.
	PaymentVoided bool `json:"-"`

	created, modified time.Time
}

// A KiotVietLine is one product of an order.
type KiotVietLine struct {
	ProductID   int     `json:"productId"`
	ProductCode string  `json:"productCode"`
	Quantity    float64 `json:"quantity"`
	Price       float64 `json:"price"`
}

// A KiotVietCustomer has a code and a phone that no other has.
type KiotVietCustomer struct {
	ID       int    `json:"id"`
	Code     string `json:"code"`
	Name     string `json:"name"`
	Phone    string `json:"contactNumber,omitempty"`
	BranchID int    `json:"branchId"`
}

const (
	kiotVietCancelled = "Đã hủy"
	kiotVietTime      = "2006-01-02T15:04:05.0000000"
	kiotVietRefusal   = 420
)

var vietnam = time.FixedZone("ICT", 7*60*60)

// Cancelled reports whether the order was deleted. KiotViet still lists it.
func (o KiotVietOrder) Cancelled() bool { return o.StatusValue == kiotVietCancelled }

// NewKiotViet starts a store that sells SRM-120 and KCN-50.
func NewKiotViet(tb testing.TB) *KiotViet {
	k := &KiotViet{Server: NewServer(tb), products: map[string]int{"SRM-120": 7001, "KCN-50": 7002}}
	k.Login(http.MethodPost, "/connect/token", k.login)
	k.Read("GET /branches", k.guard(func(Call) Reply {
		return OK(Object{"total": 1, "data": []Object{{"id": KiotVietBranch, "branchName": "Chi nhánh trung tâm"}}})
	}))
	k.Read("GET /products/code/{code}", k.guard(k.product))
	k.Read("GET /orders", k.guard(k.listOrders))
	k.Read("GET /orders/{id}", k.guard(k.withOrder(func(_ Call, o *KiotVietOrder) Reply { return OK(o) })))
	k.Write("POST /orders", k.guard(k.createOrder))
	k.Write("DELETE /orders/{id}", k.guard(k.withOrder(k.cancelOrder)))
	k.Read("GET /customers", k.guard(k.listCustomers))
	k.Write("POST /customers", k.guard(k.createCustomer))
	return k
}

// Orders returns every order, oldest first.
func (k *KiotViet) Orders() []KiotVietOrder { return Copy(k.Server, &k.orders) }

// Customers returns every customer.
func (k *KiotViet) Customers() []KiotVietCustomer { return Copy(k.Server, &k.customers) }

// AddProduct puts a product on sale.
func (k *KiotViet) AddProduct(code string) {
	k.Do(func() { k.products[code] = 7001 + len(k.products) })
}

// AddOrder stores an order that someone else made at this time.
func (k *KiotViet) AddOrder(o KiotVietOrder, at time.Time) { k.Do(func() { k.addOrder(o, at) }) }

// AddCustomer stores a customer that someone else made, and returns its id.
func (k *KiotViet) AddCustomer(c KiotVietCustomer) (id int) {
	k.Do(func() { id = k.addCustomer(c).ID })
	return id
}

func kiotVietError(status int, code, message string) Reply {
	return JSON(status, Object{"responseStatus": Object{"errorCode": code, "message": message}})
}

func (k *KiotViet) login(c Call) Reply {
	form := c.form()
	if form.Get("grant_type") != "client_credentials" || form.Get("client_id") != AppID || form.Get("client_secret") != k.Secret {
		return JSON(http.StatusBadRequest, Object{"error": "invalid_client"})
	}
	if form.Get("scopes") != "PublicApi.Access" {
		return JSON(http.StatusBadRequest, Object{"error": "invalid_scope"})
	}
	return OK(Object{"access_token": k.Issue(), "expires_in": 86400, "token_type": "Bearer"})
}

func (k *KiotViet) guard(next Handler) Handler {
	return func(c Call) Reply {
		if !k.Accepts(c.Bearer()) || c.Header.Get("Retailer") != Account {
			return kiotVietError(http.StatusUnauthorized, "TokenException", "Token không hợp lệ")
		}
		return next(c)
	}
}

func unknownProduct(code string) Reply {
	return kiotVietError(kiotVietRefusal, "KvValidateProductException", "Không có mã "+code)
}

func (k *KiotViet) product(c Call) Reply {
	code := c.PathValue("code")
	if k.products[code] == 0 {
		return unknownProduct(code)
	}
	var reserved float64
	for _, o := range k.orders {
		for _, line := range o.Lines {
			if line.ProductCode == code && !o.Cancelled() {
				reserved += line.Quantity
			}
		}
	}
	return OK(Object{"id": k.products[code], "code": code, "inventories": []Object{
		{"branchId": 1, "onHand": 3, "reserved": 0}, {"branchId": KiotVietBranch, "onHand": 100, "reserved": reserved},
	}})
}

func (k *KiotViet) createOrder(c Call) Reply {
	var request struct {
		KiotVietOrder
		Customer struct{ ID int }
	}
	if !c.Decode(&request) || request.BranchID == 0 || len(request.Lines) == 0 {
		return kiotVietError(kiotVietRefusal, "KvValidateOrderException", "Đơn đặt hàng không hợp lệ")
	}
	order := request.KiotVietOrder
	order.CustomerID = max(order.CustomerID, request.Customer.ID)
	if id := order.CustomerID; id != 0 && !slices.ContainsFunc(k.customers, func(c KiotVietCustomer) bool { return c.ID == id }) {
		return kiotVietError(kiotVietRefusal, "KvValidateCustomerException", "Khách hàng không tồn tại")
	}
	for i, line := range order.Lines {
		if order.Lines[i].ProductID = k.products[line.ProductCode]; order.Lines[i].ProductID == 0 {
			return unknownProduct(line.ProductCode)
		}
	}
	return OK(k.addOrder(order, k.now()))
}

// Unconfirmed: whether a code of the caller's is kept. Here it is not.
func (k *KiotViet) addOrder(o KiotVietOrder, at time.Time) KiotVietOrder {
	n := len(k.orders) + 1
	o.ID, o.Code, o.StatusValue = 880000+n, fmt.Sprintf("DH%06d", n), "Phiếu tạm"
	o.created, o.CreatedDate = at, at.In(vietnam).Format(kiotVietTime)
	k.orders = append(k.orders, o)
	return o
}

func (k *KiotViet) withOrder(next func(Call, *KiotVietOrder) Reply) Handler {
	return func(c Call) Reply {
		i := slices.IndexFunc(k.orders, func(o KiotVietOrder) bool { return strconv.Itoa(o.ID) == c.PathValue("id") })
		if i < 0 {
			return kiotVietError(kiotVietRefusal, "KvValidateOrderException", "Đơn đặt hàng không tồn tại")
		}
		return next(c, &k.orders[i])
	}
}

// Unconfirmed: what a second cancellation answers. Here it is refused.
func (k *KiotViet) cancelOrder(c Call, o *KiotVietOrder) Reply {
	if o.Cancelled() {
		return kiotVietError(kiotVietRefusal, "KvValidateOrderException", "Trạng thái đơn hàng không hợp lệ")
	}
	o.StatusValue, o.PaymentVoided, o.modified = kiotVietCancelled, c.Query.Get("IsVoidPayment") == "true", k.now()
	return OK(Object{"message": "Xóa dữ liệu thành công"})
}

// Unconfirmed: how soon an order is listed, and whether lastModifiedFrom lists one that was never edited.
// Here it comes after the lag, and is left out.
func (k *KiotViet) listOrders(c Call) Reply {
	since, _ := time.ParseInLocation("2006-01-02T15:04:05", c.Query.Get("lastModifiedFrom"), vietnam) // else the zero time
	allows := func(parameter string, id int) bool {
		return !c.Query.Has(parameter) || slices.Contains(strings.Split(strings.Join(c.Query[parameter], ","), ","), strconv.Itoa(id))
	}
	orders := slices.DeleteFunc(slices.Clone(k.orders), func(o KiotVietOrder) bool {
		return !k.listed(o.created) || !allows("branchIds", o.BranchID) || !allows("customerIds", o.CustomerID) ||
			c.Query.Has("lastModifiedFrom") && (o.modified.IsZero() || o.modified.Before(since))
	})
	slices.SortStableFunc(orders, func(a, b KiotVietOrder) int { return a.created.Compare(b.created) })
	if c.Query.Has("orderBy") && strings.EqualFold(c.Query.Get("orderDirection"), "desc") {
		slices.Reverse(orders)
	}
	return kiotVietPage(c, orders)
}

func kiotVietPage[T any](c Call, rows []T) Reply {
	size := min(c.number("pageSize", 20), 100)
	return OK(Object{"total": len(rows), "pageSize": size, "data": window(rows, c.number("currentItem", 0), size)})
}

func (k *KiotViet) createCustomer(c Call) Reply {
	var customer KiotVietCustomer
	refuse := func(message string) Reply {
		return kiotVietError(kiotVietRefusal, "KvValidateCustomerException", message)
	}
	if !c.Decode(&customer) || customer.Name == "" || customer.BranchID == 0 {
		return refuse("Thông tin khách hàng không hợp lệ")
	}
	for _, other := range k.customers {
		if other.Code == customer.Code {
			return refuse("Mã khách hàng " + customer.Code + " đã tồn tại trong hệ thống")
		}
		if other.Phone != "" && other.Phone == customer.Phone {
			return refuse("Số điện thoại đã tồn tại trong hệ thống")
		}
	}
	// The documentation shows a bare customer, but KiotViet's own plugin reads this.
	return OK(Object{"message": "Cập nhật dữ liệu thành công", "data": k.addCustomer(customer)})
}

func (k *KiotViet) addCustomer(c KiotVietCustomer) KiotVietCustomer {
	c.ID = 5001 + len(k.customers)
	if c.Code == "" {
		c.Code = fmt.Sprintf("KH%06d", c.ID)
	}
	k.customers = append(k.customers, c)
	return c
}

// The rows lack the phone, as they may. Unconfirmed: whether a search by code is exact. Here it is not.
func (k *KiotViet) listCustomers(c Call) Reply {
	var rows []KiotVietCustomer
	for _, row := range k.customers {
		if phone := c.Query.Get("contactNumber"); strings.Contains(row.Code, c.Query.Get("code")) && (phone == "" || phone == row.Phone) {
			row.Phone = ""
			rows = append(rows, row)
		}
	}
	return kiotVietPage(c, rows)
}
