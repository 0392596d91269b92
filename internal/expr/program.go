package expr

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/itchyny/gojq"
)

// A purpose is what an expression's values are for, which decides what an absent field means.
type purpose int

const (
	forReading  purpose = iota // it is null
	forSending                 // it is an error, if its value is sent
	forMatching                // it is an error
	forKeys
	forDecimalKeys
	purposes
)

// A program is an expression compiled for one purpose.
type program struct {
	code     *gojq.Code
	patterns patterns
}

// programs has an expression's program for each purpose, from when it is first needed.
type programs [purposes]atomic.Pointer[program]

var rewrittenOptions = sync.OnceValue(func() []gojq.CompilerOption {
	variables := gojq.WithVariables(append(slices.Clone(Variables), evaluationVariable))
	return slices.Concat(publicFunctions, privateFunctions(), payingFunctions(), []gojq.CompilerOption{variables})
})

func (e *Expr) program(p purpose) (*program, error) {
	if known := e.programs[p].Load(); known != nil && known.patterns.size.Load() <= maxPatterns {
		return known, nil
	}
	// Rewriting changes the tree, so it gets its own.
	code, err := gojq.Compile(rewrite(mustParse(e.source), p), rewrittenOptions()...)
	if err != nil {
		return nil, err
	}
	compiled := &program{code: code}
	e.programs[p].Store(compiled)
	return compiled, nil
}

func rewrite(q *gojq.Query, p purpose) *gojq.Query {
	expandUpdates(q)
	switch p {
	case forSending:
		q = pipe(parens(markAbsent(q, marking{onAbsent: giveMarker})), callPrivate("complete"))
	case forMatching:
		q = markAbsent(q, marking{onAbsent: stop})
	case forKeys, forDecimalKeys:
		q = markAbsent(q, marking{onAbsent: giveMarker, inKey: true})
	}
	if p != forKeys {
		useDecimals(q)
	}
	redefine(q, dateRedefinitions)
	payFirst(q)
	return q
}
