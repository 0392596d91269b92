package expr

import (
	"encoding/json"
	"fmt"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// An amount is a random decimal of up to 24 digits, with its exact value.
type amount struct {
	text  string
	exact *big.Rat
}

func randomAmount(r *rand.Rand) amount {
	for {
		text := fmt.Sprint(r.Uint64() >> r.IntN(64))
		if places := r.IntN(5); places > 0 {
			text += "." + fmt.Sprintf("%04d", r.IntN(10_000))[:places]
		}
		if r.IntN(4) == 0 {
			text = "-" + text
		}
		exact, _ := new(big.Rat).SetString(text)
		if _, _, ambiguous := AmbiguousNumber(text); !ambiguous && exact.Sign() != 0 {
			return amount{text, exact}
		}
	}
}

func (a amount) as(text bool) any {
	if text {
		return a.text
	}
	return json.Number(a.text)
}

func ratFloor(x *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Div(x.Num(), x.Denom())) }
func ratCeil(x *big.Rat) *big.Rat  { return new(big.Rat).Neg(ratFloor(new(big.Rat).Neg(x))) }
func ratTrunc(x *big.Rat) *big.Int { return new(big.Int).Quo(x.Num(), x.Denom()) }

func ratRound(x *big.Rat) *big.Rat {
	return new(big.Rat).SetInt(ratTrunc(new(big.Rat).Add(x, big.NewRat(int64(x.Sign()), 2))))
}

func TestArithmeticAgreesWithMathBig(t *testing.T) {
	compiled := map[string]*Expr{}
	r := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		a, b, c := randomAmount(r), randomAmount(r), randomAmount(r)
		aIsText, bIsText := r.IntN(2) == 0, r.IntN(2) == 0
		input := map[string]any{"a": a.as(aIsText), "b": b.as(bIsText), "c": c.as(false)}
		evaluate := func(source string) any {
			if compiled[source] == nil {
				compiled[source] = MustCompile(source)
			}
			value, err := compiled[source].OneToSend(input, Scope{})
			require.NoError(t, err, input)
			return value
		}
		number := func(source string) *big.Rat {
			value, ok := new(big.Rat).SetString(Text(evaluate(source)))
			require.True(t, ok, "%s on %v", source, input)
			return value
		}
		sum, product := new(big.Rat).Add(a.exact, b.exact), new(big.Rat).Mul(a.exact, b.exact)
		quotient := new(big.Rat).Quo(a.exact, b.exact)
		order := a.exact.Cmp(b.exact)
		want := map[string]*big.Rat{
			`.a - .b`: new(big.Rat).Sub(a.exact, b.exact), `.a * .b`: product, `-.a`: new(big.Rat).Neg(a.exact),
			`.a | tonumber`: a.exact, `.a | abs`: new(big.Rat).Abs(a.exact), `.a *= .b | .a`: product,
			`[.a, .b, .c] | add`: new(big.Rat).Add(sum, c.exact), `.a * .b + .c`: new(big.Rat).Add(product, c.exact),
			`.a | floor`: ratFloor(a.exact), `.a | ceil`: ratCeil(a.exact), `.a * .b | round`: ratRound(product),
			`.a * .b / .b`: a.exact, `.a / .b * .b`: a.exact, `.a / .b | floor`: ratFloor(quotient), `.a / .b | round`: ratRound(quotient),
			`.a / .b * .c | ceil`: ratCeil(new(big.Rat).Mul(quotient, c.exact)),
			`[.a, .b] | max`:      map[bool]*big.Rat{true: a.exact, false: b.exact}[order > 0],
		}
		if !aIsText || !bIsText {
			want[`.a + .b`] = sum
			require.Equal(t, order == 0, evaluate(`.a == .b`), input)
		}
		if divisor := ratTrunc(b.exact); divisor.Sign() != 0 {
			want[`.a % .b`] = new(big.Rat).SetInt(new(big.Int).Rem(ratTrunc(a.exact), divisor))
		}
		for source, exact := range want {
			require.Equal(t, exact.String(), number(source).String(), "%s on %v", source, input)
		}
		require.Equal(t, []any{order < 0, order >= 0, true}, evaluate(`[.a < .b, .a >= .b, .a == .a * 1]`), input)

		ratio, _ := new(big.Rat).Quo(number(`.a / .b`), quotient).Float64()
		require.InDelta(t, 1, ratio, 1e-15, input)
	}
}
