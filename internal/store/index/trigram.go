package index

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jmoiron/sqlx"
)

// The table trigrams finds the moments at which a matching run was opened, in order, so that a search stops
// once it has a page. It only gives candidates: each run is checked against the search itself.

// indexTrigrams does at once what the triggers have queued. FTS5 flushes after every statement, so
// a trigger that wrote to it would pay that for each run.
func indexTrigrams(tx *sqlx.Tx) error {
	_, err := tx.Exec(`
		DELETE FROM trigrams WHERE rowid IN unsearched;
		INSERT INTO trigrams (rowid, search, terms)
			SELECT created_at, group_concat(search, ''), group_concat(terms, '')
			FROM runs INDEXED BY runs_by_time WHERE created_at IN unsearched GROUP BY created_at;
		DELETE FROM unsearched`)
	return err
}

// trigramQuery returns the filter in FTS5's syntax. It is empty if the filter has neither a search nor a flow, or if
// its text is too short to have a trigram.
func (f RunFilter) trigramQuery(key termKey) string {
	phrase := func(column, text string) string { return column + `: "` + strings.ReplaceAll(text, `"`, `""`) + `"` }
	var ways, all []string
	for _, part := range f.Search.parts() {
		if utf8.RuneCountInString(part) < 3 {
			return ""
		}
		ways = append(ways, phrase("search", part))
	}
	for _, term := range f.Search.terms(key) {
		ways = append(ways, phrase("terms", term))
	}
	if ways != nil {
		all = append(all, "("+strings.Join(ways, " OR ")+")")
	}
	if f.Flow != "" {
		all = append(all, phrase("terms", key.term(flowTerm, f.Flow)))
	}
	if f.Shop != "" && all != nil {
		all = append(all, phrase("terms", key.term(shopTerm, f.Shop)))
	}
	return strings.Join(all, " AND ")
}

// narrowToCandidates narrows c to the moments of the first page of its matches.
func (f RunFilter) narrowToCandidates(c conditions, match string) conditions {
	behind, order := "<=", " DESC"
	if f.OldestFirst {
		behind, order = ">=", ""
	}
	moments := conditions{slices.Clone(c.terms), slices.Clone(c.args)}
	moments.add("created_at = moment")
	f.addPeriod(&moments, "moment")
	if f.After.ID != "" {
		moments.add("moment "+behind+" ?", nanos(f.After.CreatedAt))
	}
	c.add(`created_at IN (
		SELECT moment FROM (SELECT rowid AS moment FROM trigrams WHERE trigrams MATCH ?)
		CROSS JOIN runs INDEXED BY runs_by_time`+moments.where()+" ORDER BY moment"+order+" LIMIT ?)",
		slices.Concat([]any{match}, moments.args, []any{limit(f.Limit)})...)
	return c
}
