package mask

import (
	"slices"
	"strings"
	"unicode"

	"github.com/motlan/motlan/internal/expr"
)

// A class says how a value is treated.
type class uint8

const (
	// unknown is hidden, unless the same value is harmless elsewhere in the run.
	unknown class = iota
	harmless
	// personal is hidden, and so is the same value anywhere else.
	personal
)

// A kind is what a field's name says that it holds.
type kind uint8

const (
	noField kind = iota // the value stands alone, as a reply of plain text does
	otherKind
	idKind
	skuKind
	productKind
	amountKind
	stateKind
	timeKind
	nameKind // "name" alone, which is an order's at one platform and a buyer's at another
	personKind
)

// A terms is a set of terms of field names: one to three words, in lower case, without accents or spaces.
type terms map[string]bool

func termsOf(list string) terms {
	set := terms{}
	for term := range strings.FieldsSeq(list) {
		set[term] = true
	}
	return set
}

// anyIn reports whether any of a name's words, or a few in a row, are a term.
func (t terms) anyIn(words []string) bool {
	for end := range words {
		if t.end(words[:end+1]) {
			return true
		}
	}
	return false
}

func (t terms) end(words []string) bool {
	for n := 1; n <= min(3, len(words)); n++ {
		if t[strings.Join(words[len(words)-n:], "")] {
			return true
		}
	}
	return false
}

var (
	// A name with one of these is personal, however it ends.
	privateTerms = termsOf(`phone phones telephone phonenumber mobile tel sdt dt dienthoai email emails mail address addresses addr street
		diachi birth birthday birthdate dob ngaysinh cccd cmnd cmt cancuoc passport hochieu nationalid citizenid idcard idnumber
		identity ssn taxcode taxid taxnumber mst masothue accountnumber accountno subaccount stk sotaikhoan iban cardnumber
		password secret token ip zip postcode latitude longitude lat lng`)
	// A name with one of these is personal, unless it ends as a harmless one does.
	personTerms = termsOf(`customer buyer billing shipping recipient receiver sender user payer payee shipper driver courier contact
		person owner staff employee soldby author member follower consignee account firstname lastname fullname displayname
		username nickname givenname familyname customername hoten hovaten khach kh nguoi ward`)

	idTerms = termsOf(`id ids code no nbr num number sn ref reference uuid guid key ordersn orderid refid`)
	// An id is harmless if its name says nothing more, or only that it is of one of these.
	idSubjects = termsOf(`order orders product variant item line invoice slip voucher receipt bill document doc transaction trans txn
		payment link refund fulfillment shipment tracking parcel package delivery warehouse branch store shop location inventory
		lot batch msg message event request notification job task ticket issue app org vnp zp tts partner tmn last external source
		parent error result response status reason discount coupon currency data record items`)
	idNames = termsOf(`order invoice slip voucher tracking ma so madon madonhang madh sodon sodonhang sophieu maphieu sohoadon
		mahoadon sohd mavandon magiaodich sochungtu makho lastordername ordername`)
	skuTerms     = termsOf(`sku skus barcode productcode itemcode mahang mahanghoa masp masanpham mavt`)
	productTerms = termsOf(`productname producttitle varianttitle variantname itemname tenhang tensp tensanpham`)
	itemLists    = termsOf(`lineitems orderdetails invoicedetails`)
	amountTerms  = termsOf(`quantity qty count amount price total subtotal cost fee fees discount discounts tax vat paid received
		refunded weight grams stock onhand available reserved rate ratio percent cod version revision attempt position page limit
		soluong sl dongia gia thanhtien tongtien sotien tien tonkho`)
	stateTerms = termsOf(`status statusvalue state type kind event eventname action topic currency unit method gateway result
		success ok trangthai tinhtrang loai dvt donvi`)
	timeTerms = termsOf(`at on date time datetime timestamp gmt created updated modified day month due from to ngay thoigian`)

	// What is under one of these, in a refusal, is the destination's explanation.
	errorTerms = termsOf(`error errors err errmsg message messages msg reason reasons detail details description title status
		fault problem warning warnings hint loi thongbao lydo`)
)

func kindOf(words []string) kind {
	switch whole := strings.Join(words, ""); {
	case len(words) == 0:
		return otherKind
	case whole == "name", whole == "ten":
		return nameKind
	case privateTerms.anyIn(words):
		return personKind
	case skuTerms.end(words):
		return skuKind
	case productTerms.end(words):
		return productKind
	case idNames[whole], idTerms[words[len(words)-1]] && !slices.ContainsFunc(words[:len(words)-1], isNoSubject):
		return idKind
	case amountTerms.end(words):
		return amountKind
	case stateTerms.end(words):
		return stateKind
	case timeTerms.end(words), words[0] == "date", words[0] == "ngay":
		return timeKind
	case personTerms.anyIn(words):
		return personKind
	}
	return otherKind
}

func isNoSubject(word string) bool { return !idSubjects[word] && !idTerms[word] }

// nameWords splits order_id, orderID, "Mã đơn" and items[0][sku] alike. Digits are left out.
func nameWords(name string) []string {
	var spaced strings.Builder
	letters := []rune(name)
	for i, r := range letters {
		if i > 0 && unicode.IsUpper(r) && (unicode.IsLower(letters[i-1]) || i+1 < len(letters) && unicode.IsLower(letters[i+1])) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
	}
	return strings.FieldsFunc(fold(spaced.String()), func(r rune) bool { return !unicode.IsLetter(r) })
}

// A place is where in users' JSON a value is.
type place struct {
	name              string
	kind              kind
	ofPerson, ofError bool
	// namesError and namesItems say that the name ends in one of errorTerms, or of itemLists.
	namesError, namesItems bool
}

func placeOf(path []string) (at place) {
	for _, name := range path {
		at = at.field(name)
	}
	return at
}

func (p place) field(name string) place {
	words := nameWords(name)
	at := place{
		name: name, kind: kindOf(words), ofPerson: p.ofPerson || p.kind == personKind, ofError: p.ofError || p.namesError,
		namesError: errorTerms.end(words), namesItems: itemLists.end(words),
	}
	if (at.kind == nameKind || name == "title") && p.namesItems {
		at.kind = productKind
	}
	return at
}

// classOf judges a string or a number by its place and its shape alone.
func (p place) classOf(leaf any) class {
	text := expr.Text(leaf)
	switch fits := p.kind.fits(text); {
	case fits && !p.ofPerson:
		return harmless
	case fits && (p.kind != idKind || strings.HasPrefix(p.name, "last")), p.kind == otherKind && smallAmount.MatchString(text):
		return unknown // what a customer has spent, or their last order, may be this order's too
	case p.ofPerson, p.kind == personKind, p.kind == nameKind && !hasDigit(text):
		return personal
	}
	return unknown
}

// fits reports whether text has the shape of a harmless value of the kind.
func (k kind) fits(text string) bool {
	switch k {
	case noField:
		return IsOrderNumber(text)
	case idKind:
		return IsCode(text)
	case nameKind:
		return strings.HasPrefix(text, "#") && IsCode(text)
	case skuKind:
		return len(text) <= maxCode && (barcode.MatchString(text) || !hasContact(text))
	case productKind:
		return len(text) <= maxTitle && !hasContact(text)
	case amountKind:
		return number.MatchString(text) && (text[0] != '0' || !hasContact(text))
	case stateKind:
		return len(text) <= maxCode && len(strings.Fields(text)) <= maxStateWords && !hasContact(text) && !isName(text)
	case timeKind:
		return date.MatchString(text) || epoch.MatchString(text)
	}
	return false
}

// complaints are words that a refusal has and a name or an address has not.
var complaints = termsOf(`is are not no cannot can must invalid required missing unknown blank taken exists already too failed
	không khong sai thiếu hết phải trùng lỗi chưa`)

// explains reports whether a value in a refusal says what is wrong. In {"errors": {"phone": "is taken"}} the field
// only names the subject.
func (p place) explains(leaf any) bool {
	text := expr.Text(leaf)
	complains := slices.ContainsFunc(strings.Fields(strings.ToLower(text)), func(word string) bool { return complaints[word] })
	switch {
	case p.classOf(leaf) == personal:
		return p.ofError && complains
	case p.kind == noField, p.ofError, p.namesError:
		return true
	}
	return complains || IsOrderNumber(text) || IsCode(text) && text == strings.ToUpper(text) && !hasDigit(text)
}

// isFieldName reports whether a name of several words, such as a column's heading, has a word of a field's name.
func isFieldName(name string) bool {
	words := nameWords(name)
	return kindOf(words) != otherKind || slices.ContainsFunc([]terms{idSubjects, idTerms, amountTerms, errorTerms, headingTerms},
		func(t terms) bool { return t.anyIn(words) })
}

var headingTerms = termsOf(`name note notes comment header ghichu noidung sanpham donhang`)
