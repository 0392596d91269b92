package decode

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

const (
	maxDepth = 64
	// maxValues bounds a config once its aliases and templates are written out.
	maxValues = 1_000_000
)

// parseFile returns the mapping that a file holds, or nil after reporting why there is none.
func (d *Decoder) parseFile(path string) *Node {
	text, ok := d.readText(path)
	if !ok {
		return nil
	}
	return d.parseText(path, text)
}

func (d *Decoder) parseText(path, text string) *Node {
	tokens := lexer.Tokenize(text)
	if deep := tooDeep(tokens); deep != nil {
		d.Problems.Add(Position{path, deep.Position.Line}, fmt.Sprintf("values are nested more than %d deep", maxDepth), "")
		return nil
	}
	file, err := parse(tokens)
	if err != nil {
		d.Problems = append(d.Problems, syntaxProblem(path, text, err))
		return nil
	}
	tree := treeBuilder{file: path, anchors: map[string]*Node{}, problems: &d.Problems}
	root := &Node{Position: Position{path, 1}, Shape: Mapping}
	for _, document := range file.Docs {
		if _, directive := document.Body.(*ast.DirectiveNode); directive || document.Body == nil {
			continue
		}
		if root.size > 0 {
			d.Problems.Add(tree.at(document.Body), "a second YAML document begins here", "remove the `---` above it")
			return nil
		}
		root = tree.build(document.Body)
	}
	switch {
	case root.size > maxValues:
		d.Problems.Add(root.Position, "the aliases in this file expand to more than a million values", "")
	case root.Shape != Mapping:
		d.Problems.Add(root.Position, "the file must hold keys and their values", "it begins with `version: 1`")
	default:
		return root
	}
	return nil
}

func parse(tokens token.Tokens) (_ *ast.File, err error) {
	defer func() {
		if recover() != nil { // a reload must not crash a running server
			err = errors.New("the parser gave up")
		}
	}()
	return parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
}

// tooDeep finds nesting before the parser does, whose memory grows with the square of the depth.
func tooDeep(tokens token.Tokens) *token.Token {
	var brackets, dashes int
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(brackets-1, 0)
		case token.SequenceEntryType, token.MappingKeyType:
			dashes++
		}
		if brackets+dashes > maxDepth {
			return t
		}
		if t.Next != nil && t.Next.Position.Line != t.Position.Line {
			dashes = 0
		}
	}
	return nil
}

var innerTab = regexp.MustCompile(`\S\t+\S`)

// treeBuilder turns one file's syntax tree into nodes.
type treeBuilder struct {
	file     string
	anchors  map[string]*Node
	problems *Problems
}

func (b treeBuilder) at(syntax ast.Node) Position {
	return Position{b.file, syntax.GetToken().Position.Line}
}

func (b treeBuilder) build(syntax ast.Node) *Node {
	n := &Node{Position: b.at(syntax), size: 1}
	switch syntax := syntax.(type) {
	case *ast.MappingNode:
		b.fillMapping(n, syntax.Values)
	case *ast.MappingValueNode:
		b.fillMapping(n, []*ast.MappingValueNode{syntax})
	case *ast.SequenceNode:
		n.Shape = List
		for _, item := range syntax.Values {
			n.Items = append(n.Items, n.count(b.build(item)))
		}
	case *ast.AnchorNode:
		n = b.build(syntax.Value)
		b.anchors[syntax.Name.GetToken().Value] = n
	case *ast.AliasNode:
		if anchored := b.anchors[syntax.Value.GetToken().Value]; anchored != nil {
			return anchored
		}
		b.problems.Add(n.Position, "this *alias has no &anchor above it", "if it is text that begins with *, put it in quotes")
	case *ast.TagNode:
		if syntax.Start.Value == "!!str" && syntax.Value != nil {
			*n = *b.build(syntax.Value)
			n.Quoted = true
			break
		}
		b.problems.Add(n.Position, "a value that begins with ! is a YAML tag", "put the value in single quotes")
	case *ast.LiteralNode:
		n.Shape, n.Text, n.Quoted = Scalar, syntax.Value.Value, true
	case ast.ScalarNode:
		t := syntax.GetToken()
		n.Shape, n.Text = Scalar, t.Value
		n.Quoted = t.Type == token.SingleQuoteType || t.Type == token.DoubleQuoteType
		if t.Type == token.ImplicitNullType || t.Type == token.NullType && !strings.Contains(t.Origin, t.Value) {
			n.Shape, n.Text = Blank, ""
		}
		if !n.Quoted && innerTab.MatchString(t.Origin) { // the parser would drop it, and join two words
			n.Shape = Unreadable
			b.problems.Add(n.Position, "this value has a tab in it", "use a space, or put the value in quotes")
		}
	default:
		b.problems.Add(n.Position, "this is not a plain key or value", "put it in single quotes")
	}
	return n
}

func (n *Node) count(child *Node) *Node {
	n.size = min(n.size+child.size, maxValues+1)
	return child
}

func (b treeBuilder) fillMapping(n *Node, pairs []*ast.MappingValueNode) {
	n.Shape = Mapping
	var merged []*Node
	lines := map[string]int{}
	for _, pair := range pairs {
		at, key, value := b.at(pair.Key), b.build(pair.Key), n.count(b.build(pair.Value))
		switch first, repeated := lines[key.Text]; {
		case pair.Key.IsMergeKey() && value.Shape == List:
			merged = append(merged, value.Items...)
		case pair.Key.IsMergeKey():
			merged = append(merged, value)
		case key.Shape == Unreadable:
		case repeated:
			b.problems.Add(at, fmt.Sprintf("%s is already set on line %d", key.Quote(), first), "keep one of the two")
		default:
			lines[key.Text] = at.Line
			n.Entries = append(n.Entries, Entry{at, key.Text, value})
		}
	}
	if n.size > maxValues {
		return
	}
	for _, other := range merged {
		if other.Shape != Mapping && other.Shape != Unreadable {
			b.problems.Add(n.Position, "`<<` merges mappings, and this is "+other.describe(), "")
		}
		for _, e := range other.Entries {
			if _, set := lines[e.Key]; !set {
				lines[e.Key] = e.Line
				n.Entries = append(n.Entries, e)
			}
		}
	}
}
