package contact

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAPatternFindsOnePerson(t *testing.T) {
	for text, mentions := range map[string]map[string]bool{
		"+84 903 771 122": {
			"0903771122": true, "gọi 0903.77.11.22 nhé": true, "(+84) 903-771-122": true, "84903771122": true, "+84 (0)903771122": true,
			"09037711223": false, "10903771122": false, "903771122": false,
		},
		"an@example.vn": {
			"AN@Example.vn": true, "<an@example.vn>": true, "to an@example.vn.": true,
			"lan@example.vn": false, "le.an@example.vn": false, "an@example.vn.com": false, "an@example.vnn": false,
		},
		"Trần Văn An": {"anh TRẦN  VĂN AN,": true, "Trần Văn Anh": false},
	} {
		pattern, usable := NewPattern(text)
		assert.True(t, usable, text)
		for mention, found := range mentions {
			assert.Equal(t, found, pattern.In(mention), "%s in %s", text, mention)
		}
	}
	for _, short := range []string{"", "090", "An", "a . . . . b"} {
		_, usable := NewPattern(short)
		assert.False(t, usable, short)
	}
}
