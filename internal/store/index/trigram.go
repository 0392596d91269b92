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
		INSERT INTO trigrams (rowid, search, shop)
			SELECT created_at, group_concat(search, ''), group_concat(substr('__' || shop, -3), '')
			FROM runs INDEXED BY runs_by_time WHERE created_at IN unsearched GROUP BY created_at;
		DELETE FROM unsearched`)
	return err
}

// trigramQuery returns the filter's search in FTS5's syntax, or nothing if it is too short to have a trigram.
func (f RunFilter) trigramQuery() string {
	phrase := func(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }
	text := fold(f.Search.Text)
	query := phrase(text)
	if bare := strings.TrimPrefix(text, "#"); f.Search.Whole && bare != "" {
		query = "(" + phrase("\n"+bare+"\n") + " OR " + phrase("\n#"+bare+"\n") + ")"
	} else if utf8.RuneCountInString(text) < 3 {
		return ""
	}
	// The end of the shop's name saves a scan of the other shops' matches.
	if padded := "__" + fold(f.Shop); len(padded) > 2 {
		return "search: " + query + " AND shop: " + phrase(string([]rune(padded)[utf8.RuneCountInString(padded)-3:]))
	}
	return "search: " + query
}

// narrowToCandidates narrows c to the moments of the first page of its matches.
func (f RunFilter) narrowToCandidates(c conditions, match string) conditions {
	behind, order := "<=", " DESC"
	if f.OldestFirst {
		behind, order = ">=", ""
	}
	moments := conditions{slices.Clone(c.terms), slices.Clone(c.args)}
	moments.add("created_at = moment")
	if f.After.ID != "" {
		moments.add("moment "+behind+" ?", nanos(f.After.CreatedAt))
	}
	c.add(`created_at IN (
		SELECT moment FROM (SELECT rowid AS moment FROM trigrams WHERE trigrams MATCH ?)
		CROSS JOIN runs INDEXED BY runs_by_time`+moments.where()+" ORDER BY moment"+order+" LIMIT ?)",
		slices.Concat([]any{match}, moments.args, []any{limit(f.Limit)})...)
	return c
}
