package yamledit

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// scalar writes a new or changed scalar in its own style, or in one that can hold its value.
func (p *printer) scalar(n *yaml.Node, o *origin, base int, style flowStyle) (endedLine bool) {
	if o != nil && !isBlockScalar(n) && sameValue(n, &o.was) && canCopy(n, o, style) {
		p.shifted(p.source[o.body:o.end], base-o.base)
		return false
	}
	value := n.Value
	isUnquoted := n.Style&^yaml.TaggedStyle == 0
	// Without quotes, a new string such as "1" would change its type.
	keepsType := IsString(value) || n.Tag == "" || o != nil && o.was.Value == value
	switch {
	case n.ShortTag() != strTag && isUnquoted:
		if value == "" && style.inFlow {
			value = "null"
		}
		p.out.WriteString(value)
	case isBlockScalar(n) && !style.inFlow && !style.isKey &&
		strings.TrimSpace(value) != "" && isPrintable(value, "\n\t"):
		p.literal(n, o, base)
		return true
	case n.Style&yaml.SingleQuotedStyle != 0 && isPrintable(value, ""):
		p.out.WriteString("'" + strings.ReplaceAll(value, "'", "''") + "'")
	case isUnquoted && keepsType && !style.json && isPlain(value, style.inFlow):
		p.out.WriteString(value)
	default:
		p.out.WriteString(doubleQuoted(value))
	}
	return false
}

func (p *printer) literal(n *yaml.Node, o *origin, base int) {
	base = max(base, 0)
	step := p.layout.mappingStep()
	if o != nil && isBlockScalar(&o.was) && o.inner > max(o.base, 0) {
		step = min(o.inner-max(o.base, 0), 9)
	}
	p.out.WriteByte('|')
	if first := strings.TrimLeft(n.Value, "\n")[0]; first == ' ' || first == '\t' {
		p.out.WriteString(strconv.Itoa(step))
	}
	if !strings.HasSuffix(n.Value, "\n") {
		p.out.WriteByte('-')
	} else if strings.HasSuffix(n.Value, "\n\n") {
		p.out.WriteByte('+')
	}
	p.endLine(n.LineComment)
	p.commentLines(n.Value, base+step)
}

func propertiesOf(n *yaml.Node) string {
	var properties []string
	if n.Anchor != "" {
		properties = append(properties, "&"+n.Anchor)
	}
	if n.Style&yaml.TaggedStyle != 0 {
		properties = append(properties, n.Tag)
	}
	return strings.Join(properties, " ")
}

// isPlain reports whether text can stand without quotes.
func isPlain(text string, inFlow bool) bool {
	switch {
	case text == "" || text != strings.TrimSpace(text) || !isPrintable(text, ""),
		strings.IndexByte(",[]{}#&*!|>'\"%@`", text[0]) >= 0,
		strings.IndexByte("-?:", text[0]) >= 0 && (len(text) == 1 || text[1] == ' ' || inFlow && text[0] != '-'),
		strings.HasPrefix(text, "---") || strings.HasPrefix(text, "..."),
		strings.Contains(text, ": ") || strings.Contains(text, " #") || strings.HasSuffix(text, ":"):
		return false
	}
	return !inFlow || !strings.ContainsAny(text, ",[]{}?")
}

func isPrintable(text, also string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsPrint(r) && !strings.ContainsRune(also, r)
	})
}

// doubleQuoted uses only the escapes that YAML and JSON share.
func doubleQuoted(text string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, r := range text {
		switch i := strings.IndexRune("\"\\\n\r\t", r); {
		case i >= 0:
			b.WriteString(`\` + `"\nrt`[i:i+1])
		case r <= 0xffff && !unicode.IsPrint(r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	b.WriteByte('"')
	return b.String()
}
