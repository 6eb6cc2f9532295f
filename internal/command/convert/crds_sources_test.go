package convert_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/capi-migrate/capi-migrate/internal/command/convert"
	"github.com/capi-migrate/capi-migrate/report"
)

// These tests take a negated, a wrapped and a deprecated field through classes, overlays and charts.

// convertWithCRDs converts an archive with the schemas of one of the goldens, and returns the errors.
func convertWithCRDs(t *testing.T, provider, archive string) []report.Finding {
	t.Helper()
	migrations := withCRDsOf(t, must(txtar.ParseFile(providerTestdata+"/"+provider+".txtar")))
	writeFiles(t, archive)
	p := planWith(t, migrations, ".")
	must(0, convert.Write(t.Context(), p))
	return errorsIn(p.Findings())
}

func infrastructure(kind, version, spec string) string {
	return fmt.Sprintf("apiVersion: infrastructure.cluster.x-k8s.io/%s\nkind: %s\nmetadata:\n  name: a\nspec:%s\n",
		version, kind, spec)
}

func classOf(kind, variable, operation string) string {
	return fmt.Sprintf(`apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: a}
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: %[1]s, name: a}
  controlPlane:
    templateRef: {apiVersion: example.com/v1, kind: OtherTemplate, name: a}
  variables:
  - {name: x, required: true, schema: {openAPIV3Schema: %[2]s}}
  patches:
  - name: a
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: %[1]s
        matchResources: {infrastructureCluster: true}
      jsonPatches:
      - op: add
        path: /spec/template/spec/%[3]s
`, kind, variable, operation)
}

func TestAClassConvertsAProvidersFieldInThePatch(t *testing.T) {
	const fromX = "\n        valueFrom:\n          variable: x"
	for name, c := range map[string]struct {
		provider, kind, spec, variable, operation string
		// want is nil where the class must stay.
		want []string
	}{
		"negated": {"openstack", "OpenStackClusterTemplate", "{networkMTU: 1400}", "{type: boolean}",
			"disablePortSecurity" + fromX, []string{"/managedNetwork/enablePortSecurity", "{{ not .x }}"}},
		"negated, from a test": {"openstack", "OpenStackClusterTemplate", "{networkMTU: 1400}", "{type: string}",
			"disablePortSecurity\n        valueFrom:\n          template: '{{ eq .x \"open\" }}'",
			[]string{`{{ not (eq .x "open") }}`}},
		"negated, from a string": {"openstack", "OpenStackClusterTemplate", "{networkMTU: 1400}",
			`{type: string, enum: ["true", "false"]}`,
			"disablePortSecurity\n        valueFrom:\n          template: '{{ .x }}'", nil},
		"wrapped": {"openstack", "OpenStackClusterTemplate", "{bastion: {spec: {flavor: tiny}}}", "{type: string}",
			"bastion/spec/flavor" + fromX, []string{"/bastion/spec/flavor/filter/name"}},
		"wrapped, in an object": {"openstack", "OpenStackClusterTemplate", "{networkMTU: 1400}",
			"{type: object, properties: {spec: {type: object, properties: {flavor: {type: string}}}}}",
			"bastion" + fromX, []string{"name: {{ .x.spec.flavor | toJson }}"}},
		"wrapped, where the ID wins": {"openstack", "OpenStackClusterTemplate", "{bastion: {spec: {flavorID: a}}}",
			"{type: string}", "bastion/spec/flavor" + fromX, nil},
		"the ID, over a name": {"openstack", "OpenStackClusterTemplate", "{bastion: {spec: {flavor: tiny}}}",
			"{type: string, minLength: 1}", "bastion/spec/flavorID" + fromX,
			[]string{"/bastion/spec/flavor/id", "op: remove", "/bastion/spec/flavor/filter\n"}},
		"an object that may be empty": {"openstack", "OpenStackClusterTemplate", "{networkMTU: 1400}",
			"{type: object, properties: {provider: {type: string}}}", "apiServerLoadBalancer" + fromX,
			[]string{"/apiServer/managedLoadBalancer", "{{- if not .x.provider }}"}},
		"successor": {"metal3", "Metal3ClusterTemplate", "{cloudProviderEnabled: false}", "{type: boolean}",
			"cloudProviderEnabled" + fromX, []string{"/spec/cloudProviderEnabled" + fromX}},
		"deprecated": {"metal3", "Metal3ClusterTemplate", "{noCloudProvider: true}", "{type: boolean}",
			"noCloudProvider" + fromX, []string{"/spec/cloudProviderEnabled", "{{ not .x }}"}},
	} {
		t.Run(name, func(t *testing.T) {
			class := classOf(c.kind, c.variable, c.operation)
			found := convertWithCRDs(t, c.provider, "-- class.yaml --\n"+class+
				"-- template.yaml --\n"+infrastructure(c.kind, "v1beta1", " {template: {spec: "+c.spec+"}}"))
			got := string(must(os.ReadFile("class.yaml")))
			if isLeft := got == class; isLeft != (c.want == nil) || isLeft != (len(found) > 0) {
				t.Fatalf("errors %v for\n%s", found, got)
			}
			for _, want := range append(c.want, c.variable) {
				if !strings.Contains(got, want) {
					t.Errorf("no %s in\n%s", want, got)
				}
			}
		})
	}
}

func TestAnOverlayConvertsAProvidersFields(t *testing.T) {
	machine := func(version, spec string) string { return infrastructure("OpenStackMachine", version, " "+spec) }
	found := convertWithCRDs(t, "openstack", `-- base/kustomization.yaml --
resources: [machine.yaml]
-- base/machine.yaml --
`+machine("v1beta1", "{flavor: small, ports: [{disablePortSecurity: false}]}")+`-- large/kustomization.yaml --
resources: [../base]
patches:
- target: {kind: OpenStackMachine}
  patch: |
    - {op: replace, path: /spec/flavor, value: large}
    - {op: replace, path: /spec/ports/0/disablePortSecurity, value: true}
-- by-id/kustomization.yaml --
resources: [../base]
patches:
- path: id.yaml
-- by-id/id.yaml --
`+machine("v1beta1", "{flavorID: a}"))
	if len(found) > 0 {
		t.Fatal(found)
	}
	wantRendered(t, machine("v1beta2", "{flavor: {filter: {name: large}}, ports: [{enablePortSecurity: false}]}"),
		"kustomize", "build", "large")
	wantRendered(t, machine("v1beta2", "{flavor: {id: a}, ports: [{enablePortSecurity: true}]}"),
		"kustomize", "build", "by-id")
}

func TestAChartConvertsAProvidersFieldsForValuesThatItNeverSaw(t *testing.T) {
	flavors := map[string]string{
		"":                 "{flavor: {filter: {name: small}}}",
		"flavorID=a":       "{flavor: {id: a}}",
		"flavor=large,x=y": "{flavor: {filter: {name: large}}}",
	}
	for name, c := range map[string]struct {
		provider, kind, values, spec string
		// want is by the argument of --set.
		want map[string]string
	}{
		"either flavor": {"openstack", "OpenStackMachine", "flavor: small", `
  {{- if .Values.flavorID }}
  flavorID: {{ .Values.flavorID }}
  {{- else }}
  flavor: {{ .Values.flavor }}
  {{- end }}`, flavors},
		"both flavors": {"openstack", "OpenStackMachine", "flavor: small", `
  flavor: {{ .Values.flavor }}
  {{- with .Values.flavorID }}
  flavorID: {{ . }}
  {{- end }}`, flavors},
		"a whole spec": {"openstack", "OpenStackMachine", "flavor: small", `
  {{- pick .Values "flavor" "flavorID" | toYaml | nindent 2 }}`, flavors},
		"a deprecated field and its successor": {"metal3", "Metal3Cluster", "spec: {noCloudProvider: true}", `
  {{- toYaml .Values.spec | nindent 2 }}`, map[string]string{
			"spec.noCloudProvider=false":     "{cloudProviderEnabled: true}",
			"spec.cloudProviderEnabled=true": "{cloudProviderEnabled: true}",
		}},
		"a deprecated field in a branch": {"metal3", "Metal3Cluster", "bare: true", `
  controlPlaneEndpoint: {host: a}
  {{- if .Values.bare }}
  noCloudProvider: true
  {{- end }}`, map[string]string{
			"":           "{controlPlaneEndpoint: {host: a}, cloudProviderEnabled: false}",
			"bare=false": "{controlPlaneEndpoint: {host: a}, cloudProviderEnabled: true}",
		}},
		"a whole cluster": {"openstack", "OpenStackCluster", "spec: {networkMTU: 1400, externalRouterIPs: []}", `
  {{- toYaml .Values.spec | nindent 2 }}`, map[string]string{"": "{managedNetwork: {mtu: 1400}}"}},
		"an optional deprecated field": {"metal3", "Metal3Cluster", "bare: true", `
  controlPlaneEndpoint: {host: a}
  {{- if .Values.bare }}
  noCloudProvider: {{ .Values.bare }}
  {{- end }}`, map[string]string{
			"":           "{controlPlaneEndpoint: {host: a}, cloudProviderEnabled: false}",
			"bare=false": "{controlPlaneEndpoint: {host: a}, cloudProviderEnabled: true}",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			found := convertWithCRDs(t, c.provider, "-- Chart.yaml --\n{apiVersion: v2, name: a, version: 1.0.0}\n"+
				"-- values.yaml --\n"+c.values+"\n-- templates/a.yaml --\n"+infrastructure(c.kind, "v1beta1", c.spec))
			if len(found) > 0 {
				t.Fatal(found)
			}
			for set, want := range c.want {
				wantRendered(t, infrastructure(c.kind, "v1beta2", " "+want), "helm", "template", ".", "--set", set)
			}
		})
	}
}
