package template

import (
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/source/view"
)

// maxTags bounds the proof, which renders the template twice for each branch.
const maxTags = 500

func (l Language) parse(text string, line int) (*Template, error) {
	pieces, err := l.split(text)
	if err != nil {
		return nil, err
	}
	t := &Template{View: view.View{Expressions: view.Expressions{}}, language: l, source: text}
	var b strings.Builder
	for _, row := range rows(pieces) {
		if isOnlyTags(row) {
			t.addTags(row, line)
		} else {
			masked, err := t.mask(row, line)
			if err != nil {
				return nil, err
			}
			b.WriteString(masked)
			t.Lines = append(t.Lines, line)
		}
		line += strings.Count(joined(row), "\n")
	}
	t.Text, t.Lines = b.String(), append(t.Lines, line)
	if len(t.tags) > maxTags {
		return nil, refuse(0, "it has more than %d tags", maxTags)
	}
	return t, t.checkNesting()
}

// rows groups pieces into lines. A line break inside a tag or an expression ends none.
func rows(pieces []piece) [][]piece {
	var all [][]piece
	var row []piece
	for _, p := range pieces {
		if p.role != literal {
			row = append(row, p)
			continue
		}
		for text := range strings.Lines(p.text) {
			row = append(row, piece{text: text})
			if strings.HasSuffix(text, "\n") {
				all, row = append(all, row), nil
			}
		}
	}
	if row != nil {
		all = append(all, row)
	}
	return all
}

func joined(pieces []piece) string {
	var b strings.Builder
	for _, p := range pieces {
		b.WriteString(p.text)
	}
	return b.String()
}

func (p piece) isTag() bool { return p.role != literal && p.role != expression }

func (p piece) prints() bool { return !p.isTag() && strings.TrimSpace(p.text) != "" }

func isOnlyTags(row []piece) bool {
	return slices.ContainsFunc(row, piece.isTag) && !slices.ContainsFunc(row, piece.prints)
}

func (t *Template) addTags(row []piece, line int) {
	written := joined(row)
	for _, p := range row {
		if p.isTag() {
			t.tags = append(t.tags, tag{piece: p, written: written, line: line, above: len(t.Lines)})
			written = ""
		}
	}
}

// mask makes a variable of each expression in a line, and of each block that begins and ends in it.
func (t *Template) mask(row []piece, line int) (string, error) {
	masked, open, depth := "", "", 0
	for i, p := range row {
		switch {
		case p.role.opens():
			depth++
		case p.role == closes && depth > 0:
			depth--
		case depth > 0 || p.role == expression:
		case p.role == literal:
			masked += p.text
			continue
		case p.role == comment && strings.HasSuffix(masked, " ") && strings.TrimSpace(joined(row[i+1:])) == "":
			masked += "#"
		case p.role != comment:
			return "", refuse(line, "%s shares its line with YAML", p.text)
		}
		if open += p.text; depth == 0 {
			// A dollar sign would escape the variable.
			before := strings.TrimRight(masked, "$")
			standIn := t.Expressions.Variable
			if jinjaEscape.MatchString(open) {
				standIn = t.Expressions.Constant
			}
			masked, open = before+standIn(masked[len(before):]+open), ""
		}
	}
	if depth > 0 {
		return "", refuse(line, "a block begins on a line of YAML, and ends on another")
	}
	return masked, nil
}

func (t *Template) checkNesting() error {
	depth := 0
	for _, tag := range t.tags {
		switch {
		case tag.role.opens():
			depth++
		case tag.role > opensScope && depth == 0:
			return refuse(tag.line, "%s is in no block", tag.text)
		case tag.role == closes:
			depth--
		}
	}
	if depth > 0 {
		return refuse(0, "a block is not closed")
	}
	return nil
}
