package view

import (
	"fmt"
	"io"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/command/preview"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
)

// These keep a comment within GitHub's 65,536 characters.
const (
	rowsShown    = 50
	detailsBytes = 35_000
)

// Markdown writes a comment for a pull request. All text from the files or the cluster is in code
// spans and blocks, where it cannot mention anyone or become a link.
func Markdown(w io.Writer, r output.Report, opts output.Options) error {
	result := r.Summary.(*preview.Result)
	opts.Color = false
	var b strings.Builder
	fmt.Fprintf(&b, "## Cluster API preview\n\n**%s**%s\n", result.Verdict,
		strings.TrimPrefix(result.Headline(), string(result.Verdict)))
	if len(result.Clusters) > 0 {
		b.WriteString("\n| Cluster | Outcome | Control-plane Machines | Worker Machines |\n|---|---|--:|--:|\n")
	}
	for i, c := range result.Clusters {
		if i == rowsShown && !opts.Verbose {
			fmt.Fprintf(&b, "| and %d more | | | |\n", len(result.Clusters)-i)
			break
		}
		outcome := string(c.Outcome)
		if c.Paused {
			outcome += " when it is resumed"
		}
		name := strings.NewReplacer("`", "'", "|", "/").Replace(output.Printable(c.Namespace + "/" + c.Name))
		fmt.Fprintf(&b, "| `%.320s` | %s | %d | %d |\n", name, outcome, c.ControlPlane, c.Workers)
	}
	details := joinSections(sections(result, opts), opts)
	for _, note := range result.Notes() {
		details += output.Printable(note) + "\n"
	}
	fence := "```"
	for strings.Contains(details, fence) {
		fence += "`"
	}
	fmt.Fprintf(&b, "\n%stext\n%s%s\n", fence, details, fence)
	_, err := io.WriteString(w, b.String())
	return err
}

func joinSections(sections [][]string, opts output.Options) string {
	var b strings.Builder
	for _, lines := range sections {
		for _, line := range lines {
			if b.Len()+len(line) > detailsBytes && !opts.Verbose {
				return b.String() + "... and more, which --verbose shows.\n\n"
			}
			b.WriteString(line + "\n")
		}
		b.WriteString("\n")
	}
	return b.String()
}
