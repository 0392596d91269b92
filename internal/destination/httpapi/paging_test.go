package httpapi

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNextStaysUnderTheDestinationsURL(t *testing.T) {
	const base = "https://kho.example/api/"
	for next, want := range map[string]string{
		"/slips?page=2":                        "/slips?page=2",
		"?page=2":                              "/slips?page=2",
		"https://KHO.example/api/slips?page=2": "/slips?page=2",
		"https://kho.example/api-2/slips":      "",
		"https://kho.example/api/../admin":     "",
		"http://kho.example/api/slips":         "",
		"https://kho.example:444/api/slips":    "",
		"//other.example/api/slips":            "",
	} {
		path, err := pathUnder(base, base+"slips?page=1", next)
		require.Equal(t, want, path, next)
		require.Equal(t, want == "", err != nil, next)
	}
}
