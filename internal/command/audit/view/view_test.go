package view

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"html"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/command/audit"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/dump"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/report"
)

func audited(t *testing.T, source string, opts audit.Options) *audit.Result {
	t.Helper()
	objects, err := dump.Read("-", strings.NewReader(source))
	if err != nil {
		t.Fatal(err)
	}
	result, err := audit.Dump("dump", objects, providers.Builtin(), opts)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func written(t *testing.T, write output.Writer, opts output.Options, result *audit.Result) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out, result.Report(), opts); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func render(t *testing.T, write output.Writer, opts output.Options, source string) string {
	t.Helper()
	return written(t, write, opts, audited(t, source, audit.Options{}))
}

//go:embed testdata/fleet.yaml
var smallFleet string

// longCommands is longer than any message is shown, and has what HTML and a shell treat specially.
var longCommands = "kubectl get crd 'a<b>&c' \\\n\t-o name\nkubectl patch " + strings.Repeat("x", 2*messageWidth)

func withFix(fix string) *audit.Result {
	f := catalog.StoredVersion.Findingf("is stored")
	f.Fix = fix
	return &audit.Result{Findings: []report.Finding{f}}
}

func TestTextShowsCommandsWhole(t *testing.T) {
	got := written(t, Text, output.Options{}, withFix("run:\n"+longCommands))
	want := "fix: " + strings.ReplaceAll("run:\n"+longCommands, "\n", "\n       ") + "\n"
	if !strings.Contains(got, want) {
		t.Errorf("got\n%s", got)
	}
}

func TestThePageHoldsSharedCommandsOnce(t *testing.T) {
	result := withFix("run:\n" + longCommands)
	result.Findings = slices.Repeat(result.Findings, 100)
	got := html.UnescapeString(written(t, HTML, output.Options{}, result))
	if n := strings.Count(got, longCommands); n != 2 {
		t.Errorf("the commands are there %d times, want once under Fix first and once for the list", n)
	}
}

func TestTextSaysWhatBlocks(t *testing.T) {
	result := audited(t, smallFleet, audit.Options{})
	harmless := catalog.ConditionStale.Findingf("is behind")
	result.Findings = append(result.Findings, harmless)
	got := written(t, Text, output.Options{}, result)
	for _, want := range []string{
		`\[old-writer\] 2 objects, blocking\n`, `\[condition-stale\] 1 object\n`,
		`west/quiet +healthy +5 blocking\n`, `east/slow +not-ready\n`,
	} {
		if !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("no %s in\n%s", want, got)
		}
	}
}

// awkwardDump has the same text in every place that a report quotes.
func awkwardDump(text string) string {
	quoted, _ := json.Marshal(text)
	return strings.ReplaceAll(`
apiVersion: infrastructure.cluster.x-k8s.io/v1
kind: TEXT
metadata: {name: TEXT, namespace: TEXT, labels: {cluster.x-k8s.io/cluster-name: TEXT}}
status: {failureReason: TEXT, conditions: [{type: TEXT, status: Unknown, reason: TEXT, message: TEXT}]}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: TEXT, namespace: TEXT, managedFields: [{manager: TEXT, operation: Apply, apiVersion: TEXT}]}
status: {conditions: [{type: Available, status: TEXT, message: TEXT}]}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: TEXT, labels: {cluster.x-k8s.io/provider: TEXT, cluster.x-k8s.io/v1beta1: TEXT}}
spec: {group: TEXT, names: {kind: TEXT, plural: TEXT}, versions: [{name: TEXT, served: true, storage: true}]}
status: {storedVersions: [v1, TEXT]}`, "TEXT", string(quoted))
}

func TestClusterTextStaysTextInATerminal(t *testing.T) {
	for _, verbose := range []bool{false, true} {
		got := render(t, Text, output.Options{Verbose: verbose}, awkwardDump("\x1b[2J\r\u202e%d\nSafe"))
		if strings.ContainsAny(got, "\x1b\r\u202e") || strings.Contains(got, "\nSafe") || strings.Contains(got, "%!") || !strings.Contains(got, `\x1b[2J`) {
			t.Errorf("got\n%s", got)
		}
	}
}

func TestClusterTextStaysTextInHTML(t *testing.T) {
	const markup = `"><img src=x></script>`
	got := render(t, HTML, output.Options{}, awkwardDump(markup))
	if strings.Contains(got, "<img") || strings.Count(got, "</script>") != 1 || !strings.Contains(html.UnescapeString(got), markup) {
		t.Errorf("got\n%s", got)
	}
}

func TestClusterTextStaysTextInMarkdown(t *testing.T) {
	got := render(t, output.Markdown, output.Options{Verbose: true}, awkwardDump("<img> @all [a](b)\n# Safe"))
	outsideCode := regexp.MustCompile("(?s)\n +```\n.*?\n +```\n|`[^`\n]*`").ReplaceAllString(got, "")
	if strings.ContainsAny(outsideCode, "<@[") || strings.Contains(got, "\n# Safe") || !strings.Contains(got, "@all") {
		t.Errorf("got\n%s", got)
	}
}

func TestWhatWasNotCheckedIsNeverCut(t *testing.T) {
	gap := catalog.NotChecked.Findingf("could not read %s: forbidden", strings.Repeat("Machine, ", messageWidth))
	var out strings.Builder
	if err := Text(&out, (&audit.Result{Findings: []report.Finding{gap}}).Report(), output.Options{}); err != nil || !strings.Contains(out.String(), gap.Message) {
		t.Errorf("got %v and\n%s", err, out.String())
	}
}

func TestPagePolicyAdmitsItsOwnStyleAndScript(t *testing.T) {
	got := render(t, HTML, output.Options{}, awkwardDump("x"))
	for _, element := range []string{"style", "script"} {
		inline := regexp.MustCompile(`(?s)<` + element + `>(.*)</` + element + `>`).FindStringSubmatch(got)[1]
		if want := element + "-src '" + digest(inline) + "'"; !strings.Contains(html.UnescapeString(got), want) {
			t.Errorf("the policy lacks %s", want)
		}
	}
}

func TestALargeFleetIsFolded(t *testing.T) {
	var source strings.Builder
	for c := range 500 {
		fmt.Fprintf(&source, "---\napiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nmetadata: {name: c%d}\nspec: {paused: %v}\n", c, c%2 == 0)
		for m := range 5 {
			fmt.Fprintf(&source, "---\napiVersion: cluster.x-k8s.io/v1beta2\nkind: Machine\nmetadata: {name: c%d-%d}\nspec: {clusterName: c%[1]d}\n", c, m)
		}
	}
	got := render(t, Text, output.Options{}, source.String())
	if lines := strings.Count(got, "\n"); lines > 150 || !regexp.MustCompile(`(?s)and 2 more Machines +fault.*and 240 more +fault.*and 240 more +paused`).MatchString(got) {
		t.Errorf("got %d lines:\n%s", lines, got)
	}
	if all := render(t, Text, output.Options{Verbose: true}, source.String()); !strings.Contains(all, "Machine c499-4") {
		t.Error("--verbose leaves out a Machine")
	}
}

func TestTheExampleShowsEachRootCauseOnce(t *testing.T) {
	example, err := os.ReadFile("../../../../examples/audit/dump.yaml")
	if err != nil {
		t.Fatal(err)
	}
	const want = `
Clusters (DESIRED is intent; CURRENT, READY and UP-TO-DATE are status)
  NAME                                 STATE      DESIRED  CURRENT  READY  UP-TO-DATE
  fleet/prod                           fault      5        5        4      5           3 blocking
  └─ MachineDeployment prod-workers    not-ready  2        2        1      2
     └─ MachineSet prod-workers-7d4    not-ready  2        2        1      2
        └─ Machine prod-workers-7d4-b  fault
              error: InfrastructureReady is Unknown for 135m (InternalError: Please check controller logs for errors); its controller hit an error [condition-unknown]
                inherited by Machine Ready; MachineSet MachinesReady; MachineDeployment MachinesReady; Cluster WorkerMachinesReady
  fleet/retired (Cluster not seen)     fault                                           2 blocking
  └─ Machine old-bastion               fault
        error: has no conditions: no controller has reconciled it; its Cluster "retired" does not exist [condition-missing]
  fleet/lab                            paused
  fleet/staging                        healthy    1        1        1      1
`
	if got := render(t, Text, output.Options{}, string(example)); !strings.Contains(got, want) {
		t.Errorf("got\n%s", got)
	}
}
