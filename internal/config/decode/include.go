package decode

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
)

const maxIncludes = 2000

// sections are the keys that an included file may add to.
var sections = []string{"shops", "flows", "templates", "connectors"}

var globEscaper = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

// withIncludes returns root with the sections of the included files added to its own.
func (d *Decoder) withIncludes(root *Node) *Node {
	files, size := []*Node{root}, root.size
	for _, path := range d.includedPaths(root) {
		file := d.parseFile(path)
		if file == nil {
			d.Partial = true
			continue
		}
		if size += file.size; size > maxValues {
			d.Problems.Add(file.Position, "with this file the config holds more than a million values", "")
			d.Partial = true
			break
		}
		for _, e := range file.Entries {
			if e.Key != "version" && !slices.Contains(sections, e.Key) {
				d.Problems.Add(e.Position, "an included file cannot have "+Quote(e.Key), Suggest(e.Key, sections))
				d.Partial = true
			}
		}
		files = append(files, file)
	}
	for _, section := range sections {
		root = root.with(d.joinSection(section, files))
	}
	return root
}

func (d *Decoder) includedPaths(root *Node) (paths []string) {
	e, written := root.Find("include")
	if !written {
		return nil
	}
	var patterns []string
	d.Partial = !d.decode(e, reflect.ValueOf(&patterns).Elem(), "")
	seen := map[string]bool{filepath.Clean(root.File): true}
	for i := range patterns {
		for _, path := range d.glob(&patterns[i]) {
			if !seen[path] {
				seen[path], paths = true, append(paths, path)
			}
		}
		d.Partial = d.Partial || !d.Valid(&patterns[i])
	}
	if len(paths) > maxIncludes {
		d.Refuse(&patterns, fmt.Sprintf("`include` matches more than %d files", maxIncludes), "narrow its patterns")
		d.Partial = true
		return nil
	}
	return paths
}

func (d *Decoder) glob(pattern *string) []string {
	if !d.Valid(pattern) {
		return nil
	}
	full := filepath.Clean(*pattern)
	if !filepath.IsAbs(full) {
		full = filepath.Join(globEscaper.Replace(d.Dir), full)
	}
	paths, err := filepath.Glob(full)
	paths = slices.DeleteFunc(paths, func(path string) bool {
		// As in a shell, * passes over hidden files: editors and macOS leave them beside the real ones.
		hidden := strings.HasPrefix(filepath.Base(path), ".") && !strings.HasPrefix(filepath.Base(full), ".")
		info, err := os.Stat(path)
		return hidden || err == nil && info.IsDir()
	})
	const hint = "paths start from this file's folder, as in shops/*.yaml"
	switch {
	case err != nil || strings.Contains(*pattern, "**"):
		d.Refuse(pattern, d.Quote(pattern)+" is not a file pattern", "* matches within one folder; "+hint)
	case len(paths) == 0 && strings.ContainsAny(*pattern, "*?["):
		d.Warn(pattern, d.Quote(pattern)+" matches no file", hint)
	case len(paths) == 0:
		d.Refuse(pattern, "there is no file "+d.Quote(pattern), hint)
	}
	return paths
}

// joinSection joins one section of every file.
func (d *Decoder) joinSection(section string, files []*Node) Entry {
	all := Entry{files[0].Position, section, &Node{Shape: Mapping}}
	defined := map[string]Position{}
	for _, file := range files {
		part, written := file.Find(section)
		if !written || part.Value.isNull() {
			continue
		}
		if !d.expect(part, Mapping, mappingHint) {
			d.Partial = true
		}
		for _, e := range part.Value.Entries {
			if first, repeated := defined[e.Key]; repeated {
				d.Problems.Add(e.Position, fmt.Sprintf("%s is already defined at %s", Quote(e.Key), first),
					"keep one of the two, or give this one another name")
				continue
			}
			defined[e.Key] = e.Position
			all.Value.Entries = append(all.Value.Entries, e)
		}
	}
	return all
}
