package main

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestALogThatIsNotReadDropsLinesAndCountsThem(t *testing.T) {
	const written = 3000
	reader, writer := io.Pipe()
	q := &logQueue{out: writer, notice: func(dropped int) []byte { return fmt.Appendln(nil, "dropped", dropped) }}
	for range written {
		fmt.Fprintln(q, strings.Repeat("x", 1<<10))
	}
	var kept, dropped int
	for lines := bufio.NewScanner(reader); kept+dropped < written && lines.Scan(); {
		var n int
		if _, err := fmt.Sscanf(lines.Text(), "dropped %d", &n); err != nil {
			kept++
		}
		dropped += n
	}
	require.Equal(t, written, kept+dropped)
	require.Positive(t, dropped)
}
