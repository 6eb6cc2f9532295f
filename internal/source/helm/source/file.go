package source

import (
	"cmp"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/report"
)

// File is a template and the objects that it writes out.
type File struct {
	// Template always ends in a line break.
	*gotemplate.Template
	Documents []*Document

	migrations   *rules.Set
	named        Named
	lines        []*line
	layout       yamledit.Layout
	newline      string
	unterminated bool
}

// Document is an object in a template.
type Document struct {
	// Object has no name where WrittenName holds an action.
	report.Object
	WrittenName string
	// Line is that of its apiVersion.
	Line int
	// Migration is nil unless the object is written out at an old version.
	Migration *rules.Migration
	// Define names the template that holds it, or is "".
	Define string
	// Within holds the actions that open the branches which it lies in, outermost first.
	Within []*gotemplate.Action
	// Unclear is set where it is not clear which lines make up the object.
	Unclear bool
	// Sequel is what its own template prints after it.
	Sequel Sequel
	// ComputedVersion is the apiVersion as it is written, once [Document.AssumeVersion] has replaced it.
	ComputedVersion string

	file  *File
	nodes []*node
	// written holds the entries that the last conversion changed in place.
	written []*node
}

// Open reads a template of a chart that has some named templates.
func Open(migrations *rules.Set, named Named, text string) (*File, error) {
	f := &File{migrations: migrations, named: named, layout: yamledit.GuessLayout(text), newline: "\n"}
	f.unterminated = !strings.HasSuffix(text, "\n")
	if 2*strings.Count(text, "\r\n") > strings.Count(text, "\n") {
		f.newline = "\r\n"
	}
	if f.unterminated {
		text += f.newline
	}
	parsed, err := gotemplate.Parse(text)
	if err != nil {
		return nil, err
	}
	f.Template, f.lines = parsed, splitLines(parsed)
	f.findDocuments((&outlineReader{lines: f.lines, named: named}).list(), nil)
	return f, nil
}

func isRootKey(n *node, key string) bool { return n.kind == entry && n.level == 0 && n.key == key }

// dividesDocuments is true for a separator, and for a block that holds whole documents.
func dividesDocuments(n *node) bool {
	if len(n.first.control) > 0 && n.first.control[0].Keyword == "define" {
		return true
	}
	return n.kind != entry && n.contains(func(n *node) bool {
		return n.kind == separator || n.first.isSeparator() || n.last.isSeparator() || isRootKey(n, "kind")
	})
}

func (f *File) findDocuments(flat []*node, within []*gotemplate.Action) {
	for len(flat) > 0 {
		end := slices.IndexFunc(flat, dividesDocuments)
		if end < 0 {
			f.addDocument(flat, within)
			return
		}
		f.addDocument(flat[:end], within)
		var openers []*gotemplate.Action
		for _, b := range flat[end].branches {
			openers = append(openers, b.opener.control...)
			f.findDocuments(b.nodes, slices.Concat(within, openers))
		}
		flat = flat[end+1:]
	}
}

func (f *File) addDocument(flat []*node, within []*gotemplate.Action) {
	at := slices.IndexFunc(flat, func(n *node) bool { return isRootKey(n, "kind") })
	if at < 0 || slices.ContainsFunc(flat, func(n *node) bool { return isRootKey(n, "name") }) {
		return // With a name at its top it is a reference, in a template that some object includes.
	}
	// Blank lines and comments at the end may be part of a block scalar.
	for !flat[len(flat)-1].hasContent() && flat[len(flat)-1].level == 0 {
		flat = flat[:len(flat)-1]
	}
	d := &Document{file: f, Within: within, Line: flat[at].first.number}
	d.Kind = writtenValue(flat[at])
	d.nodes = nest(flat[slices.IndexFunc(flat, (*node).hasContent):])
	if len(within) > 0 && within[0].Keyword == "define" {
		d.Define = strings.Trim(within[0].Body, "\"`")
	}
	if version := child(d.nodes, "apiVersion"); version != nil {
		d.APIVersion, d.Line = writtenValue(version), version.first.number
	} else {
		d.APIVersion, d.Unclear = f.versionNear(flat[at].first), true
	}
	if metadata := child(d.nodes, "metadata"); metadata != nil {
		d.WrittenName = writtenValue(child(metadata.children, "name"))
		if !strings.Contains(d.WrittenName, "{{") {
			d.Name = d.WrittenName
		}
	}
	d.Migration = f.migrations.For(d.APIVersion, d.Kind)
	if tree := f.Trees[d.Define]; tree != nil {
		_, end := d.Extent()
		d.Sequel = f.named.After(tree, end)
	}
	d.Unclear = d.Unclear || d.Sequel == MoreFields
	f.Documents = append(f.Documents, d)
}

func child(nodes []*node, key string) *node {
	if i := slices.IndexFunc(nodes, func(n *node) bool { return n.kind == entry && n.key == key }); i >= 0 {
		return nodes[i]
	}
	return nil
}

func writtenValue(n *node) string {
	if n == nil {
		return ""
	}
	return placeholder.Restore(strings.Trim(n.value, `"'`))
}

func (f *File) indexOfLine(l *line) int {
	i, _ := slices.BinarySearchFunc(f.lines, l.start, func(m *line, start int) int { return m.start - start })
	return i
}

// versionNear returns an old apiVersion that some branch above a kind writes, or else the nearest.
func (f *File) versionNear(kind *line) (version string) {
	for _, l := range slices.Backward(f.lines[:f.indexOfLine(kind)]) {
		if l.isSeparator() {
			break
		}
		if value, ok := strings.CutPrefix(l.literal, "apiVersion:"); ok && l.indent == 0 {
			value = strings.Trim(yamlComment.ReplaceAllString(value, ""), ` "'`)
			isOld := func(m *rules.Migration) bool { return m.OldAPIVersion() == value }
			if version == "" || slices.ContainsFunc(f.migrations.All(), isOld) {
				version = value
			}
		}
	}
	return version
}

// AssumeVersion says that a computed apiVersion always gives a migration's old version.
func (d *Document) AssumeVersion(m *rules.Migration) {
	d.ComputedVersion, d.APIVersion, d.Migration = d.APIVersion, m.OldAPIVersion(), m
}

// Shapes returns the old field that each action in an old object prints, and that of each action which prints
// lines into a field. Lines in the column of a list's key may instead be fields of the mapping around the list.
func (d *Document) Shapes() (shapes, around map[*gotemplate.Action]*crd.Shape) {
	shapes, around = map[*gotemplate.Action]*crd.Shape{}, map[*gotemplate.Action]*crd.Shape{}
	var walk func(nodes []*node, shape, outer *crd.Shape)
	walk = func(nodes []*node, shape, outer *crd.Shape) {
		for _, n := range nodes {
			inner := shape
			if n.kind == entry || n.kind == item {
				inner = shape.Field(n.key)
			}
			if a := cmp.Or(n.action, valueAction(n)); a != nil && inner != nil {
				shapes[a] = inner
				if n.levelGuessed && inner.Form == crd.List {
					around[a] = outer
				}
			}
			walk(n.inBranches(), shape, outer)
			walk(n.children, inner, shape)
		}
	}
	if d.Migration != nil {
		walk(d.nodes, d.Migration.OldShape(), nil)
	}
	return shapes, around
}

// Extent returns the offsets between which the document lies.
func (d *Document) Extent() (start, end int) {
	return d.nodes[0].first.start, d.nodes[len(d.nodes)-1].last.end
}

// LineAt returns the line that holds an offset.
func (f *File) LineAt(offset int) int { return strings.Count(f.Text[:offset], "\n") + 1 }

// Edit replaces the text between two offsets.
type Edit struct {
	Start, End int
	Text       string
}

// Apply returns the file's text with some edits, which must not overlap, and with text added.
func (f *File) Apply(edits []Edit, added string) string {
	var b strings.Builder
	done := 0
	for _, e := range slices.SortedFunc(slices.Values(edits), func(a, b Edit) int { return a.Start - b.Start }) {
		b.WriteString(f.Text[done:e.Start] + e.Text)
		done = e.End
	}
	text := b.String() + f.Text[done:] + added
	if f.unterminated && added == "" {
		return strings.TrimSuffix(text, f.newline)
	}
	return text
}
