package manifest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
)

func longList(apiVersion, kind, lastTimeout string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "apiVersion: %s\nitems:\n", apiVersion)
	const count = 400
	for i := range count {
		timeout := "1500ms"
		if i == count-1 {
			timeout = lastTimeout
		}
		fmt.Fprintf(&b, `# item %d
- apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
  kind: KubeadmConfig
  metadata: {name: node-%[1]d}
  spec:
    joinConfiguration: {discovery: {timeout: %s}}
    files:
    - path: /list
      content: |
        - text
`, i, timeout)
	}
	return b.String() + "kind: " + kind + "\n"
}

func asJSON(t *testing.T, text, indent string) string {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	if err == nil && indent != "" {
		data, err = json.MarshalIndent(json.RawMessage(data), "", indent)
	}
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestBatchesGiveWhatTheWholeListGives(t *testing.T) {
	plain := longList("v1", "List", "soon")
	whole := asJSON(t, plain, " ")
	array := whole[strings.Index(whole, "[") : strings.LastIndex(whole, "]")+1]
	for name, text := range map[string]string{
		"array":          array,
		"YAML":           plain,
		"CRLF":           strings.ReplaceAll(plain, "\n", "\r\n"),
		"JSON":           asJSON(t, plain, "    "),
		"typed":          longList("bootstrap.cluster.x-k8s.io/v1beta1", "KubeadmConfigList", "1m"),
		"typed, comment": "# apiVersion: bootstrap.cluster.x-k8s.io/v1beta1\n" + longList("bootstrap.cluster.x-k8s.io/v1beta1", "KubeadmConfigList", "1m"),
		"typed JSON":     asJSON(t, longList("bootstrap.cluster.x-k8s.io/v1beta1", "KubeadmConfigList", "1m"), " "),
		"typed, refused": longList("bootstrap.cluster.x-k8s.io/v1beta1", "KubeadmConfigList", "soon"),
	} {
		t.Run(name, func(t *testing.T) {
			part := yamledit.Part{Text: text, Line: 7}
			c := fileConverter{migrations: providers.Builtin(), name: "a", layout: yamledit.GuessLayout(text)}
			got, ok := c.convertList(CutList(part))
			if !ok {
				t.Fatal("it was not cut")
			}
			want := c.convertDocument(part)
			for _, r := range []documentResult{got, want} {
				output.SortByPlace(r.Findings)
			}
			if diff := cmp.Diff(want.Result, got.Result); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAnOversizedObjectIsRefused(t *testing.T) {
	text := "apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nspec: [" + strings.Repeat("a,", MaxDocumentSize/2) + "]\n"
	result := Convert(providers.Builtin(), "a.yaml", text, Options{})
	if len(result.Findings) != 1 || result.Findings[0].Rule != "limit-exceeded" || result.Text != text {
		t.Errorf("got %v", result.Findings)
	}
}
