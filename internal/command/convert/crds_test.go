package convert_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/changes"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/command/convert"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
	"github.com/capi-migrate/capi-migrate/internal/testutil/testprovider"
)

// Each archive in testdata/providers has small schemas, old objects, their conversion and its findings.
// An object whose name begins with "refused-" must stay as it is.
var (
	providerTestdata = must(filepath.Abs("testdata/providers"))
	providerArchives = must(filepath.Glob(filepath.Join(providerTestdata, "*.txtar")))
)

// withCRDsOf returns the migrations for the schemas in an archive.
func withCRDsOf(t *testing.T, archive *txtar.Archive) *rules.Set {
	file := filepath.Join(t.TempDir(), "crds.json")
	must(0, os.WriteFile(file, must(testprovider.CRDs(archive.Files[0].Data)), 0o644))
	return must(providers.Load(file))
}

func TestProviderGoldens(t *testing.T) {
	for _, name := range providerArchives {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive := must(txtar.ParseFile(name))
			migrations := withCRDsOf(t, archive)
			writeFiles(t, "-- objects.yaml --\n"+string(archive.Files[1].Data))

			p := planWith(t, migrations, ".")
			must(0, convert.Write(t.Context(), p))
			var findings []byte
			for _, f := range p.Findings() {
				findings = fmt.Appendf(findings, "%s %s: %s: %s\n", f.Severity, f.Rule, f.Object, f.Message)
			}
			for _, o := range p.Objects(p.Files[0]) {
				if (o.State == manifest.NotConverted) != strings.HasPrefix(o.Name, "refused-") {
					t.Errorf("%s is in the wrong state", o.Object)
				}
			}
			if len(planWith(t, migrations, ".").Changed()) > 0 {
				t.Error("a second run changed the file")
			}

			want := string(txtar.Format(archive))
			archive.Files = append(archive.Files[:2], txtar.File{Name: "after.yaml", Data: must(os.ReadFile("objects.yaml"))},
				txtar.File{Name: findingsFile, Data: findings})
			if *update {
				must(0, os.WriteFile(name, txtar.Format(archive), 0o644))
			} else if diff := cmp.Diff(want, string(txtar.Format(archive))); diff != "" {
				t.Errorf("-want +got (-update rewrites the goldens):\n%s", diff)
			}
		})
	}
}

func TestProviderGoldensCoverEveryRule(t *testing.T) {
	covered := map[string]bool{}
	for _, name := range providerArchives {
		archive := must(txtar.ParseFile(name))
		migrations := withCRDsOf(t, archive)
		for _, part := range yamledit.Split(string(archive.Files[1].Data)) {
			for _, o := range manifest.Objects(migrations, must(manifest.Open(name, part, yamledit.Layout{})).Root) {
				if o.Migration != nil {
					markRules(o.Node, o.Migration.Old(), covered)
					markNewFields(o.Node, o.Migration, covered)
				}
			}
		}
	}
	for _, m := range providers.Described().All() {
		for _, rule := range m.Rules {
			if m.Provider != "" && !covered[statement(rule)] {
				covered[statement(rule)] = true
				t.Errorf("no golden holds %s of a %s", statement(rule), m.Kind)
			}
		}
	}
}

// markNewFields counts a rule about a new field if taking it away changes the object's conversion.
func markNewFields(n *yaml.Node, m *rules.Migration, covered map[string]bool) {
	old := must(yamledit.Decode(n)).(map[string]any)
	want, _ := rewrite.Decoded(m, old)
	for _, rule := range m.Rules {
		if rule.From == nil {
			got, _ := rewrite.Decoded(m.Only(func(r *rules.Rule) bool { return r != rule }), old)
			covered[statement(rule)] = covered[statement(rule)] || !cmp.Equal(want, got)
		}
	}
}

// Without a converter, the verifier has only the old values to go by.
func TestALostValueIsRefusedWithoutAConverter(t *testing.T) {
	migrations := withCRDsOf(t, must(txtar.ParseFile("testdata/providers/openstack.txtar")))
	cluster := migrations.ForKind("infrastructure.cluster.x-k8s.io", "OpenStackCluster")
	keeps := *changes.Negate
	keeps.Node = func(*changes.Edit) {}
	spoil := func(rule rules.Rule) *rules.Set { return rules.NewSet(cluster.With(&rule)) }
	from, to := fieldpath.Parse("spec.disableExternalNetwork"), fieldpath.Parse("spec.enableExternalNetwork")

	writeFiles(t, `-- a.yaml --
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackCluster
metadata: {name: a}
spec: {disableExternalNetwork: true}
`)
	if found := errorsIn(planWith(t, spoil(rules.Rule{From: from, To: to, Change: changes.Negate}), ".").Findings()); len(found) > 0 {
		t.Errorf("the right rule is refused: %v", found)
	}
	found := errorsIn(planWith(t, spoil(rules.Rule{From: from, To: to, Change: &keeps}), ".").Findings())
	if len(found) != 1 || !strings.Contains(found[0].Message, "spec.enableExternalNetwork would be true") {
		t.Errorf("want one error about the value, got %v", found)
	}
}
