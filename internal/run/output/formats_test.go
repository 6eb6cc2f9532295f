package output_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/xeipuuv/gojsonschema"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/report"
)

type changes []string

func (changes) Lines() []string               { return []string{"Run `it`, then <b>this</b>."} }
func (c changes) Changes() (string, []string) { return "What changed", c }
func (changes) BeforeMerging() []string       { return []string{"Preview it."} }
func (changes) NotExamined(bool) []string     { return []string{"1 path skipped: _a_"} }

func written(t *testing.T, write output.Writer, opts output.Options, findings ...report.Finding) string {
	t.Helper()
	var b bytes.Buffer
	if err := write(&b, output.Report{Findings: findings, Summary: changes{"a`b.yaml"}}, opts); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

// sarifSchema is the OASIS schema, which go-sarif holds in a constant that it does not export. Its
// own Validate would check what it read, and not the bytes that were written.
func sarifSchema(t *testing.T) gojsonschema.JSONLoader {
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif").Output()
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema.go"))
	if err != nil {
		t.Fatal(err)
	}
	return gojsonschema.NewBytesLoader(source[bytes.IndexByte(source, '`')+1 : bytes.LastIndexByte(source, '`')])
}

func TestSARIFFitsItsSchema(t *testing.T) {
	findings := []report.Finding{
		{Rule: "not-converted", Severity: report.Error, Message: "see [this](1) and {0}", File: "a b/c#d.yaml", Line: 3, Column: 2},
		{Rule: "parse-error", Severity: report.Error, Message: "no line", File: "/abs/x.yaml"},
		{Rule: "paused", Severity: report.Info, Message: "no file", Object: report.Object{Kind: "Cluster", Name: "a"}},
	}
	for _, rule := range catalog.All() {
		findings = append(findings, rule.Findingf("no place"))
	}
	schema, text := sarifSchema(t), written(t, output.SARIF, output.Options{Verbose: true}, findings...)
	for document, valid := range map[string]bool{
		text: true,
		written(t, output.SARIF, output.Options{}):                     true,
		strings.Replace(text, `"level": "note"`, `"level": "info"`, 1): false,
		strings.Replace(text, `"startLine": 3`, `"startLine": 0`, 1):   false,
	} {
		if result, err := gojsonschema.Validate(schema, gojsonschema.NewStringLoader(document)); err != nil || result.Valid() != valid {
			t.Fatalf("want valid=%v, got %v, %v", valid, result, err)
		}
	}

	log, err := sarif.FromString(text)
	if err != nil {
		t.Fatal(err)
	}
	results := log.Runs[0].Results
	uri := func(i int) string { return *results[i].Locations[0].PhysicalLocation.ArtifactLocation.URI }
	if got := fmt.Sprint(len(results), " ", uri(0), " ", uri(1), " ", *results[0].Message.Text); got != fmt.Sprint(len(findings), ` a%20b/c%23d.yaml file:///abs/x.yaml see \[this\](1) and {{0}}.`) {
		t.Errorf("got %s", got)
	}
}

func TestSARIFFitsCodeScanning(t *testing.T) {
	findings := slices.Repeat([]report.Finding{{Rule: "unknown-field", Severity: report.Warning, Message: "run"}}, 25_000)
	findings = append(findings, report.Finding{
		Rule: "not-proved", Severity: report.Error, Message: "live", Object: report.Object{Kind: "Cluster", Name: "a"},
	})
	text := written(t, output.SARIF, output.Options{}, findings...)
	log, err := sarif.FromString(text)
	if err != nil {
		t.Fatal(err)
	}
	results := log.Runs[0].Results
	if len(results) != 25_000 || *results[0].RuleID != "not-proved" || !strings.Contains(text, `"omittedResults": 1`) {
		t.Errorf("got %d results, the first of the rule %s", len(results), *results[0].RuleID)
	}
	for i, want := range []string{"Cluster/a", "."} {
		place := results[i].Locations[0].PhysicalLocation
		if *place.ArtifactLocation.URI != want || *place.Region.StartLine != 1 {
			t.Errorf("result %d is at %s, want %s", i, *place.ArtifactLocation.URI, want)
		}
	}
}

func TestMarkdown(t *testing.T) {
	got := written(t, output.Markdown, output.Options{},
		report.Finding{Rule: "migration-finished", Severity: report.Warning, Rolls: true, Message: "moved", File: "a.yaml", Line: 1},
		report.Finding{Rule: "unknown-field", Severity: report.Warning, Message: "ask @team about #12\n# and ![x](https://example.com) (WWW.example.com GH-1 :fire:"},
		report.Finding{Rule: "not-proved", Severity: report.Error, Message: "left", Fix: "Write:\na:\n  b: ```", Object: report.Object{Kind: "Cluster", Name: "*a*"}},
		report.Finding{Rule: "paused", Severity: report.Info, Message: "hidden"})
	want := strings.ReplaceAll(`## Cluster API migration

Run 'it', then '<b>this</b>.'

### Before you merge

- Preview it.

### What changed

- '' a'b.yaml ''

### What may roll

- 'migration-finished': moved
  - 'a.yaml:1'

### What to fix

- 'not-proved': left
  - Fix: Write:
    ''''''
    a:
      b: '''
    ''''''
  - 'Cluster *a*'

### What to review

- 'unknown-field': ask '@team' about '#12' '#' and '![x](https://example.com)' '(WWW.example.com' 'GH-1' ':fire:'

### Not examined

- 1 path skipped: '_a_'
`, "'", "`")
	if got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestMarkdownFitsAPullRequest(t *testing.T) {
	var findings []report.Finding
	for i := range 5000 {
		findings = append(findings,
			report.Finding{Rule: "not-proved", Severity: report.Error, Message: fmt.Sprint("error ", i)},
			report.Finding{Rule: "unknown-field", Severity: report.Warning, Message: fmt.Sprint("warning ", i)})
	}
	if got := written(t, output.Markdown, output.Options{}, findings...); len(got) > 65536 || strings.Count(got, "more, which `--verbose` shows") != 2 {
		t.Errorf("got %d bytes, ending in %q", len(got), got[len(got)-80:])
	}
}
