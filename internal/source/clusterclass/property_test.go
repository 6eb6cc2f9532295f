package clusterclass_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/report"
)

var seeds = flag.Int("seeds", 40, "how many random classes to convert")

type tree = map[string]any

// Leaves of the outline of a spec.
const (
	arguments = "arguments"
	text      = "text"
	duration  = "duration"
	texts     = "texts"
	number    = "number"
	// An optional text, and the keys of a user, may be empty in v1beta1.
	optional = "optional"
	users    = "users"
	files    = "files"
)

var (
	registration = tree{"kubeletExtraArgs": arguments, "criSocket": optional}
	joinOutline  = tree{"nodeRegistration": registration, "discovery": tree{"timeout": duration}}
	configSpec   = tree{"joinConfiguration": joinOutline, "preKubeadmCommands": texts, "users": users, "files": files}
	controlPlane = tree{
		"kubeadmConfigSpec": tree{
			"clusterConfiguration": tree{
				"apiServer":  tree{"extraArgs": arguments, "timeoutForControlPlane": duration, "certSANs": texts},
				"scheduler":  tree{"extraArgs": arguments},
				"etcd":       tree{"local": tree{"extraArgs": arguments, "imageTag": optional}},
				"networking": tree{"dnsDomain": text},
			},
			"initConfiguration":  tree{"nodeRegistration": registration},
			"joinConfiguration":  joinOutline,
			"preKubeadmCommands": texts,
			"users":              users,
			"files":              files,
		},
		"machineTemplate":     tree{"nodeDrainTimeout": duration},
		"rolloutBefore":       tree{"certificatesExpiryDays": number},
		"remediationStrategy": tree{"retryPeriod": duration, "maxRetry": number},
	}
	argumentNames = []string{"audit", "bind", "cloud", "profiling", "v"}
	conditions    = []string{
		"", "", "", "{{ .a }}", "{{ if .b }}true{{ end }}", "{{ not .a }}", "{{ if and .b .c }}true{{ end }}",
		"{{ if .a }}{{ .c }}{{ else if .b }}true{{ end }}", "{{ if .words }}true{{ end }}",
	}
)

const variablesYAML = `
- {name: a, required: true, schema: {openAPIV3Schema: {type: boolean}}}
- {name: b, required: true, schema: {openAPIV3Schema: {type: boolean}}}
- {name: c, required: true, schema: {openAPIV3Schema: {type: boolean}}}
- {name: word, required: true, schema: {openAPIV3Schema: {type: string, minLength: 1}}}
- {name: tag, required: true, schema: {openAPIV3Schema: {type: string, default: v1}}}
- {name: words, required: true, schema: {openAPIV3Schema: {type: array, items: {type: string}, default: [x]}}}
- name: people
  required: true
  schema:
    openAPIV3Schema:
      type: array
      items:
        type: object
        required: [name]
        properties: {name: {type: string}, lockPassword: {type: boolean}, sshAuthorizedKeys: {type: array, items: {type: string}}}
- {name: wait, required: true, schema: {openAPIV3Schema: {type: string, default: 5m}}}
- {name: flags, required: true, schema: {openAPIV3Schema: {type: object, additionalProperties: {type: string}}}}`

func parseVariables() (variables []capi.Object) {
	must(0, yaml.Unmarshal([]byte(variablesYAML), &variables))
	return variables
}

// actions are the leaves that YAML cannot hold until the template has run, by the word that stands for each.
var actions = map[string][]string{
	"TEXTS": {
		"{{ toJson .words }}", `[{{ range .words }}"{{ . }}",{{ end }}]`,
		`{{ if hasPrefix "edge-" .builtin.cluster.name }}[]{{ else }}[x]{{ end }}`,
	},
	"OPTIONAL": {`"{{ .tag }}"`, "{{ .tag | quote }}"},
	"FLAG":     {"{{ .a }}", `{{ ne .builtin.cluster.name "edge-1" }}`},
	"PEOPLE":   {"{{ .people | toJson }}"},
}

type generator struct{ *rand.Rand }

func pick[T any](g generator, from []T) T { return from[g.IntN(len(from))] }

// value fills an outline. Where it may be dynamic, some leaves are actions.
func (g generator) value(outline any, dynamic bool) any {
	dynamicLeaf := dynamic && g.IntN(2) == 0
	switch outline {
	case text:
		return map[bool]string{true: "{{ .word }}", false: fmt.Sprint("w", g.IntN(9))}[dynamicLeaf]
	case duration:
		return map[bool]string{true: "{{ .wait }}", false: fmt.Sprint(1+g.IntN(9), "m")}[dynamicLeaf]
	case number:
		return 7 + g.IntN(9)
	case optional:
		return map[bool]any{true: "OPTIONAL", false: fmt.Sprint("w", g.IntN(9))}[dynamicLeaf]
	case users:
		if dynamicLeaf {
			return "PEOPLE"
		}
		return []any{tree{"name": "root", "sshAuthorizedKeys": g.value(texts, dynamic)}}
	case files:
		return []any{tree{"path": "/x", "append": map[bool]any{true: "FLAG", false: g.IntN(2) == 0}[dynamic]}}
	case texts:
		if dynamicLeaf {
			return "TEXTS"
		}
		return []any{g.value(text, dynamic), "x"}[g.IntN(3):]
	case arguments:
		fields := tree{}
		for range g.IntN(4) {
			fields[pick(g, argumentNames)] = g.value(text, dynamic)
		}
		return fields
	}
	fields := tree{}
	for _, key := range slices.Sorted(maps.Keys(outline.(tree))) {
		if g.IntN(3) > 0 {
			fields[key] = g.value(outline.(tree)[key], dynamic)
		}
	}
	return fields
}

// template puts some arguments in a branch, but never the first of a map, which would leave a null.
func (g generator) template(outline any) string {
	var b strings.Builder
	afterArgument := false
	for line := range strings.Lines(string(must(yaml.Marshal(g.value(outline, true))))) {
		name, _, _ := strings.Cut(strings.TrimSpace(line), ":")
		isArgument := slices.Contains(argumentNames, name)
		if isArgument && afterArgument && g.IntN(2) == 0 {
			line = "{{- if " + pick(g, []string{".a", ".c", "not .b"}) + " }}\n" + line + "{{- end }}\n"
		}
		for _, word := range slices.Sorted(maps.Keys(actions)) {
			line = strings.Replace(line, word, pick(g, actions[word]), 1)
		}
		b.WriteString(line)
		afterArgument = isArgument
	}
	return b.String()
}

func (g generator) operation(outline any) tree {
	path := "/spec/template/spec"
	for fields, ok := outline.(tree); ok && g.IntN(8) > 0; fields, ok = outline.(tree) {
		keys := slices.Sorted(maps.Keys(fields))
		key := pick(g, keys)
		if _, isRoot := fields["kubeadmConfigSpec"]; isRoot && g.IntN(2) == 0 {
			key = "kubeadmConfigSpec"
		}
		path, outline = path+"/"+key, fields[key]
	}
	op := pick(g, []string{"add", "add", "add", "add", "replace", "remove"})
	if outline == arguments && g.IntN(4) > 0 {
		path, outline = path+"/"+pick(g, argumentNames), text
	} else if outline == texts && g.IntN(2) > 0 {
		op, path, outline = "add", path+"/"+pick(g, []string{"-", "0"}), text
	}
	name, _ := outline.(string)
	variable := map[string]string{text: "word", duration: "wait", arguments: "flags", optional: "tag", texts: "words", users: "people"}[name]
	switch form := g.IntN(3); {
	case op == "remove":
		return tree{"op": op, "path": path}
	case form == 0 && variable != "":
		return tree{"op": op, "path": path, "valueFrom": tree{"variable": variable}}
	case form == 1:
		return tree{"op": op, "path": path, "valueFrom": tree{"template": g.template(outline)}}
	}
	return tree{"op": op, "path": path, "value": g.value(outline, false)}
}

func allVariables() []map[string]any {
	somebody := []any{tree{"name": "p", "lockPassword": false, "sshAuthorizedKeys": []any{}}, tree{"name": "q"}}
	var all []map[string]any
	for bits := range 8 {
		flags := tree{"bind": "1", "extra": "a: b"}
		if bits%3 == 1 {
			flags = tree{}
		}
		all = append(all, tree{
			"a": bits&1 > 0, "b": bits&2 > 0, "c": bits&4 > 0, "word": "given", "wait": "1h90s", "flags": flags,
			"words": [][]any{{}, {"p", "q"}}[bits/2%2], "people": [][]any{{}, somebody}[min(bits%3, 1)],
			"builtin": tree{"cluster": tree{"name": []string{"edge-1", "core-1"}[bits/4]}},
			"tag":     []string{"", "v2"}[bits%2], "cidr": []string{"10.0.0.0/8", "10.0.0.0/16"}[bits/4], "login": []tree{{}, {"issuer": "x"}, {"issuer": "x", "image": "y"}}[bits%3],
		})
	}
	return all
}

// variables mixes [allVariables]. Some or all of the values that can be empty are.
func (g generator) variables(allEmpty bool) map[string]any {
	all, mixed := allVariables(), tree{}
	for _, name := range slices.Sorted(maps.Keys(all[0])) {
		mixed[name] = pick(g, all)[name]
	}
	if allEmpty {
		maps.Copy(mixed, tree{"words": []any{}, "flags": tree{}, "a": false})
	}
	return mixed
}

// class returns a stream of a class and its templates. Each operation applies under some variables.
func (g generator) class() string {
	object := func(group, kind, name string, outline tree) capi.Object {
		return tree{"apiVersion": group + "/v1beta1", "kind": kind, "metadata": tree{"name": name}, "spec": tree{"template": tree{"spec": g.value(outline, false)}}}
	}
	templates := []capi.Object{
		object(capi.ControlPlaneGroup, "KubeadmControlPlaneTemplate", "main", controlPlane),
		object(capi.BootstrapGroup, "KubeadmConfigTemplate", "small", configSpec),
		object(capi.BootstrapGroup, "KubeadmConfigTemplate", "large", configSpec),
	}
	// v1beta1 requires this of a control plane's template.
	if spec := templates[0].Child("spec", "template", "spec"); spec["kubeadmConfigSpec"] == nil {
		spec["kubeadmConfigSpec"] = tree{"verbosity": 2}
	}
	ref := func(o capi.Object) tree {
		return tree{"ref": tree{"apiVersion": o.APIVersion(), "kind": o.Kind(), "name": o.Name()}}
	}
	foreign := func(kind string) tree {
		return tree{"ref": tree{"apiVersion": capi.InfrastructureGroup + "/v1beta1", "kind": kind, "name": "other"}}
	}
	var workers, variables, patches []any
	for _, o := range templates[1:] {
		workers = append(workers, tree{"class": o.Name(), "template": tree{"bootstrap": ref(o), "infrastructure": foreign("TestMachineTemplate")}})
	}
	must(0, yaml.Unmarshal([]byte(variablesYAML), &variables))
	spec := tree{
		"infrastructure": foreign("TestClusterTemplate"), "variables": variables, "workers": tree{"machineDeployments": workers},
		"controlPlane": tree{"ref": ref(templates[0])["ref"], "machineInfrastructure": foreign("TestMachineTemplate")},
	}
	class := capi.Object{"apiVersion": capi.CoreGroup + "/v1beta1", "kind": "ClusterClass", "metadata": tree{"name": "random"}, "spec": spec}

	for i := range 2 + g.IntN(5) {
		targets, outline, match := templates[:1], controlPlane, tree{"controlPlane": true}
		if g.IntN(3) == 0 {
			targets, outline, match = templates[1:], configSpec, tree{"machineDeploymentClass": tree{"names": []any{"*"}}}
		}
		definition := tree{"selector": tree{"apiVersion": targets[0].APIVersion(), "kind": targets[0].Kind(), "matchResources": match}}
		p := tree{"name": fmt.Sprint("patch", i), "definitions": []any{definition}}
		spec["patches"] = append(slices.Clip(patches), p)
		var operations []any
		for tries, wanted := 0, 1+g.IntN(3); tries < 20 && len(operations) < wanted; tries++ {
			definition["jsonPatches"] = append(slices.Clip(operations), g.operation(outline))
			if !slices.ContainsFunc(targets, func(o capi.Object) bool { _, err := patch(class, o, allVariables()[6]); return err != nil }) {
				operations = definition["jsonPatches"].([]any)
			}
		}
		if condition := pick(g, conditions); condition != "" {
			p["enabledIf"] = condition
		}
		if definition["jsonPatches"] = operations; len(operations) > 0 {
			patches = append(patches, p)
		}
	}
	spec["patches"] = patches
	stream := string(must(yaml.Marshal(class)))
	for _, o := range templates {
		stream += "---\n" + string(must(yaml.Marshal(o)))
	}
	return stream
}

func hasNull(o capi.Object) bool { return strings.Contains(fmt.Sprint(o.Child("spec")), "<nil>") }

// checkPatched compares each template, patched and then converted, with the same converted and then patched.
// The second is taken as the API server stores it, so an empty value that it keeps is a difference.
func checkPatched(t *testing.T, before, after string, variables map[string]any) (compared int) {
	t.Helper()
	olds, news := parse(before), parse(after)
	for i, old := range olds {
		if !strings.HasPrefix(old.Kind(), "Kubeadm") {
			continue
		}
		patched, err := patch(olds[0], old, variables)
		if err != nil || hasNull(patched) {
			continue // It did not work at v1beta1.
		}
		converted, err := old.Type().Up(patched)
		if err != nil {
			continue
		}
		current := old.Type().Current
		want := must(current.Normalize(converted))
		if strategy := want.Child("spec", "template", "spec", "rollout", "strategy"); strategy != nil {
			strategy["type"] = "RollingUpdate"
		}
		if a := current.Admit(want); len(a.Invalid) > 0 {
			continue
		}
		got, err := patch(news[0], news[i], variables)
		if err != nil {
			t.Fatalf("%s with %v: %v\n%s\n=====\n%s", old.Name(), variables, err, before, after)
		}
		if a := current.Admit(got); len(a.Invalid)+len(a.Unknown) > 0 {
			t.Fatalf("%s with %v is refused: %v\n%s\n=====\n%s", old.Name(), variables, a, before, after)
		}
		if diff := cmp.Diff(want.At("spec", "template"), got.At("spec", "template")); diff != "" {
			t.Fatalf("%s with %v, -want +got:\n%s\n%s\n=====\n%s", old.Name(), variables, diff, before, after)
		}
		compared++
	}
	return compared
}

// excuses reports whether a finding says that a class is not converted, or may roll Machines on today's release.
func excuses(f report.Finding) bool {
	return f.Severity == report.Error || f.Rolls && f.Rule != catalog.DependsOnRelease.Name
}

func TestPatchingAndConvertingCommute(t *testing.T) {
	left, compared := 0, 0
	for seed := range *seeds {
		before := generator{rand.New(rand.NewPCG(uint64(seed), 0))}.class()
		result := convert(before)
		if again := convert(result.Text); again.Text != result.Text {
			t.Fatalf("seed %d: a second run changes\n%s", seed, result.Text)
		}
		if i := slices.IndexFunc(result.Findings, excuses); i >= 0 {
			// Random patches often empty a whole template, which v1beta2 cannot express.
			if !strings.Contains(result.Findings[i].Message, "leave nothing of the template") {
				t.Logf("seed %d: %s", seed, result.Findings[i].Message)
				left++
			}
			continue
		}
		for _, variables := range allVariables() {
			compared += checkPatched(t, before, result.Text, variables)
		}
	}
	t.Logf("%d of %d classes were not converted or may roll; %d patched templates were compared", left, *seeds, compared)
	if left > *seeds/20 || compared < 10**seeds {
		t.Error("too few were converted and compared")
	}
}
