// Package view prints an audit's result for people: as text with a tree for each Cluster, and as one HTML page.
package view

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/command/audit"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/report"
)

// How much is shown without --verbose.
const (
	firstTasks    = 3
	examplesShown = 3
	messageWidth  = 240
	screenLines   = 40
)

type printer struct {
	strings.Builder
	output.Options
	result *audit.Result
}

// Text writes an audit's report: the verdict and what to fix first, then storage, then the Clusters.
func Text(w io.Writer, r output.Report, opts output.Options) error {
	p := &printer{Options: opts, result: r.Summary.(*audit.Result)}
	p.verdict()
	p.linef("Stage: %s; %s.", p.result.Stage.Title(), p.result.Stage.Meaning())
	p.linef("Read from %s: %s", output.Printable(p.result.Source), p.result.Counts())
	tasks := p.result.Tasks()
	first := tasks[:min(firstTasks, len(tasks))]
	p.tasks("Fix first", first, 0)
	p.notChecked()
	p.tasks("Then", tasks[len(first):], len(first))
	p.cautions()
	p.storage()
	p.trees()
	p.notes()
	if strings.Count(p.String(), "\n") > screenLines {
		p.linef("")
		p.verdict()
	}
	_, err := io.WriteString(w, p.String())
	return err
}

// linef adds a line. Whatever came from a cluster must have passed through text.
func (p *printer) linef(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

// text makes a cluster's words safe for a terminal, and short unless all was asked for.
func (p *printer) text(s string) string {
	if runes := []rune(s); len(runes) > messageWidth && !p.Verbose {
		// The end of a server's message is where it gives the cause.
		s = string(runes[:messageWidth/2]) + " … " + string(runes[len(runes)-messageWidth/2:])
	}
	return output.Printable(s)
}

func (p *printer) severity(s report.Severity) string { return output.Paint(string(s), s, p.Options) }

// limit returns how many of n things to show.
func (p *printer) limit(n, most int) int {
	if p.Verbose {
		return n
	}
	return min(n, most)
}

func (p *printer) verdict() {
	color := map[audit.Verdict]report.Severity{
		audit.Safe: report.Info, audit.Unchecked: report.Warning, audit.NotSafe: report.Error,
	}
	p.linef("%s", output.Paint(p.result.Answer(), color[p.result.Verdict], p.Options))
}

func (p *printer) cautions() {
	if len(p.result.Cautions) > 0 {
		p.linef("\nBefore the next step")
	}
	for _, caution := range p.result.Cautions {
		p.linef("   - %s", caution)
	}
}

func (p *printer) tasks(heading string, tasks []audit.Task, before int) {
	if len(tasks) > 0 {
		p.linef("\n%s", heading)
	}
	for i, task := range tasks {
		p.linef("%3d. %s [%s] %s%s",
			before+i+1, p.severity(task[0].Severity), task[0].Rule, headline(task), p.blocking(task))
		p.examples(task)
		p.fix(task[0].Fix)
	}
}

// blocking says whether a task is in the way of the next step.
func (p *printer) blocking(task audit.Task) string {
	switch n := blockers(task); n {
	case 0:
		return ""
	case len(task):
		return ", " + output.Paint("blocking", report.Error, p.Options)
	default:
		return ", " + output.Paint(fmt.Sprintf("%d of %d findings blocking", n, len(task)), report.Error, p.Options)
	}
}

func blockers(findings []report.Finding) int {
	n := 0
	for _, f := range findings {
		if f.Blocks {
			n++
		}
	}
	return n
}

// fix is never shortened, since even its first line may hold a command.
func (p *printer) fix(text string) {
	if text == "" {
		return
	}
	fix := fixOf(text)
	p.linef("     fix: %s", fix.Advice)
	for line := range strings.Lines(fix.Commands) {
		p.linef("       %s", strings.TrimSuffix(line, "\n"))
	}
}

func headline(task audit.Task) string {
	objects := map[report.Object]bool{}
	for _, f := range task {
		objects[f.Object] = true
	}
	if task[0].Object.Kind == capi.CRDKind {
		return output.Plural(len(objects), "CRD")
	}
	return output.Plural(len(objects), "object")
}

// examples lists a few of the findings, with one line for those that say the same.
func (p *printer) examples(findings []report.Finding) {
	groups := output.Fold(findings, findings[0].Severity)
	shown := p.limit(len(groups), examplesShown)
	for _, same := range groups[:shown] {
		subject := p.text(same[0].Object.String())
		if len(same) > 1 && !p.Verbose {
			subject += fmt.Sprintf(" and %d more", len(same)-1)
		}
		p.linef("     %s: %s", subject, p.text(same[0].Message))
		for _, f := range same[1:p.limit(len(same), 1)] {
			p.linef("       also %s", p.text(f.Object.String()))
		}
	}
	if rest := len(slices.Concat(groups[shown:]...)); rest > 0 {
		p.linef("     and %d more", rest)
	}
}

func (p *printer) notChecked() {
	for i, f := range p.result.NotChecked() {
		if i == 0 {
			p.linef("\nNot checked")
		}
		p.linef("   - %s", output.Printable(f.Message)) // uncut, since it lists the kinds
		p.fix(f.Fix)
	}
}

func (p *printer) storage() {
	rows := table{{cells: strings.Fields("KIND SERVED STORAGE STORED MIGRATOR OBJECTS STORED-OLD DRY-RUN")}}
	folded := map[audit.MigrationState]int{}
	for _, crd := range unfinishedFirst(p.result.CRDs) {
		isEmpty := crd.Objects == nil || *crd.Objects == 0
		quiet := crd.Migration == audit.Done || crd.Migration != audit.Pending && isEmpty
		if quiet && crd.DryRunsFailed == 0 && !p.Verbose {
			folded[crd.Migration]++
			continue
		}
		rows = append(rows, row{cells: []string{
			p.text(crd.Kind), p.text(strings.Join(crd.Served, ",")), p.text(crd.Storage),
			p.text(strings.Join(crd.Stored, ",")),
			string(crd.Migrator), count(crd.Objects, "?"), count(crd.StoredOld, "?"), dryRuns(crd),
		}})
	}
	if len(p.result.CRDs)+len(p.result.Writers) > 0 {
		p.linef("\nStorage")
	}
	if len(rows) > 1 {
		rows.write(p)
	}
	if n := folded[audit.Done]; n > 0 {
		p.linef("  %s with nothing to migrate.", output.Plural(n, "CRD"))
	}
	if n := folded[audit.NotStarted] + folded[audit.MigrationUnknown]; n > 0 {
		p.linef("  %s of which no objects were read.", output.Plural(n, "CRD"))
	}
	var writers []string
	for _, writer := range p.result.Writers {
		writers = append(writers, fmt.Sprintf("%s (%s)", writer.Manager, output.Plural(writer.Objects, "object")))
	}
	if len(writers) > 0 {
		p.linef("  Still applying an old version: %s.", p.text(strings.Join(writers, ", ")))
	}
}

func dryRuns(crd audit.CRD) string {
	var parts []string
	if crd.DryRunsFailed > 0 {
		parts = append(parts, fmt.Sprintf("%d failed", crd.DryRunsFailed))
	}
	if crd.DryRunsPassed > 0 {
		parts = append(parts, fmt.Sprintf("%d passed", crd.DryRunsPassed))
	}
	if crd.Objects != nil && *crd.Objects > crd.DryRunsFailed+crd.DryRunsPassed {
		parts = append(parts, fmt.Sprintf("%d not run", *crd.Objects-crd.DryRunsFailed-crd.DryRunsPassed))
	}
	return strings.Join(parts, ", ")
}

func count[N int | int64](n *N, unknown string) string {
	if n == nil {
		return unknown
	}
	return strconv.FormatInt(int64(*n), 10)
}

// notes lists the info findings that the trees do not hold.
func (p *printer) notes() {
	inTrees := map[report.Finding]bool{}
	for _, tree := range p.result.Trees {
		for node := range tree.All() {
			for _, note := range node.Notes {
				inTrees[note.Finding] = true
			}
		}
	}
	gaps := p.result.NotChecked()
	notes := slices.DeleteFunc(slices.Clone(p.result.Findings), func(f report.Finding) bool {
		return f.Severity != report.Info || slices.Contains(gaps, f) || p.Verbose && inTrees[f]
	})
	switch {
	case len(notes) == 0:
	case p.Verbose:
		p.linef("\nNotes")
		p.examples(notes)
	default:
		p.linef("\n--verbose shows every object, and %s.", output.Plural(len(notes), "more note"))
	}
}
