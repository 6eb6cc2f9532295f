// Package markdown converts the YAML in a page's fenced code blocks.
package markdown

import (
	"context"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/shell"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/view"
)

// Convert converts the pages that the user named. One that was found in a folder may be about the old
// version on purpose, and only gets a warning.
func Convert(ctx context.Context, p *plan.Plan) {
	for _, f := range slices.Concat(p.Unclaimed(), p.Others) {
		if ctx.Err() == nil && manifest.IsPage(f.Name) && p.Migrations.Mentions(f.Text) {
			p.Guard(func() {
				// A named file without any block may be plain YAML.
				if blocks := blocksOf(p, f.Text); len(blocks) > 0 {
					p.Record(f, convertPage(p, f, blocks))
				}
			}, f)
		}
	}
}

// block is a fenced code block.
type block struct {
	view.Excerpt
	view.View
	// isYAML is set if it is marked as YAML or JSON, or not at all, and its margin can be put back.
	isYAML bool
}

func convertPage(p *plan.Plan, f *workspace.File, blocks []block) manifest.Result {
	isNamed := slices.Contains(p.Roots, f.Path)
	var peers []view.View
	for _, b := range blocks {
		peers = append(peers, b.View)
	}
	page := view.Patchwork{File: f.Text}
	var skipped []manifest.Outcome
	var skippedText []string
	for _, b := range blocks {
		if isNamed && b.isYAML {
			if result := b.Convert(p, f, peers...); !view.IsUnreadable(result) {
				result.Text = b.Indent(result.Text)
				page.Add(b.Start, b.End, result)
				continue
			}
		}
		for _, o := range manifest.ScanOld(p.Migrations, b.View.Text) {
			o.Line, o.Column = b.Lines[o.Line-1], 0
			skipped = append(skipped, o)
		}
		skippedText = append(skippedText, b.View.Text)
	}
	result := page.Result()
	if len(skipped) == 0 {
		return result
	}
	finding := catalog.OldExample.Findingf("the page shows objects at an old version")
	finding.File, finding.Line = f.Name, skipped[0].Line
	finding.Fix = "If it should be current, convert it by its name:\ncapi-migrate convert -- " + shell.Quote(f.Name)
	if isNamed {
		finding.Message += ", in code blocks that are not plain YAML"
		finding.Fix = view.ByHand(p.Migrations, strings.Join(skippedText, "---\n"))
	}
	result.Objects, result.Findings = append(result.Objects, skipped...), append(result.Findings, finding)
	return result
}

// blocksOf returns those that mention one of the run's groups.
func blocksOf(p *plan.Plan, page string) (blocks []block) {
	source := []byte(page)
	line, counted := 1, 0
	add := func(lines *text.Segments, info string) {
		if lines.Len() == 0 {
			return
		}
		b := block{Excerpt: excerptOf(page, lines)}
		content, isRegular := b.Excerpt.Text(page)
		if p.Migrations.Mentions(content) {
			line, counted = line+strings.Count(page[counted:b.Start], "\n"), b.Start
			language, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(info)), " ")
			b.isYAML = isRegular && slices.Contains([]string{"", "yaml", "yml", "json"}, language)
			b.View = view.Of(content, line)
			blocks = append(blocks, b)
		}
	}
	visit := func(node ast.Node, isEntering bool) (ast.WalkStatus, error) {
		if code, isFenced := node.(*ast.FencedCodeBlock); isFenced && isEntering {
			add(code.Lines(), string(code.Language(source)))
		} else if node.Kind() == ast.KindCodeBlock && isEntering {
			findFences(page, node.Lines(), add)
		}
		return ast.WalkContinue, nil
	}
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), visit) // visit has no error to return.
	return blocks
}

// findFences searches indented lines. To CommonMark they are code, and to MkDocs the content of a tab or a note.
func findFences(page string, lines *text.Segments, add func(lines *text.Segments, info string)) {
	var inside *text.Segments
	info, indent := "", 0
	for _, line := range lines.Sliced(0, lines.Len()) {
		written := page[line.Start:line.Stop]
		content := strings.TrimLeft(written, " ")
		rest, isFence := strings.CutPrefix(content, "```")
		switch {
		case isFence && inside == nil:
			inside, info, indent = text.NewSegments(), strings.TrimLeft(rest, "`"), len(written)-len(content)
		case isFence:
			add(inside, info)
			inside = nil
		case inside != nil:
			inside.Append(line.WithStart(line.Start + min(indent, len(written)-len(content))))
		}
	}
}

// excerptOf takes the margin of a list or a quotation from the first line that is not blank.
func excerptOf(page string, lines *text.Segments) view.Excerpt {
	lineStart := func(offset int) int { return strings.LastIndexByte(page[:offset], '\n') + 1 }
	e := view.Excerpt{Start: lineStart(lines.At(0).Start), End: lines.At(lines.Len() - 1).Stop}
	for i := range lines.Len() {
		if line := lines.At(i); strings.TrimSpace(page[line.Start:line.Stop]) != "" {
			e.Margin = page[lineStart(line.Start):line.Start]
			break
		}
	}
	return e
}
