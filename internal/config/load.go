package config

import (
	"os"
	"path/filepath"
	"reflect"

	"github.com/motlan/motlan/internal/phrase"
)

// loader holds one reading while it is under way.
type loader struct {
	places
	config   *Config
	dir      string
	dotenv   map[string]variable
	language string // of whoever reads the problems
	problems Problems
	dangling map[entry]*dangling
	// partial means that some definitions could not be read, so a name that seems unknown may be among them.
	partial bool
}

// Load reads the config at path, with the files it includes and the .env beside it.
// Its error is Problems, which lists everything that is wrong.
func Load(path string) (*Config, error) {
	c := &Config{places: places{}}
	l := &loader{places: c.places, config: c, dir: filepath.Dir(path), dangling: map[entry]*dangling{}}
	l.language = phrase.Locale(os.Getenv)
	root := l.parseFile(path)
	if l.readDotenv(filepath.Join(l.dir, ".env")) && root != nil {
		root = l.withTemplates(l.withIncludes(root))
		l.decode(entry{root.position, "", root}, reflect.ValueOf(c).Elem(), "")
		l.complete()
		l.check()
	}
	if len(l.problems) > 0 {
		return nil, l.problems.sorted()
	}
	for _, flow := range c.Flows {
		flow.On.expandEveryEvent()
	}
	l.traceSteps()
	l.advise()
	c.Secrets, c.Warnings = l.secrets(), c.Warnings.sorted()
	return c, nil
}
