package manifest

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/report"
)

// Document is one document of a file, ready to edit: its variables are tokens, and its aliases
// are written out.
type Document struct {
	// Root is nil in a document that holds only comments.
	Root *yaml.Node

	file string
	part yamledit.Part
	// masked is the text that was parsed.
	masked    string
	source    *yamledit.Document
	expansion *yamledit.Expansion
	splices   []placeholder.Splice
	// markAt is where a byte order mark was taken out, or 0.
	markAt int
}

// Open parses one document of a file. [Failure] describes an error.
func Open(file string, part yamledit.Part, layout yamledit.Layout) (*Document, error) {
	return OpenCached(nil, file, part, layout)
}

// OpenCached is [Open] through a cache, which may be nil.
func OpenCached(cache *yamledit.Cache, file string, part yamledit.Part, layout yamledit.Layout) (*Document, error) {
	part.Text = placeholder.MaskVariables(part.Text)
	return open(cache, file, part, layout)
}

// OpenMasked is [Open] for text whose expressions are tokens already.
func OpenMasked(file string, part yamledit.Part, layout yamledit.Layout) (*Document, error) {
	return open(nil, file, part, layout)
}

func open(cache *yamledit.Cache, file string, part yamledit.Part, layout yamledit.Layout) (*Document, error) {
	if len(part.Text) > MaxDocumentSize {
		return nil, errDocumentSize
	}
	d := &Document{file: file, part: part, masked: part.Text}
	// Files that were concatenated may have a byte order mark below each "---".
	separator, rest, _ := strings.Cut(part.Text, "\n")
	if strings.HasPrefix(separator, "---") && strings.HasPrefix(rest, yamledit.ByteOrderMark) {
		d.markAt = len(separator) + 1
		d.masked = strings.Replace(part.Text, yamledit.ByteOrderMark, "", 1)
	}
	err := d.parse(cache, layout)
	if err != nil {
		return nil, err
	}
	d.Root = d.source.Root
	if d.Root == nil {
		return d, nil
	}
	if key := collectionKey(d.Root); key != nil {
		return nil, &yamledit.SyntaxError{Line: key.Line, Problem: "a key is a mapping or a list"}
	}
	d.expansion, err = yamledit.Expand(d.Root)
	return d, err
}

// parse tries a second time with splices and JSON's surrogate pairs masked, since neither is YAML.
func (d *Document) parse(cache *yamledit.Cache, layout yamledit.Layout) (err error) {
	d.source, err = cache.Parse(d.masked, layout)
	if err == nil {
		return nil
	}
	masked := maskSurrogates(placeholder.MaskSplices(d.masked))
	if masked == d.masked {
		return err
	}
	d.masked, d.splices = masked, placeholder.Splices(masked)
	d.source, err = cache.Parse(masked, layout)
	return err
}

var surrogatePair = regexp.MustCompile(`(?i)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}`)

// maskSurrogates hides the escape with which JSON writes an emoji, and which YAML lacks.
func maskSurrogates(text string) string {
	if !json.Valid([]byte(text)) {
		return text
	}
	return surrogatePair.ReplaceAllStringFunc(text, placeholder.Token)
}

// collectionKey finds what YAML makes of a bare {{ action }}, and kubectl refuses.
func collectionKey(n *yaml.Node) *yaml.Node {
	for i, child := range n.Content {
		if yamledit.IsMapping(n) && i%2 == 0 && len(child.Content) > 0 {
			return child
		}
		if key := collectionKey(child); key != nil {
			return key
		}
	}
	return nil
}

// HasSplices reports whether a variable alone on a line adds YAML to the document.
func (d *Document) HasSplices() bool { return len(d.splices) > 0 }

// Print returns the document's text, with the edits to its nodes. No edit may follow.
func (d *Document) Print() (string, error) {
	masked, _, err := d.PrintMasked()
	return placeholder.Restore(masked), err
}

// PrintMasked is [Document.Print] without putting the variables back. It also returns what the text parses to.
func (d *Document) PrintMasked() (string, *yaml.Node, error) {
	if d.expansion != nil {
		d.expansion.Fold()
	}
	text, root, err := d.source.Print()
	if d.markAt > 0 && err == nil {
		text = text[:d.markAt] + yamledit.ByteOrderMark + text[d.markAt:]
	}
	return text, root, err
}

// Place gives a finding its file and object, and turns its line in the document into one in the
// file. If a node is given, the finding points to it.
func (d *Document) Place(finding report.Finding, object report.Object, at *yaml.Node) report.Finding {
	if at != nil {
		finding.Line, finding.Column = at.Line, at.Column
	}
	finding.File, finding.Line, finding.Object = d.file, max(finding.Line, 1)+d.part.Line-1, object
	finding.Message, finding.Fix = placeholder.Restore(finding.Message), placeholder.Restore(finding.Fix)
	return finding
}

// Failure describes why a document could not be opened or printed.
func Failure(file string, part yamledit.Part, err error) report.Finding {
	var finding report.Finding
	var syntax *yamledit.SyntaxError
	line := 1
	switch {
	case errors.Is(err, yamledit.ErrLimit):
		finding = catalog.LimitExceeded.Findingf("%s", strings.TrimPrefix(err.Error(), yamledit.ErrLimit.Error()+": "))
		finding.Fix = "Simplify the file, or skip it with --exclude."
	case errors.As(err, &syntax):
		line = syntax.Line
		finding = catalog.ParseError.Findingf("not valid YAML: %s", placeholder.Restore(syntax.Problem))
		finding.Fix = cmp.Or(syntax.Fix, "Fix this line or the one before it") +
			", and convert again. The file is unchanged."
	default:
		finding = catalog.NotProved.Findingf("%s", placeholder.Restore(err.Error()))
		finding.Fix = "Write this document in plain block style, or convert it by hand."
	}
	finding.File, finding.Line = file, part.Line+line-1
	return finding
}
