package transform_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/capi-migrate/capi-migrate/report"
	"github.com/capi-migrate/capi-migrate/transform"
)

func exampleClass(t *testing.T) (class, template *yaml.RNode) {
	t.Helper()
	read := func(name string) *yaml.RNode {
		text, err := os.ReadFile("../examples/clusterclass/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return yaml.MustParse(string(text))
	}
	return read("class.yaml"), read("control-plane.yaml")
}

func filter(t *testing.T, f transform.Filter, nodes ...*yaml.RNode) (result []*yaml.RNode, text string, rules []string) {
	t.Helper()
	f.Ignore = []string{"class-clusters-unseen"} // These streams hold no Cluster.
	f.Report = func(finding report.Finding) { rules = append(rules, finding.Rule) }
	result, err := f.Filter(nodes)
	if err == nil {
		text, err = kio.StringAll(result)
	}
	if err != nil {
		t.Fatal(err)
	}
	return result, text, rules
}

func TestAClassMovesWithTheTemplateAmongTheNodes(t *testing.T) {
	class, template := exampleClass(t)
	converted, text, rules := filter(t, transform.Filter{}, class, template)
	if len(rules) > 0 || strings.Contains(text, "controlplane.cluster.x-k8s.io/v1beta1") || !strings.Contains(text, "apiServer/extraArgs/0\n") {
		t.Errorf("%v in\n%s", rules, text)
	}
	if _, _, rules := filter(t, transform.Filter{CheckOnly: true}, converted...); len(rules) > 0 {
		t.Errorf("checking the result: %v", rules)
	}
}

func TestAClassWaitsForItsTemplate(t *testing.T) {
	class, template := exampleClass(t)
	half, text, rules := filter(t, transform.Filter{}, class)
	if !slices.Equal(rules, []string{"class-template-unseen"}) || strings.Count(text, "controlplane.cluster.x-k8s.io/v1beta1") != 2 {
		t.Errorf("%v in\n%s", rules, text)
	}
	current, _, _ := filter(t, transform.Filter{}, template)
	if _, _, rules := filter(t, transform.Filter{CheckOnly: true}, half[0], current[0]); !slices.Equal(rules, []string{"not-converted"}) {
		t.Errorf("checking a class that still refers to v1beta1: %v", rules)
	}
	_, later, _ := filter(t, transform.Filter{}, half[0], current[0])
	if _, atOnce, _ := filter(t, transform.Filter{}, class, template); later != atOnce {
		t.Errorf("in two runs:\n%s\nin one:\n%s", later, atOnce)
	}
}
