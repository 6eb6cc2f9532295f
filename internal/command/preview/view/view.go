// Package view prints a preview for people: on a terminal, and as a comment on a pull request.
package view

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/command/preview"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/report"
)

// What is shown without --verbose.
const (
	changesShown = 6
	valueRunes   = 160
	reasonRunes  = 600
)

var severities = map[preview.Outcome]report.Severity{
	preview.NoChange: report.Info, preview.New: report.Info, preview.InPlace: report.Info,
	preview.Unknown: report.Warning, preview.Rolls: report.Error, preview.Refused: report.Error,
}

// Text writes the verdict, each affected Cluster with its causes, the other objects, and the notes.
func Text(w io.Writer, r output.Report, opts output.Options) error {
	result := r.Summary.(*preview.Result)
	meaning := strings.TrimPrefix(result.Headline(), string(result.Verdict))
	lines := []string{paint(result.Verdict, opts) + meaning}
	for _, section := range sections(result, opts) {
		lines = append(append(lines, ""), section...)
	}
	lines = append(lines, "")
	for _, note := range result.Notes() {
		lines = append(lines, output.Printable(note))
	}
	_, err := io.WriteString(w, strings.Join(lines, "\n")+"\n")
	return err
}

func paint(outcome preview.Outcome, opts output.Options) string {
	return output.Paint(string(outcome), severities[outcome], opts)
}

// sections returns the lines for each Cluster, then for the objects of no Cluster, then for new objects.
func sections(r *preview.Result, opts output.Options) (all [][]string) {
	for _, c := range r.Clusters {
		lines := []string{output.Printable("Cluster "+c.Namespace+"/"+c.Name+": ") + paint(c.Outcome, opts) + effect(c)}
		for _, o := range c.Objects {
			if o.Outcome != preview.New {
				lines = append(lines, describe(o, o.Kind+" "+o.Name, opts)...)
			}
		}
		all = append(all, lines)
	}
	others, created := []string{"Other objects:"}, []string{"New:"}
	for _, o := range r.Objects {
		switch {
		case o.Outcome == preview.New:
			created = append(created, "  "+output.Printable(o.Object.String())+remarks(o.Place.String()))
		case o.Outcome != preview.NoChange && len(o.Clusters) == 0:
			others = append(others, describe(o, cmp.Or(o.Object.String(), "Not examined"), opts)...)
		}
	}
	return slices.DeleteFunc(append(all, others, created), func(lines []string) bool {
		return len(lines) == 1 && strings.HasSuffix(lines[0], ":")
	})
}

// effect continues a Cluster's outcome.
func effect(c *preview.Cluster) string {
	text := ""
	if c.Outcome == preview.Rolls {
		text = fmt.Sprintf(" %s", c.Machines)
	} else if c.Machines != (preview.Machines{}) {
		text = fmt.Sprintf(", and rolls %s", c.Machines)
	}
	if c.Paused && c.Outcome == preview.Rolls {
		return text + " when it is resumed"
	}
	if c.Paused {
		return text + " (paused)"
	}
	return text
}

func describe(o *preview.Object, name string, opts output.Options) []string {
	line := "  " + output.Printable(name) + ": " + paint(o.Outcome, opts)
	if o.Outcome == preview.Rolls {
		line += " " + output.Plural(o.Machines, "Machine")
	}
	origin := o.Place.String()
	if o.Generated && len(o.Changes) > 0 {
		origin = "by its topology"
	}
	lines := []string{line + remarks(origin, o.AppliedBy, string(o.Cause))}
	add := func(text string) { lines = append(lines, "    "+output.Printable(text)) }
	if o.Reason != "" {
		add(shorten(o.Reason, reasonRunes, opts))
	} else if o.Deleted {
		add("it is deleted")
	}
	if o.Fix != "" {
		add("fix: " + o.Fix)
	}
	changes := o.Shown(opts.Verbose)
	for i, c := range changes {
		if i == changesShown && !opts.Verbose {
			add(fmt.Sprintf("and %d more, which --verbose shows", len(changes)-i))
			break
		}
		inPlace := ""
		if o.Outcome == preview.Rolls && !c.Rolls {
			inPlace = "in place"
		}
		add(strings.TrimSpace(c.Template+" "+c.Field) + remarks(fmt.Sprint(c.Place), inPlace, string(c.Cause)))
		values := value(c.Old, opts) + " -> " + value(c.New, opts)
		if c.Reordered {
			values = "order " + values
		}
		add("  " + values)
	}
	return lines
}

// remarks puts those that are not empty in brackets.
func remarks(texts ...string) string {
	texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" })
	if len(texts) == 0 {
		return ""
	}
	return output.Printable("  [" + strings.Join(texts, ", ") + "]")
}

func value(v any, opts output.Options) string {
	if v == nil {
		return "(none)"
	}
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return fmt.Sprint(v)
	}
	return shorten(strings.TrimSpace(b.String()), valueRunes, opts)
}

// shorten drops the middle, since an error ends with its cause.
func shorten(text string, limit int, opts output.Options) string {
	runes := []rune(text)
	if len(runes) <= limit || opts.Verbose {
		return text
	}
	return string(runes[:limit/2]) + " ... " + string(runes[len(runes)-limit/2:])
}
