package clusterclass_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass"
	"github.com/capi-migrate/capi-migrate/report"
)

// switchedClass has a boolean variable for each patch, which enables one operation.
func switchedClass(count int, operation func(i int) string) string {
	var variables string
	var patches []string
	for i := range count {
		variables += "  - " + variable(fmt.Sprint("enableOption", i), "{type: boolean}") + "\n"
		patches = append(patches, when(fmt.Sprintf("{{ if .enableOption%d }}true{{ end }}", i), operation(i)))
	}
	return strings.Replace(class(patches...), "  patches:\n", variables+"  patches:\n", 1)
}

func TestManyArgumentPatchesAreGathered(t *testing.T) {
	const count = 24
	sets := func(i int) string { return set(fmt.Sprintf("%s/flag-%d", flagsAt, i*7%count), fmt.Sprint("v", i)) }
	for name, c := range map[string]struct {
		template  string
		operation func(i int) string
		// mostTimes is how often the class may name one argument.
		mostTimes int
	}{
		"beside the template's": {profiled, sets, 1},
		"in a list that is empty": {"{imageRepository: r}", func(i int) string {
			if i == 0 {
				return set(flagsAt, "{}")
			}
			return sets(i)
		}, 4},
		"with overrides and a removal": {profiled, func(i int) string {
			if i == 12 {
				return "{op: remove, path: " + flagsAt + "/bind}"
			}
			return write(fmt.Sprintf("%s/flag-%d", flagsAt, i%20), fmt.Sprintf("v%d-{{ .wait }}", i))
		}, 2},
		"after the whole list is replaced": {profiled, func(i int) string {
			if i == 3 {
				return set(flagsAt, "{a: b, z: b}")
			}
			return sets(i)
		}, 4},
	} {
		t.Run(name, func(t *testing.T) {
			before := switchedClass(count, c.operation) + controlPlaneTemplate(c.template)
			result := convert(before)
			for _, rule := range rulesOf(result.Findings) {
				if rule != "class-arguments-restated" {
					t.Fatalf("%v in\n%s", result.Findings, result.Text)
				}
			}
			if times := strings.Count(result.Text, "name: flag-11\n"); times == 0 || times > c.mostTimes {
				t.Errorf("an argument is there %d times:\n%s", times, result.Text)
			}
			random, compared := rand.New(rand.NewPCG(1, 2)), 0
			for round := range 20 {
				variables := tree{"wait": "5m"}
				for i := range count {
					variables[fmt.Sprint("enableOption", i)] = i == 0 || random.IntN(19) < round
				}
				compared += checkPatched(t, before, result.Text, variables)
			}
			if compared < 10 {
				t.Errorf("compared only %d times", compared)
			}
		})
	}
}

func TestATemplateThatWouldBeTooLongIsNamedAsTheCause(t *testing.T) {
	long := func(i int) string { return set(fmt.Sprintf("%s/flag-%d", flagsAt, i), strings.Repeat("x", 1000)) }
	findings := convert(switchedClass(12, long) + controlPlaneTemplate(profiled)).Findings
	if len(findings) != 1 || findings[0].Severity != report.Error ||
		!strings.Contains(findings[0].Message, "template of patch patch11Arguments: may not be more than 10240") {
		t.Errorf("findings = %v", findings)
	}
}

// rare has a branch that only a Cluster reaches, whose word is x.
const rare = `{{ if eq (sha1sum .word | trunc 6) "11f6ad" }}{{ .tag }}{{ else }}fixed{{ end }}`

// What is remembered of one copy of a class must not decide for a copy with other Clusters or templates.
func TestCopiesOfAClassComeOutAsEachDoesAlone(t *testing.T) {
	patches := class(when("", set(flagsAt+"/cloud", "x"), write(flagsAt+"/v", rare)))
	var sources []clusterclass.Source
	for i, c := range []struct{ template, variables string }{
		{profiled, "{name: word, value: other}"},
		{profiled, "{name: word, value: x}, {name: tag, value: t}"},
		{profiled, "{name: word, value: x}, {name: tag, value: '1'}"},
		{"{apiServer: {extraArgs: {a: b}}}", "{name: word, value: other}"},
		{profiled, "{name: word, value: other}"},
	} {
		text := patches + controlPlaneTemplate(c.template) + clusterWith("name: demo", "variables: ["+c.variables+"]", "name: p")
		text = strings.ReplaceAll(text, "metadata: {name: demo}", fmt.Sprintf("metadata: {name: demo, namespace: n%d}", i))
		text = manifest.Convert(providers.Builtin(), "", text, manifest.Options{}).Text
		sources = append(sources, clusterclass.Source{Name: fmt.Sprint(i), Text: text})
	}
	shared, outcomes := clusterclass.NewLibrary(providers.Builtin(), sources...), map[string]bool{}
	for _, s := range sources {
		got := clusterclass.Convert(s.Name, s.Text, shared)
		want := clusterclass.Convert(s.Name, s.Text, clusterclass.NewLibrary(providers.Builtin(), s))
		if !reflect.DeepEqual(got, want) {
			t.Errorf("copy %s: got %v, want %v", s.Name, got, want)
		}
		outcomes[fmt.Sprint(rulesOf(got.Findings))] = true
	}
	if len(outcomes) < 3 {
		t.Errorf("the copies hardly differ: %v", outcomes)
	}
}
