package template

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Terraform is the language of templatefile and of heredocs.
var Terraform = Language{
	split:   splitTerraform,
	wording: strings.NewReplacer("${SECONDS}", "${seconds}", "${VERSION}", "${version}"),
}

var terraformRoles = map[string]role{
	"if": opensIf, "for": opensLoop, "else": opensElse, "endif": closes, "endfor": closes,
}

func splitTerraform(text string) ([]piece, error) {
	if _, problems := hclsyntax.ParseTemplate([]byte(text), "", hcl.InitialPos); problems.HasErrors() {
		return nil, refuse(0, "it is not valid in Terraform: %s", problems[0].Summary)
	}
	tokens, _ := hclsyntax.LexTemplate([]byte(text), "", hcl.InitialPos) // It has parsed.
	var pieces []piece
	done, depth, opened := 0, 0, expression
	for i, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			if depth++; depth > 1 {
				continue
			}
			pieces = append(pieces, piece{text: text[done:token.Range.Start.Byte]})
			done, opened = token.Range.Start.Byte, expression
			if token.Type == hclsyntax.TokenTemplateControl {
				opened = terraformRoles[firstName(tokens[i:])]
			}
		case hclsyntax.TokenTemplateSeqEnd:
			if depth--; depth == 0 {
				pieces = append(pieces, piece{role: opened, text: text[done:token.Range.End.Byte]})
				done = token.Range.End.Byte
			}
		}
	}
	return append(pieces, piece{text: text[done:]}), nil
}

func firstName(tokens hclsyntax.Tokens) string {
	for _, token := range tokens {
		if token.Type == hclsyntax.TokenIdent {
			return string(token.Bytes)
		}
	}
	return ""
}

// HasDirective reports whether a text has a line that begins with one of Terraform's directives, and is no YAML.
func HasDirective(text string) bool {
	if !strings.Contains(text, "%{") {
		return false
	}
	t, err := Terraform.parse(text, 1)
	return err == nil && len(t.tags) > 0 && !isYAML(text)
}
