package flow

import (
	"cmp"
	"slices"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

// Broken returns the messages of the rules that subject breaks. It is zero if subject breaks none.
func Broken(rules []config.Rule, subject any, scope expr.Scope) (phrase.Phrase, error) {
	var messages []error
	for _, rule := range rules {
		message, err := check(rule, subject, scope)
		if err != nil && len(messages) == 0 { // else an earlier rule has already named what is missing
			return phrase.Phrase{}, err
		}
		if !message.IsZero() {
			messages = append(messages, message)
		}
	}
	if len(messages) == 0 {
		return phrase.Phrase{}, nil
	}
	return phrase.Join(messages...), nil
}

func check(rule config.Rule, subject any, scope expr.Scope) (phrase.Phrase, error) {
	if rule.Check != nil {
		holds, err := rule.Check.HoldsForAll(subject, scope)
		if holds || err != nil {
			return phrase.Phrase{}, err
		}
		return cmp.Or(phrase.Verbatim(rule.Message), phrase.New("run.rule_check", "Check", rule.Check)), nil
	}
	values, err := rule.Value.All(subject, scope)
	if !slices.ContainsFunc(values, func(value any) bool { return !rule.Is.Allow(value) }) {
		return phrase.Phrase{}, err
	}
	return cmp.Or(phrase.Verbatim(rule.Message), phrase.New("run.rule_is", "Value", rule.Value, "Is", rule.Is)), nil
}
