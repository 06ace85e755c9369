// Package markdown reads the blocks and the front matter of a Markdown file. It
// renders nothing: callers get the text as it was written, with LF line ends.
package markdown

import (
	"bytes"
	"strconv"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// A Kind is what a block is.
type Kind int

// The kinds of block. A table is a paragraph, and so is any HTML but a comment.
const (
	Paragraph Kind = iota
	Heading
	FencedCode
	IndentedCode
	Comment
	Rule
)

// A Block is a run of lines of one kind. Lists and quotes are not blocks, but say where a block is.
type Block struct {
	Kind   Kind
	Source string // its whole lines as they were written, and the empty ones after it
	Text   string // without its markers, fences and indentation
	Level  int    // of a heading that is in no list or quote, and otherwise 0
	Depth  int    // how many lists it is in
	Marker string // "-", "2." or the like, if it starts an item
	Quoted bool

	start int // of its first line
}

// IsCode reports whether a block is code of either kind.
func (b Block) IsCode() bool { return b.Kind == FencedCode || b.Kind == IndentedCode }

// IsBullet reports whether a block starts an item that has no number.
func (b Block) IsBullet() bool { return len(b.Marker) == 1 }

// HasGapAfter reports whether an empty line follows a block.
func (b Block) HasGapAfter() bool {
	written := strings.TrimRight(b.Source, " \t\n>")
	return strings.Count(b.Source[len(written):], "\n") > 1
}

// commentParser takes no HTML but comments. Guidance for a model often has
// tags such as <rules> around its Markdown, which must still be read.
type commentParser struct{ parser.BlockParser }

func (p commentParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	if !bytes.HasPrefix(bytes.TrimSpace(line), []byte("<!--")) {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// blockParser is CommonMark's, in its order, without the rules for what is inside a line.
var blockParser = sync.OnceValue(func() parser.Parser {
	return parser.New(parser.WithDefaultParsers(false), parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 1),
		util.Prioritized(parser.NewThematicBreakParser(), 2),
		util.Prioritized(parser.NewListParser(), 3),
		util.Prioritized(parser.NewListItemParser(), 4),
		util.Prioritized(parser.NewCodeBlockParser(), 5),
		util.Prioritized(parser.NewATXHeadingParser(), 6),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 7),
		util.Prioritized(parser.NewBlockquoteParser(), 8),
		util.Prioritized[parser.BlockParser](commentParser{parser.NewHTMLBlockParser()}, 9),
		util.Prioritized(parser.NewParagraphParser(), 10),
	))
})

// Blocks returns a text's blocks in order. Unless it is blank, their sources add up to the text.
func Blocks(source string) []Block {
	w := walker{source: []byte(source)}
	w.visitChildren(blockParser().Parse(w.source), Block{})
	end := len(source)
	for i := len(w.blocks) - 1; i >= 0; i-- {
		w.blocks[i].Source = source[w.blocks[i].start:end]
		end = w.blocks[i].start
	}
	return w.blocks
}

// A walker flattens the parser's tree.
type walker struct {
	source []byte
	blocks []Block
}

func (w *walker) lineOf(node ast.Node) int {
	at := node.Pos()
	if paragraph, ok := node.(*ast.Paragraph); ok { // goldmark v2.1 gives no position for a paragraph of one line
		at = paragraph.Source()[0].Start
	}
	return bytes.LastIndexByte(w.source[:at], '\n') + 1
}

// visit adds the blocks of a node. B holds what the lists and quotes around it say.
func (w *walker) visit(node ast.Node, b Block) {
	switch n := node.(type) {
	case *ast.List, *ast.ListItem, *ast.Blockquote:
		if node.HasChildren() {
			w.visitChildren(node, b)
			return
		}
	case *ast.Paragraph:
		b.Text = w.join(n.Source())
	case *ast.Heading:
		b.Text = w.join(n.Source())
		// Dashes under several lines are meant as a rule, and must not make a heading of a whole paragraph.
		if len(n.Source()) == 1 {
			b.Kind = Heading
		}
		if b.Kind == Heading && b.Depth == 0 && !b.Quoted {
			b.Level = n.Level
		}
	case *ast.CodeBlock:
		b.Kind = IndentedCode
		if n.CodeBlockKind == ast.CodeBlockKindFenced {
			b.Kind = FencedCode
		}
		b.Text = w.join(n.Value.Segments())
	case *ast.HTMLBlock:
		b.Kind = Comment
		b.Text = w.join(n.Value.Segments())
	case *ast.ThematicBreak:
		b.Kind = Rule
	}
	w.blocks = append(w.blocks, b)
}

func (w *walker) visitChildren(node ast.Node, b Block) {
	list, isList := node.(*ast.List)
	if isList {
		b.Depth++
	}
	b.Quoted = b.Quoted || node.Kind() == ast.KindBlockquote
	position := 0
	for child := range node.Children() {
		if position > 0 { // the first starts where its list, its quote or the text does
			b.start = w.lineOf(child)
			b.Marker = ""
		}
		if isList {
			b.Marker = markerOf(list, position)
		}
		w.visit(child, b)
		position++
	}
}

func markerOf(list *ast.List, position int) string {
	if list.IsOrdered() {
		return strconv.Itoa(list.Start+position) + string(list.Marker)
	}
	return string(list.Marker)
}

func (w *walker) join(lines []text.Segment) string {
	var joined []byte
	for _, line := range lines {
		joined = append(joined, line.Bytes(w.source)...)
	}
	return strings.TrimRight(string(joined), " \t\n")
}
