package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
)

const (
	oldConfig  = "apiVersion: bootstrap.cluster.x-k8s.io/v1beta1\nkind: KubeadmConfig\nmetadata: {name: a}\nspec:\n  format: ignition\n"
	configMap  = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: b}\n"
	encrypted  = "sops:\n  mac: ENC[AES256_GCM,data:AA==]\n"
	flowConfig = "{apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfig, metadata: {name: a}}\n"
	oldList    = "apiVersion: v1\nitems:\n- apiVersion: cluster.x-k8s.io/v1beta1\n  kind: Cluster\nkind: List\n"
	joinArgs   = oldConfig + "  joinConfiguration:\n    nodeRegistration:\n      kubeletExtraArgs:\n"
)

func TestUnusualFilesChangeOnlyInVersion(t *testing.T) {
	for name, text := range map[string]string{
		"byte order mark of a joined file": configMap + "---\n\ufeff" + oldConfig,
		"version written twice":            "apiVersion: bootstrap.cluster.x-k8s.io/v1beta1\n" + oldConfig,
		"beside an encrypted document":     configMap + encrypted + "---\n" + oldConfig,
		"SOPS in a block scalar":           oldConfig + "  files:\n  - path: /a\n    content: |\n      sops:\n        mac: ENC[x]\n",
		"ytt in a block scalar":            configMap + "data:\n  a: |\n    #@ load(\"x\")\n---\n" + oldConfig,
		"ytt in quotes":                    configMap + "data:\n  a: \"b: #@ c\"\n---\n" + oldConfig,
		"ytt in single quotes":             configMap + "data:\n  a: 'it''s #@ c'\n---\n" + oldConfig,
		"emoji in JSON": `{"apiVersion": "bootstrap.cluster.x-k8s.io/v1beta1", "kind": "KubeadmConfig",` +
			` "metadata": {"name": "a"}, "spec": {"preKubeadmCommands": ["echo \ud83d\ude80"]}}`,
	} {
		t.Run(name, func(t *testing.T) {
			result := Convert(providers.Builtin(), "a.yaml", text, Options{})
			if diff := cmp.Diff(strings.ReplaceAll(text, "v1beta1", "v1beta2"), result.Text); diff != "" || len(result.Findings) > 0 {
				t.Errorf("%s\nfindings: %v", diff, result.Findings)
			}
		})
	}
}

func TestUnusualFilesAreReported(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"joined, old first", oldConfig + configMap, "6 error parse-error: a second object"},
		{"joined, old last", configMap + oldConfig, "4 error parse-error: a second object"},
		{"joined lists", oldList + "apiVersion: v1\nitems: []\nkind: List\n", "6 error parse-error: a second object"},
		{"joined long lists", longList("v1", "List", "1m") + oldList, "4004 error parse-error: a second object"},
		{"encrypted list", oldList + encrypted, "3 error encrypted-file"},
		{"encrypted JSON list", asJSON(t, oldList+encrypted, "  "), "5 error encrypted-file"},
		{"encrypted JSON on one line", asJSON(t, oldConfig+encrypted, ""), "1 error encrypted-file"},
		{"ytt after an apostrophe", oldConfig + "  a: it's #@ b('c')\n", "1 error unsupported-template"},
		{"ytt in flow style", "#@ load(\"a\")\n---\n" + flowConfig, "3 error unsupported-template"},
		{"ytt with a flow item", "#@ load(\"a\")\nkind: List\nitems:\n- " + flowConfig, "4 error unsupported-template"},
		{"aliases of a long text", oldConfig + "  preKubeadmCommands: [&a " + strings.Repeat("x", 1<<20) + strings.Repeat(", *a", 17) + "]\n", "1 error limit-exceeded"},
		{"apiVersion is a variable", strings.Replace(oldConfig, "bootstrap.cluster.x-k8s.io/v1beta1", "${API:=bootstrap.cluster.x-k8s.io/v1beta1}", 1), "1 error unsupported-version"},
		{"kind is a variable", strings.Replace(oldConfig, "KubeadmConfig", "${PROVIDER}Config", 1), "1 error unsupported-version"},
		{"encrypted", configMap + "---\n" + oldConfig + encrypted, "5 error encrypted-file"},
		{"stray indentation", joinArgs + "        a: b\n        c: d\n   e: f\n  g: h\n", "11 error parse-error"},
		{"tab", oldConfig + "\ta: b\n  c: d\n", "6 error parse-error: not valid YAML: the line is indented with a tab"},
		{"Latin-1", oldConfig + "# caf\xe9\n  a: b\n", "6 error parse-error: not valid YAML: the line is not UTF-8"},
		{"control character", oldConfig + "# \x1b[0m\n  a: b\n", "6 error parse-error"},
		{"carriage returns", strings.ReplaceAll(oldConfig, "\n", "\r"), "1 error parse-error: not valid YAML: a line ends in a carriage return"},
		{"Terraform expression for a mapping", oldConfig + "  clusterConfiguration: ${jsonencode(var.a)}\n", "6 error variable-value"},
		{"Ansible expression for a mapping", oldConfig + "  joinConfiguration: '{{ join }}'\n", "6 error variable-value"},
		{"duration of 0", oldConfig + "  joinConfiguration: {discovery: {timeout: 0}}\n", "6 error invalid-value"},
		{"default in minutes", oldConfig + "  joinConfiguration:\n    discovery:\n      timeout: ${T:=1m30}s\n", "8 error variable-value"},
		{"argument that was null by default", joinArgs + "        a: ${A:=}\n", "9 error variable-value"},
		{"splices, and a variable in a block scalar", oldConfig + "  files:\n  - path: /a\n    content: |\n      ${TEXT}\n  ${A}${B} # more\n", "10 warning spliced-text: ${A}${B} adds"},
	} {
		t.Run(c.name, func(t *testing.T) {
			result := Convert(providers.Builtin(), "a.yaml", c.text, Options{})
			if len(result.Findings) != 1 {
				t.Fatalf("want one finding, got %v", result.Findings)
			}
			f := result.Findings[0]
			if got := fmt.Sprintf("%d %s %s: %s", f.Line, f.Severity, f.Rule, f.Message); !strings.HasPrefix(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
			if left := result.Text == c.text; left != strings.Contains(c.want, "error") {
				t.Errorf("left = %v", left)
			}
		})
	}
}

func TestFixNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		oldConfig + "  files:\n  - {path: /a, content: a}\n  - {path: /a, content: b, append: true}\n": "first item with the same path",
		oldConfig + "  files:\n  - path: /a\n    append: ${APPEND:=false}\n":                           "default null",
		"apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nmetadata: {name: a}\n":                   "Add it",
	} {
		if findings := Convert(providers.Builtin(), "a.yaml", text, Options{}).Findings; len(findings) != 1 || !strings.Contains(findings[0].Fix, want) {
			t.Errorf("want one fix with %q, got %v", want, findings)
		}
	}
}
