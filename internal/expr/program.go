package expr

import (
	"slices"
	"sync"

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

// programs has an expression's code for each purpose, compiled when it is first needed.
type programs [purposes]struct {
	once sync.Once
	code *gojq.Code
	err  error
}

var rewrittenOptions = sync.OnceValue(func() []gojq.CompilerOption {
	variables := gojq.WithVariables(append(slices.Clone(Variables), evaluationVariable))
	return slices.Concat(publicFunctions, privateFunctions(), []gojq.CompilerOption{variables})
})

func (e *Expr) program(p purpose) (*gojq.Code, error) {
	program := &e.programs[p]
	program.once.Do(func() {
		// Rewriting changes the tree, so it gets its own.
		program.code, program.err = gojq.Compile(rewrite(mustParse(e.source), p), rewrittenOptions()...)
	})
	return program.code, program.err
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
	return q
}
