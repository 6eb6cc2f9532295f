package template

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/lib/sourcecode"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

// Jinja is the language of Ansible's and Salt's templates, with its usual delimiters.
var Jinja = Language{
	split:   splitJinja,
	wording: strings.NewReplacer("${SECONDS}", "{{ seconds }}", "${VERSION}", "{{ version }}"),
}

// ConvertJinja converts the unclaimed files that are Jinja templates.
func ConvertJinja(ctx context.Context, p *plan.Plan) {
	for _, f := range p.Unclaimed() {
		if ctx.Err() == nil && p.Migrations.Mentions(f.Text) && isJinja(f) {
			p.Guard(func() { p.Record(f, Jinja.Convert(p, f, f.Text, 1, nil)) }, f)
		}
	}
}

// goAction matches what tells an action of a Go template from a Jinja expression.
var goAction = regexp.MustCompile(`^\{\{-?\s*(?:(?:if|else|end|range|with|define|block|template|include)\b|/\*)|` +
	`[\s({-][.$]`)

// isJinja goes by the name. A file that is named as YAML must not parse, and hold nothing of Go's templates.
func isJinja(f *workspace.File) bool {
	switch {
	case manifest.IsScript(f.Name, f.Text):
		return false
	case !strings.Contains(f.Text, "{{") && !strings.Contains(f.Text, "{%") && !strings.Contains(f.Text, jinjaComment):
		return false
	case workspace.HasExtension(f.Name, ".j2", ".jinja", ".jinja2"):
		return sourcecode.TypeOf(f.Name, f.Text) == sourcecode.Data
	case f.Path != "" && !workspace.HasExtension(f.Name, ".yaml", ".yml") || isYAML(f.Text):
		return false
	}
	pieces, err := splitJinja(f.Text)
	return err == nil && !slices.ContainsFunc(pieces, func(p piece) bool {
		return p.role == expression && goAction.MatchString(p.text)
	}) && Jinja.IsYAML(f.Text)
}

const jinjaComment = "{#"

var (
	jinjaOpener  = regexp.MustCompile(`\{[{%#]`)
	jinjaKeyword = regexp.MustCompile(`^\{%[-+]?\s*(\w*)`)
	jinjaRawEnd  = regexp.MustCompile(`\{%[-+]?\s*endraw\s*[-+]?%\}`)
	// jinjaEscape matches the two ways to print braces, as for cloud-init's own templates.
	jinjaEscape = regexp.MustCompile(`^\{(?:%-?\s*raw\b|\{\s*["']\{\{)`)
	jinjaRoles  = map[string]role{
		"if": opensIf, "for": opensLoop, "with": opensScope, "raw": opensScope, "elif": opensBranch, "else": opensElse,
		"endif": closes, "endfor": closes, "endwith": closes, "endraw": closes,
		"set": statement, "do": statement, "import": statement, "from": statement,
	}
)

func splitJinja(source string) (pieces []piece, err error) {
	for text := source; text != ""; {
		at := jinjaOpener.FindStringIndex(text)
		if at == nil {
			return append(pieces, piece{text: text}), nil
		}
		pieces, text = append(pieces, piece{text: text[:at[0]]}), text[at[0]:]
		p, keyword := piece{text: text[:jinjaLength(text)]}, ""
		switch text[1] {
		case '{':
			p.role = expression
		case '#':
			p.role = comment
		default:
			keyword = jinjaKeyword.FindStringSubmatch(text)[1]
			p.role = jinjaRoles[keyword]
		}
		switch {
		case p.text == "":
			return nil, refuse(0, "a %s is not closed", text[:2])
		case p.role == literal:
			return nil, refuse(0, "what %s prints is not known", p.text)
		}
		p.eatsIndent = strings.HasSuffix(p.text, "-%}") || strings.HasSuffix(p.text, "-#}")
		pieces, text = append(pieces, p), text[len(p.text):]
		if end := rawLength(keyword, text); end > 0 {
			pieces, text = append(pieces, splitRaw(text[:end])...), text[end:]
		}
	}
	return pieces, nil
}

// rawLength measures the text after a tag in which nothing is Jinja.
func rawLength(keyword, text string) int {
	if keyword != "raw" {
		return 0
	}
	if at := jinjaRawEnd.FindStringIndex(text); at != nil {
		return at[0]
	}
	return len(text)
}

// splitRaw takes another tool's {{ expressions }} for Jinja's, so that none of them leaves the block.
func splitRaw(text string) (pieces []piece) {
	for {
		before, rest, opened := strings.Cut(text, "{{")
		inside, after, closed := strings.Cut(rest, "}}")
		if !opened || !closed {
			return append(pieces, piece{text: text})
		}
		pieces, text = append(pieces, piece{text: before}, piece{role: expression, text: "{{" + inside + "}}"}), after
	}
}

// jinjaLength measures the tag, expression or comment that a text begins with, or returns 0. As in
// Jinja's lexer, a delimiter in a string or between braces ends nothing.
func jinjaLength(text string) int {
	if strings.HasPrefix(text, jinjaComment) {
		if inside, _, closed := strings.Cut(text[2:], "#}"); closed {
			return len(inside) + len("{##}")
		}
		return 0
	}
	closer := map[byte]string{'{': "}}", '%': "%}"}[text[1]]
	var quote byte
	for i, depth := 2, 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case depth == 0 && strings.HasPrefix(text[i:], closer):
			return i + len(closer)
		case c == '"' || c == '\'':
			quote = c
		case c == '{':
			depth++
		case c == '}':
			depth--
		}
	}
	return 0
}
