package audit_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/command/audit"
	"github.com/capi-migrate/capi-migrate/internal/command/kube"
	"github.com/capi-migrate/capi-migrate/internal/testutil/testcluster"
	"github.com/capi-migrate/capi-migrate/report"
)

const gitops = "kustomize-controller"

// server is a real API server with a provider's CRDs.
type server struct{ *testcluster.Cluster }

func startServer(t testing.TB, flags ...string) server {
	s := server{testcluster.Start(t, flags...)}
	s.InstallProvider(t, capi.V1Beta2, "TestCluster", "TestClusterTemplate", "TestMachine", "TestMachineTemplate")
	return s
}

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func auditWith(t testing.TB, config *rest.Config, opts audit.Options) outcome {
	t.Helper()
	client, err := kube.New(config)
	must(t, err)
	opts.Concurrency = 4
	result, err := audit.Cluster(t.Context(), client, providers.Builtin(), opts)
	must(t, err)
	return outcome{result}
}

func (s server) audit(t testing.TB, opts audit.Options) outcome {
	t.Helper()
	return auditWith(t, s.Config, opts)
}

// auditAll audits everything, and fails if that changed any resourceVersion.
func (s server) auditAll(t testing.TB) outcome {
	t.Helper()
	before := s.resourceVersions(t)
	result := s.audit(t, audit.Options{})
	if after := s.resourceVersions(t); !maps.Equal(before, after) {
		t.Errorf("the audit wrote:\nbefore %v\nafter  %v", before, after)
	}
	return result
}

func (s server) resourceVersions(t testing.TB) map[string]string {
	t.Helper()
	var crds apiextensionsv1.CustomResourceDefinitionList
	must(t, s.Client.List(t.Context(), &crds))
	versions := map[string]string{}
	for _, crd := range crds.Items {
		versions[crd.Name] = crd.ResourceVersion
		var list metav1.PartialObjectMetadataList
		list.SetGroupVersionKind(schema.GroupVersionKind{Group: crd.Spec.Group, Version: crd.Status.StoredVersions[0], Kind: crd.Spec.Names.ListKind})
		must(t, s.Client.List(t.Context(), &list))
		for _, o := range list.Items {
			versions[crd.Name+"/"+o.Namespace+"/"+o.Name] = o.ResourceVersion
		}
	}
	return versions
}

type outcome struct{ *audit.Result }

func (o outcome) of(rule string) []report.Finding {
	return slices.DeleteFunc(slices.Clone(o.Findings), func(f report.Finding) bool { return f.Rule != rule })
}

// differs compares a rule's findings with those wanted, each written "severity Kind namespace/name: part of the message".
func (o outcome) differs(rule string, want ...string) error {
	unmatched := o.of(rule)
	var missing []string
	for _, line := range want {
		subject, part, _ := strings.Cut(line, ": ")
		i := slices.IndexFunc(unmatched, func(f report.Finding) bool {
			return strings.TrimSpace(string(f.Severity)+" "+f.Object.String()) == subject && strings.Contains(f.Message, part)
		})
		if i < 0 {
			missing = append(missing, "\n  missing "+line)
		} else {
			unmatched = slices.Delete(unmatched, i, i+1)
		}
	}
	for _, f := range unmatched {
		missing = append(missing, fmt.Sprintf("\n  unwanted %s %s: %s", f.Severity, f.Object, f.Message))
	}
	if len(missing) > 0 {
		return fmt.Errorf("%s:%s", rule, strings.Join(missing, ""))
	}
	return nil
}

func (o outcome) want(t testing.TB, rule string, want ...string) {
	t.Helper()
	if err := o.differs(rule, want...); err != nil {
		t.Error(err)
	}
}

func (o outcome) wantVerdict(t testing.TB, stage audit.Stage, verdict audit.Verdict) {
	t.Helper()
	if o.Stage != stage || o.Verdict != verdict {
		t.Errorf("got %s and %s, want %s and %s: %v", o.Stage, o.Verdict, stage, verdict, o.Tasks())
	}
}

// wantProgress compares a CRD's progress, written "migration migrator objects storedOld passed failed".
func (o outcome) wantProgress(t testing.TB, kind, want string) {
	t.Helper()
	crd := o.CRDs[slices.IndexFunc(o.CRDs, func(crd audit.CRD) bool { return crd.Kind == kind })]
	number := func(n *int) string {
		if n == nil {
			return "?"
		}
		return fmt.Sprint(*n)
	}
	got := fmt.Sprintf("%s %s %s %s %d %d", crd.Migration, crd.Migrator, number(crd.Objects), number(crd.StoredOld), crd.DryRunsPassed, crd.DryRunsFailed)
	if got != want {
		t.Errorf("%s: progress is %q, want %q", kind, got, want)
	}
}
