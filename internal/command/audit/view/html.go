package view

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"regexp"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/command/audit"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// camelWord finds where a long kind may break in the head of a column.
var camelWord = regexp.MustCompile(`[A-Z]+[^A-Z]*|[^A-Z]+`)

// page is what page.html shows.
type page struct {
	*audit.Result
	Stages []audit.Stage
	// First are the tasks under "Fix first", and LaterTasks counts the rest.
	First      []audit.Task
	LaterTasks int
	Grid       grid
	List       list
	// Unfinished and Finished divide the CRDs.
	Unfinished, Finished []audit.CRD
	Style                template.CSS
	Script               template.JS
	Policy               string
}

// HTML writes an audit's report as one page that loads nothing else.
func HTML(w io.Writer, r output.Report, _ output.Options) error {
	result := r.Summary.(*audit.Result)
	tasks := result.Tasks()
	first := tasks[:min(firstTasks, len(tasks))]
	p := page{
		Result: result, Stages: audit.Stages, First: first, LaterTasks: len(tasks) - len(first),
		List: listOf(result, first), Style: template.CSS(pageStyle), Script: template.JS(pageScript),
		Policy: fmt.Sprintf("default-src 'none'; style-src '%s'; script-src '%s'",
			digest(pageStyle), digest(pageScript)),
	}
	p.Grid = gridOf(result.Trees, p.List.Entries)
	for _, crd := range unfinishedFirst(result.CRDs) {
		if isFinished(crd) {
			p.Finished = append(p.Finished, crd)
		} else {
			p.Unfinished = append(p.Unfinished, crd)
		}
	}

	t, err := template.New("page").Funcs(template.FuncMap{
		"text": output.Printable, "join": strings.Join, "plural": output.Plural, "count": count[int],
		"dryRuns": dryRuns, "headline": headline, "percent": percentMigrated, "crdTotal": crdTotal,
		"fix": fixOf, "spans": spansOf, "blockers": blockers,
		"ordinal": func(index int) int { return index + 1 },
		"words":   func(kind string) []string { return camelWord.FindAllString(kind, -1) },
	}).Parse(pageSource)
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}

// digest lets the page's policy admit its own style and script, and no other.
func digest(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
