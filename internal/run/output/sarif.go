package output

import (
	"cmp"
	"io"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/report"
)

// The parts of SARIF 2.1.0 that code scanning reads.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
		Properties struct {
			Summary Summary `json:"summary"`
			// Omitted counts the results beyond [maxSARIFResults].
			Omitted int `json:"omittedResults,omitempty"`
		} `json:"properties"`
	}
	sarifRule struct {
		ID       string    `json:"id"`
		Short    sarifText `json:"shortDescription"`
		Full     sarifText `json:"fullDescription"`
		Help     sarifText `json:"help"`
		Defaults struct {
			Level string `json:"level"`
		} `json:"defaultConfiguration"`
	}
	sarifText struct {
		Text     string `json:"text"`
		Markdown string `json:"markdown,omitempty"`
	}
	sarifResult struct {
		RuleID    string          `json:"ruleId"`
		Level     string          `json:"level"`
		Message   sarifText       `json:"message"`
		Locations []sarifLocation `json:"locations"`
	}
	sarifLocation struct {
		Physical sarifPlace    `json:"physicalLocation"`
		Logical  []sarifObject `json:"logicalLocations,omitempty"`
	}
	sarifPlace struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			Line   int `json:"startLine"`
			Column int `json:"startColumn,omitempty"`
		} `json:"region"`
	}
	sarifObject struct {
		Name string `json:"fullyQualifiedName"`
		Kind string `json:"kind"`
	}
)

var sarifLevels = map[report.Severity]string{report.Error: "error", report.Warning: "warning", report.Info: "note"}

// In a SARIF message brackets make links, and braces placeholders.
var sarifEscapes = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

// maxSARIFResults is the most that GitHub accepts in a run. It rejects a report with more.
const maxSARIFResults = 25_000

// SARIF writes the report for code scanning, the most severe findings first. Each result becomes an
// alert there, so info findings are omitted unless they are asked for.
func SARIF(w io.Writer, r Report, opts Options) error {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	run.Tool.Driver.Name = "capi-migrate"
	run.Tool.Driver.Rules = []sarifRule{}
	run.Properties.Summary = r.Summary
	severities := []report.Severity{report.Error, report.Warning}
	if opts.Verbose {
		severities = append(severities, report.Info)
	}
	for _, severity := range severities {
		for _, f := range r.Findings {
			switch {
			case f.Severity != severity:
			case len(run.Results) < maxSARIFResults:
				run.Results = append(run.Results, resultOf(f))
			default:
				run.Properties.Omitted++
			}
		}
	}
	for _, rule := range catalog.All() {
		if slices.ContainsFunc(run.Results, func(result sarifResult) bool { return result.RuleID == rule.Name }) {
			described := sarifRule{ID: rule.Name}
			described.Short.Text, described.Full.Text = rule.Summary, rule.Detail
			described.Help = sarifText{Text: rule.Detail, Markdown: rule.Markdown()}
			described.Defaults.Level = sarifLevels[rule.Severity]
			run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, described)
		}
	}
	return writeJSON(w, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

func resultOf(f report.Finding) sarifResult {
	text := strings.TrimSpace(strings.TrimSuffix(f.Message, ".") + ".\n" + f.Fix)
	var location sarifLocation
	if object := f.Object.String(); object != "" {
		text, location.Logical = object+": "+text, []sarifObject{{object, "resource"}}
	}
	location.Physical.Artifact.URI = fileURI(cmp.Or(f.File, pathWithoutFile(f.Object)))
	location.Physical.Region.Line = max(f.Line, 1)
	if f.Line > 0 {
		location.Physical.Region.Column = f.Column
	}
	result := sarifResult{RuleID: f.Rule, Level: sarifLevels[f.Severity], Locations: []sarifLocation{location}}
	result.Message.Text = sarifEscapes.Replace(text)
	return result
}

// pathWithoutFile stands in for the file of a finding about a live object or a whole run. Code scanning
// rejects a result without one.
func pathWithoutFile(o report.Object) string { return path.Join(".", o.Kind, o.Namespace, o.Name) }

func fileURI(name string) string {
	if filepath.IsAbs(name) {
		return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(name, "/")}).String()
	}
	return (&url.URL{Path: name}).String()
}
