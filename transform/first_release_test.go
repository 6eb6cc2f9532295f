package transform_test

import (
	"fmt"
	"slices"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/capi-migrate/capi-migrate/report"
	"github.com/capi-migrate/capi-migrate/transform"
)

// TestAProgramOfTheFirstRelease uses every name that 7bb721f exported, and passes with that release too.
func TestAProgramOfTheFirstRelease(t *testing.T) {
	nodes := []*yaml.RNode{yaml.MustParse(`
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineHealthCheck
metadata:
  name: workers
  namespace: fleet
  annotations: {internal.config.kubernetes.io/path: health.yaml}
spec: {clusterName: harbor, selector: {}, nodeStartupTimeout: 1m}
`)}
	var findings []report.Finding
	var check kio.Filter = transform.Filter{
		CheckOnly: true,
		Ignore:    []string{"unknown-field"},
		Report:    func(f report.Finding) { findings = append(findings, f) },
	}
	if _, err := check.Filter(nodes); err != nil || len(findings) != 1 {
		t.Fatalf("got %v, %v", findings, err)
	}
	got := findings[0]
	want := report.Finding{
		Rule: "not-converted", Severity: report.Error, Message: got.Message, Fix: got.Fix,
		File: "health.yaml", Line: 0, Column: 0,
		Object: report.Object{
			APIVersion: "cluster.x-k8s.io/v1beta1", Kind: "MachineHealthCheck", Namespace: "fleet", Name: "workers",
		},
	}
	if got != want || fmt.Sprint(got.Object) != "MachineHealthCheck fleet/workers" {
		t.Errorf("got %+v", got)
	}
	severities := []report.Severity{report.Error, report.Warning, report.Info}
	if !slices.Equal(severities, []report.Severity{"error", "warning", "info"}) {
		t.Errorf("the severities are %v", severities)
	}

	converted, err := transform.Filter{}.Filter(nodes)
	if err != nil || converted[0].GetApiVersion() != "cluster.x-k8s.io/v1beta2" {
		t.Errorf("got %v, %v", converted, err)
	}
}
