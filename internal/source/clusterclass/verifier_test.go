package clusterclass_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
	"github.com/capi-migrate/capi-migrate/report"
)

// workerClass is a class with one patch for a worker's template, followed by that template.
type workerClass struct {
	// docker makes it the infrastructure template that is patched, and not the bootstrap one.
	docker               bool
	variables, enabledIf string
	operation            string
}

func (w workerClass) at(version string) string {
	apiVersion, kind, spec := "bootstrap.cluster.x-k8s.io/"+version, "KubeadmConfigTemplate", "{verbosity: 2}"
	if w.docker {
		apiVersion, kind, spec = "infrastructure.cluster.x-k8s.io/"+version, "DockerMachineTemplate", "{customImage: base}"
	}
	own := fmt.Sprintf("{templateRef: {apiVersion: %s, kind: %s, name: worker}}", apiVersion, kind)
	const other = "{templateRef: {apiVersion: example.com/v1, kind: OtherTemplate, name: other}}"
	bootstrap, infrastructure := own, other
	if w.docker {
		bootstrap, infrastructure = other, own
	}
	condition := ""
	if w.enabledIf != "" {
		condition = fmt.Sprintf("    enabledIf: %q\n", w.enabledIf)
	}
	return fmt.Sprintf(`apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: demo}
spec:
  infrastructure: %[1]s
  controlPlane: %[1]s
  workers:
    machineDeployments:
    - {class: worker, bootstrap: %s, infrastructure: %s, metadata: {labels: {tier: class}}}
  variables: [%s]
  patches:
  - name: only
%s    definitions:
    - selector: {apiVersion: %[6]s, kind: %[7]s, matchResources: {machineDeploymentClass: {names: [worker]}}}
      jsonPatches:
      - %[8]s
---
apiVersion: %[6]s
kind: %[7]s
metadata: {name: worker}
spec: {template: {spec: %[9]s}}
`, other, bootstrap, infrastructure, w.variables, condition, apiVersion, kind, w.operation, spec)
}

func variable(name, schema string) string {
	return fmt.Sprintf("{name: %s, required: false, schema: {openAPIV3Schema: %s}}", name, schema)
}

func clusterWith(metadata, topology, pool string) string {
	return fmt.Sprintf(`---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {%s}
spec:
  topology: {class: demo, version: v1.33.1, workers: {machineDeployments: [{class: worker, %s}]}, %s}
`, metadata, pool, topology)
}

const (
	commandsAt = "/spec/template/spec/preKubeadmCommands"
	imagesAt   = "/spec/template/spec/preLoadImages"
)

// prove verifies a rewrite that is written by hand, and describes the findings.
func prove(before, after workerClass, clusters string) string {
	var found []string
	for _, p := range patching.Prove(providers.Builtin(), parse(before.at("v1beta1")+clusters), parse(after.at("v1beta2")+clusters)) {
		found = append(found, fmt.Sprintf("%s %s rolls=%t: %s", p.Severity, p.Rule, p.Rolls, p.Message))
	}
	return strings.Join(found, "\n")
}

func wantFinding(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) || want == "" && got != "" || strings.Contains(got, "\n") {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAWrongRewriteIsRefused(t *testing.T) {
	const (
		arguments = "/spec/template/spec/joinConfiguration"
		refused   = "error class-patch-left"
	)
	oldJoin := set(arguments, "{nodeRegistration: {kubeletExtraArgs: {v: '2'}}, discovery: {timeout: 2m}}")
	newJoin := set(arguments, "{nodeRegistration: {kubeletExtraArgs: [{name: v, value: '2'}]}, timeouts: {tlsBootstrapSeconds: 120}}")
	images := set(imagesAt, "[a, b]")
	for name, c := range map[string]struct {
		docker              bool
		before, after, want string
	}{
		"kubeadm, right":         {false, oldJoin, newJoin, ""},
		"kubeadm, wrong unit":    {false, oldJoin, strings.Replace(newJoin, "120", "2", 1), refused},
		"kubeadm, wrong field":   {false, oldJoin, strings.Replace(newJoin, "tlsBootstrap", "discovery", 1), refused},
		"kubeadm, not rewritten": {false, oldJoin, oldJoin, refused},
		"Docker, right":          {true, images, images, ""},
		"Docker, wrong value":    {true, images, set(imagesAt, "[b, a]"), refused},
		"Docker, wrong field":    {true, images, set(imagesAt+"s", "[a, b]"), refused},
		"Docker, an empty list":  {true, set(imagesAt, "[]"), set(imagesAt, "[]"), refused},
	} {
		t.Run(name, func(t *testing.T) {
			before := workerClass{docker: c.docker, variables: variable("x", "{type: boolean}"), enabledIf: "{{ .x }}", operation: c.before}
			after := before
			after.operation = c.after
			wantFinding(t, prove(before, after, ""), c.want)
		})
	}
}

// TestEachBranchIsReached changes only what one branch writes.
func TestEachBranchIsReached(t *testing.T) {
	variables := strings.Join([]string{
		variable("size", "{type: integer, default: 3}"),
		variable("mode", "{type: string, default: plain}"),
		variable("tier", "{type: string, default: low, enum: [low, middle, high]}"),
		variable("zones", "{type: array, default: [a], items: {type: string}}"),
		variable("disks", "{type: array, default: [], items: {type: object, properties: {kind: {type: string}}}}"),
		variable("tags", "{type: object, default: {}, additionalProperties: {type: string}}"),
	}, ", ")
	for condition, want := range map[string]string{
		`gt (int .size) 10`:                                               "size set to 11",
		`eq .tier "high"`:                                                 `tier set to "high"`,
		`and (eq .mode "fast") (eq .tier "middle")`:                       `mode set to "fast"`,
		`gt (len .zones) 3`:                                               "zones set to [",
		`has "moon" .zones`:                                               `zones[0] set to "moon"`,
		`eq (get .tags "env") "prod"`:                                     `tags.env set to "prod"`,
		`and .disks (eq (first .disks).kind "ssd")`:                       `disks[0].kind set to "ssd"`,
		`hasPrefix "edge-" .builtin.cluster.name`:                         `builtin.cluster.name set to "edge-a"`,
		`not .builtin.machineDeployment.replicas`:                         "builtin.machineDeployment.replicas set to 0",
		`eq .builtin.machineDeployment.topologyName "gpu"`:                `topologyName set to "gpu"`,
		`hasKey .builtin.cluster.metadata.labels "lab"`:                   "builtin.cluster.metadata.labels.lab set",
		`semverCompare "< v1.29" .builtin.machineDeployment.version`:      `version set to "v1.28.0"`,
		`contains ":" (first .builtin.cluster.network.pods | default "")`: "pods[0] set to",
	} {
		t.Run(condition, func(t *testing.T) {
			template := "- always\n{{- if " + condition + " }}\n- rare\n{{- end }}"
			before := workerClass{variables: variables, operation: write(commandsAt, template)}
			wantFinding(t, prove(before, before, ""), "")
			after := before
			after.operation = strings.Replace(before.operation, "rare", "wrong", 1)
			wantFinding(t, prove(before, after, ""), want)
		})
	}
}

// TestEachClusterIsProvedWithItsOwnVariables compares in base64, so that no sample can guess the word "secret".
func TestEachClusterIsProvedWithItsOwnVariables(t *testing.T) {
	const setting = "[{name: login, value: {user: secret}}]"
	for field, cluster := range map[string]string{
		".builtin.cluster.name":                           clusterWith("name: secret", "", "name: w"),
		".builtin.cluster.namespace":                      clusterWith("name: c, namespace: secret", "", "name: w"),
		".builtin.cluster.metadata.labels.tier":           clusterWith("name: c, labels: {tier: secret}", "", "name: w"),
		".builtin.machineDeployment.topologyName":         clusterWith("name: c", "", "name: w}, {class: worker, name: secret"),
		".builtin.machineDeployment.metadata.labels.tier": clusterWith("name: c", "", "name: w, metadata: {labels: {tier: secret}}"),
		".login.user":                    clusterWith("name: c", "variables: "+setting, "name: w"),
		"(print .login.user)":            clusterWith("name: c", "", "name: w, variables: {overrides: "+setting+"}"),
		"(print .login.user .login.end)": clusterWith("name: c", "variables: [{name: login, value: {user: sec}}]", "name: w"),
	} {
		t.Run(field, func(t *testing.T) {
			template := `{{ if eq (` + field + ` | toString | b64enc) "c2VjcmV0" }}[]{{ else }}[x]{{ end }}`
			class := workerClass{
				variables: variable("login", "{type: object, default: {}, properties: {user: {type: string}, end: {type: string, default: ret}}}"),
				operation: write(commandsAt, template),
			}
			wantFinding(t, prove(class, class, cluster), "error class-patch-left rolls=false: with the variables of Cluster")
		})
	}
}

func TestAnEdgeValueIsANamedAssumption(t *testing.T) {
	const assumes = "warning class-value-assumed rolls=%t: the class assumes that no Cluster has %s"
	fromX := func(path string) string { return "{op: add, path: " + path + ", valueFrom: {variable: x}}" }
	list := "{type: array, default: [a], items: {type: string, enum: [a]}"
	for name, c := range map[string]struct {
		docker                      bool
		schema, before, after, want string
	}{
		"a list that is stored":  {true, list + "}", fromX(imagesAt), "", fmt.Sprintf(assumes, true, "x set to []")},
		"a list that is refused": {false, list + "}", fromX(commandsAt), "", fmt.Sprintf(assumes, false, "x set to []")},
		"a list with a minimum":  {false, list + ", minItems: 1}", fromX(commandsAt), "", ""},
		"a false that is stored": {false, "{type: boolean, default: true}",
			write("/spec/template/spec/files", "[{path: /a, append: {{ .x }}}]"), "", fmt.Sprintf(assumes, true, "x set to false")},
		"a string with quotes of its own": {false, "{type: string, default: a}",
			write(commandsAt, "- {{ .x }}"), write(commandsAt, "- {{ .x | quote }}"), fmt.Sprintf(assumes, true, `x set to "'1'"`)},
		"a pattern that rules quotes out": {false, "{type: string, default: a, pattern: '^[a-z-]+$'}",
			write(commandsAt, "- {{ .x }}"), write(commandsAt, "- {{ .x | quote }}"), ""},
		"an empty default": {true, "{type: array, default: [], items: {type: string}}", fromX(imagesAt), "", "error class-patch-left"},
		"a branch that no sample reaches": {false, "{type: string, default: a}",
			write(commandsAt, `[a{{ if eq (sha1sum .x) "0" }}, b{{ end }}]`), "", `no Cluster reaches {{ if eq (sha1sum .x) "0" }}`},
		"a branch that no value can reach": {false, "{type: string, default: a, enum: [a, b]}",
			write(commandsAt, `[a{{ if eq .x "c" }}, b{{ end }}]`), "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			before := workerClass{docker: c.docker, variables: variable("x", c.schema), operation: c.before}
			after := before
			if c.after != "" {
				after.operation = c.after
			}
			wantFinding(t, prove(before, after, ""), c.want)
		})
	}
}

func TestAnArgumentThatAVariableSetsAgainIsTried(t *testing.T) {
	const (
		join = "/spec/template/spec/joinConfiguration"
		head = "nodeRegistration:\n  kubeletExtraArgs:\n"
		each = "{{- range $k, $v := .flags }}\n"
	)
	flags := variable("flags", "{type: object, default: {}, additionalProperties: {type: string, minLength: 1}}")
	before := workerClass{variables: flags, operation: write(join, head+"    a: x\n"+each+"    {{ $k }}: {{ quote $v }}\n{{- end }}")}
	after := workerClass{variables: flags, operation: write(join,
		head+"  - {name: a, value: x}\n"+each+"  - {name: {{ $k }}, value: {{ quote $v }} }\n{{- end }}")}
	wantFinding(t, prove(before, after, ""), "assumes that no Cluster has every variable set and flags.a set to")
}

func TestAClusterThatFailsAtV1Beta1IsReported(t *testing.T) {
	class := workerClass{variables: variable("x", "{type: string, default: a}"), operation: write(commandsAt, "- {{ .x }}")}
	cluster := clusterWith("name: broken", `variables: [{name: x, value: "a: b: c"}]`, "name: w")
	wantFinding(t, prove(class, class, cluster), "warning invalid-original rolls=false: with the variables of Cluster broken")
}

func TestAControlPlaneKeepsItsOwnLabels(t *testing.T) {
	const metadata = "/spec/template/metadata"
	before := class(when("", set(metadata+"/labels/team", "a"))) + controlPlaneTemplate(profiled)
	kept := strings.ReplaceAll(manifest.Convert(providers.Builtin(), "", before, manifest.Options{}).Text, "/v1beta1", "/v1beta2")
	if problems := patching.Prove(providers.Builtin(), parse(before), parse(kept)); len(problems) > 0 {
		t.Errorf("the operation as it was: %v", problems)
	}
	replaced := strings.Replace(kept, set(metadata+"/labels/team", "a"), set(metadata, "{labels: {team: a}}"), 1)
	if problems := patching.Prove(providers.Builtin(), parse(before), parse(replaced)); len(problems) != 1 || problems[0].Severity != report.Error {
		t.Errorf("an operation that replaces the labels: got %v, want an error", problems)
	}
}

func TestAClassWithoutClustersSaysSo(t *testing.T) {
	class := workerClass{variables: variable("x", "{type: string}"), operation: set(commandsAt, "[a]")}.at("v1beta1")
	class = strings.Replace(class, "{name: demo}", "{name: demo, namespace: home}", 1)
	for clusters, want := range map[string]int{
		"":                                    1,
		clusterWith("name: c", "", "name: w"): 0,
		clusterWith("name: c, namespace: away", "", "name: w"):                     1,
		clusterWith("name: c, namespace: away", "classNamespace: home", "name: w"): 0,
	} {
		library := clusterclass.NewLibrary(providers.Builtin(), clusterclass.Source{Text: class + clusters})
		found := clusterclass.Convert("", class, library).Findings
		found = slices.DeleteFunc(found, func(f report.Finding) bool { return f.Rule != "class-clusters-unseen" })
		if len(found) != want {
			t.Errorf("with %q: got %v, want %d", clusters, found, want)
		}
	}
}

func TestATemplateThatRunsTooLongIsStopped(t *testing.T) {
	for name, body := range map[string]string{
		"nested loops":          "{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}",
		"a loop over a number":  "{{ range 99999999999 }}{{ end }}",
		"too much output":       `{{ range 9 }}{{ repeat 999999 "a" }}{{ end }}`,
		"a huge list":           "{{ $_ := until 99999999999 }}",
		"a huge string":         `{{ $_ := repeat 99999999999 "ab" }}`,
		"a string that doubles": `{{ $s := "ab" }}{{ range 64 }}{{ $s = print $s $s }}{{ end }}`,
		"recursion":             `{{ define "f" }}{{ if lt (len .) 64 }}{{ template "f" (print . "a") }}{{ template "f" (print . "a") }}{{ end }}{{ end }}{{ template "f" "" }}`,
		"a rare branch":         `{{ if eq .x "rare" }}{{ range 99999999999 }}{{ end }}{{ end }}`,
	} {
		t.Run(name, func(t *testing.T) {
			before := workerClass{variables: variable("x", "{type: string, default: a}"), operation: write(commandsAt, "[a]"+body)}.at("v1beta1")
			result := convert(before)
			if !slices.Equal(rulesOf(result.Findings), []string{"limit-exceeded"}) {
				t.Errorf("findings = %v", result.Findings)
			}
			if result.Text != manifest.Convert(providers.Builtin(), "", before, manifest.Options{}).Text {
				t.Errorf("the class changed:\n%s", result.Text)
			}
		})
	}
}
