package clusterclass_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
	"github.com/capi-migrate/capi-migrate/report"
)

const (
	classHead = `apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata: {name: demo}
spec:
  infrastructure:
    ref: {apiVersion: example.com/v1, kind: OtherTemplate, name: other}
  controlPlane:
    ref: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, name: demo}
  variables:
  - {name: a, required: true, schema: {openAPIV3Schema: {type: boolean}}}
  - {name: b, required: true, schema: {openAPIV3Schema: {type: boolean}}}
  - {name: word, required: true, schema: {openAPIV3Schema: {type: string}}}
  - {name: wait, required: true, schema: {openAPIV3Schema: {type: string, default: 5m}}}
  - {name: flags, required: true, schema: {openAPIV3Schema: {type: object, additionalProperties: {type: string}, default: {}}}}
  - {name: tag, required: true, schema: {openAPIV3Schema: {type: string, default: ""}}}
  - {name: cidr, required: true, schema: {openAPIV3Schema: {type: string}}}
  - {name: login, required: true, schema: {openAPIV3Schema: {type: object, properties: {issuer: {type: string}, image: {type: string}}}}}
  patches:
`
	selector = "{apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, matchResources: {controlPlane: true}}"
	config   = "/spec/template/spec/kubeadmConfigSpec/clusterConfiguration"
	flagsAt  = config + "/apiServer/extraArgs"
	filesAt  = "/spec/template/spec/kubeadmConfigSpec/files"
	profiled = "{apiServer: {extraArgs: {bind: here, profiling: 'false'}}}"
)

func controlPlaneTemplate(clusterConfiguration string) string {
	return `---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlaneTemplate
metadata: {name: demo}
spec:
  template:
    spec:
      kubeadmConfigSpec:
        verbosity: 2
        clusterConfiguration: ` + clusterConfiguration + "\n"
}

// when makes a patch.
func when(condition string, operations ...string) string {
	return fmt.Sprintf("  - name: NAME\n    enabledIf: %q\n    definitions:\n    - selector: %s\n      jsonPatches:\n      - %s\n",
		condition, selector, strings.Join(operations, "\n      - "))
}

func set(path, value string) string {
	return fmt.Sprintf("{op: add, path: %q, value: %s}", path, value)
}

func write(path, template string) string {
	return fmt.Sprintf("{op: add, path: %q, valueFrom: {template: %q}}", path, template)
}

func class(patches ...string) string {
	text := classHead
	for i, p := range patches {
		text += strings.Replace(strings.Replace(p, "NAME", fmt.Sprint("patch", i), 1), "    enabledIf: \"\"\n", "", 1)
	}
	return text
}

func manyFiles() []string {
	var patches []string
	for i := range 6 {
		condition := fmt.Sprintf(`{{ if and .a (ne .word "a name that makes condition %d long") }}true{{ end }}`, i)
		patches = append(patches, when(condition, set(filesAt+"/-", fmt.Sprintf("{path: /%d, content: x}", i))))
	}
	return patches
}

func rulesOf(findings []report.Finding) []string {
	var names []string
	for _, f := range findings {
		if f.Severity != report.Info && f.Rule != "depends-on-release" {
			names = append(names, f.Rule)
		}
	}
	return names
}

func TestRewritesMeanTheSame(t *testing.T) {
	for name, c := range map[string]struct {
		template string
		patches  []string
		want     []string
	}{
		"a name in the middle": {profiled, []string{when("", set(flagsAt+"/cloud", "x"))}, []string{"class-arguments-restated"}},
		"the same name under two conditions": {"{imageRepository: r}",
			[]string{when("{{ .a }}", set(flagsAt, "{v: '1'}")), when("{{ .b }}", set(flagsAt+"/v", "'2'"))}, nil},
		"the last argument removed, under another condition": {"{imageRepository: r}",
			[]string{when("{{ .a }}", set(flagsAt, "{v: '1'}")), when("{{ .b }}", "{op: remove, path: "+flagsAt+"/v}")}, nil},
		"a map that may be empty": {profiled, []string{when("", "{op: add, path: "+flagsAt+", valueFrom: {variable: flags}}")}, nil},
		"a map as JSON":           {profiled, []string{when("", write(flagsAt, "{{ toJson .flags }}"))}, nil},
		"a map as JSON inside":    {profiled, []string{when("{{ if .flags }}true{{ end }}", write(config+"/apiServer", "extraArgs: {{ .flags | toJson }}"))}, nil},
		"defaults that a map overrides, and a later argument": {profiled, []string{
			when("", write(flagsAt, "bind: default # unless set\n{{- range $k, $v := .flags }}\n{{ $k }}: {{ $v | quote }}\n{{- end }}\n")),
			when("{{ .a }}", write(flagsAt+"/extra", "is-{{ .word }}"))}, nil},
		"a range on one line": {profiled, []string{when("{{ if .flags }}true{{ end }}",
			write(flagsAt, "{{ range $k, $v := .flags }}{{ $k }}: {{ $v | quote }}\n{{ end }}"))}, nil},
		"branches that trim the next line": {profiled, []string{when("",
			write(flagsAt, "a: x\n{{ if .a -}}\nv: one\n{{- else -}}\nv: two\n{{- end }}\n"))}, nil},
		"a block scalar with a branch": {profiled, []string{when("",
			write(flagsAt, "v: |\n  first\n{{- if .a }}\n  second\n{{- end }}\n  third\n"))}, nil},
		"a condition of its own words":      {"{imageRepository: r}", []string{when("{{ $on := .a }}{{ $on }}", set(config+"/etcd/local", "{imageTag: x}"))}, nil},
		"a duration":                        {profiled, []string{when("", write(config+"/apiServer/timeoutForControlPlane", "{{ .wait }}"))}, nil},
		"a map as pretty JSON, built first": {profiled, []string{when("", write(flagsAt, "{{- $all := merge .flags (dict \"v\" \"2\") }}\n{{ toPrettyJson $all }}\n"))}, nil},
		"an empty map as JSON inside":       {profiled, []string{when("", write(config+"/apiServer", "certSANs: [x]\nextraArgs: {{ toJson .flags }} # any\n"))}, nil},
		"a branch that writes an empty map": {profiled, []string{when("",
			write(flagsAt, "{{- if .a }}\nv: x\n{{- else }}\n{}\n{{- end }}\n"))}, nil},
		"a branch that overrides a name":             {profiled, []string{when("", write(flagsAt, "v: one\n{{- if .a }}\nv: two\n{{- end }}\n"))}, nil},
		"an empty string beside other fields":        {profiled, []string{when("", write(config+"/etcd", "local:\n  dataDir: /x\n  imageTag: \"{{ .tag }}\"\n"))}, nil},
		"an empty block scalar in an item":           {profiled, []string{when("", write(filesAt, "- path: /x\n  content: |\n    {{ .tag }}\n  owner: root\n"))}, nil},
		"an empty string under a constant condition": {profiled, []string{when("true", "{op: add, path: "+config+"/imageRepository, valueFrom: {variable: tag}}")}, nil},
		"an empty string once the patch is off": {profiled, []string{
			when("{{ if .word }}true{{ end }}", set(flagsAt+"/v", "x")), when("", write(config+"/dns", "imageRepository: r\nimageTag: {{ .word | quote }}"))}, nil},
		"an empty string in an object that is partly set": {profiled, []string{when("{{ if .login.issuer }}true{{ end }}",
			write(config+"/dns", "imageRepository: r\nimageTag: {{ .login.image | default \"\" | quote }}"))}, nil},
		"nested conditions that share a parent": {profiled, []string{
			when("{{ if .a }}{{ if .b }}true{{ end }}{{ end }}", set(config+"/dns/imageTag", "x")),
			when("{{ with .login }}{{ if .issuer }}true{{ end }}{{ end }}", set(config+"/dns/imageRepository", "x"))}, nil},
		"more conditions than an enabledIf holds": {profiled, append([]string{when("", set(filesAt, "[]"))}, manyFiles()...), nil},
		"a template that fails on made-up values": {profiled, []string{
			when("", write(filesAt, "- {path: /x, content: 'mask {{ index (splitList \"/\" .cidr) 1 }}'}")), when("{{ .a }}", set(flagsAt+"/v", "x"))}, nil},
		"a condition that fails on made-up values": {profiled, []string{
			when(`{{ eq (index (splitList "/" .cidr) 1) "8" }}`, set(config+"/dns/imageTag", "x")), when("{{ .a }}", set(config+"/dns/imageRepository", "x"))}, nil},
		"conditions of their own words that share parents": {profiled, []string{
			when("{{ $on := .a }}{{ $on }}", set(config+"/etcd/local", "{imageTag: x}"), set(config+"/scheduler/extraArgs/v", "x")),
			when("{{ $on := .b }}{{ $on }}", set(config+"/etcd/local", "{dataDir: x}"), set(config+"/scheduler/extraArgs/w", "x"))}, nil},
		"an argument that loops": {profiled, []string{when("", write(flagsAt+"/v", "{{- range $k, $v := .flags }}{{ $k }},{{ end }}last"))}, nil},
		"arguments with loops of their own, on top of a map": {profiled, []string{
			when("", "{op: add, path: "+flagsAt+", valueFrom: {variable: flags}}"),
			when("{{ .a }}", write(flagsAt+"/bind", "{{- range $name, $_ := .flags }}\n{{- $name }},\n{{- end }}{{ .word }}\n")),
			when("{{ .b }}", write(flagsAt+"/cloud", "{{ if .a }}one{{ else }}two{{ end }}"))}, nil},
		"labels that may be empty, alone in their parent": {profiled, []string{when("",
			write("/spec/template/spec/machineTemplate", "metadata:\n  labels: {{ toJson .flags }}\nnodeDrainTimeout: 1m\n"))}, nil},
		"a duration in parts": {profiled, []string{when("", write(config+"/apiServer/timeoutForControlPlane", "{{ len .word }}m30s"))}, nil},
		"a field that moves, after a branch": {profiled, []string{when("",
			write(config+"/apiServer", "extraArgs:\n  v: x\n  {{- if .a }}\n  w: x\n  {{- end }}\n# Slow disks.\ntimeoutForControlPlane: 9m\ncertSANs: [x]\n"))}, nil},
		"a field that goes, after a branch": {profiled, []string{when("",
			write(config, "{{- if .a }}\nimageRepository: r\n{{- end }}\nclusterName: demo\ncertificatesDir: /x\n"))}, []string{"field-removed"}},
		"a timeout that a later patch takes back": {"{apiServer: {timeoutForControlPlane: 9m}}",
			[]string{when("{{ .a }}", set(config+"/apiServer", "{certSANs: [x]}"))}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			before := class(c.patches...) + controlPlaneTemplate(c.template)
			result := convert(before)
			if got := rulesOf(result.Findings); !slices.Equal(got, c.want) {
				t.Fatalf("findings = %v, want %v\n%s", result.Findings, c.want, result.Text)
			}
			compared := 0
			for _, variables := range allVariables() {
				compared += checkPatched(t, before, result.Text, variables)
			}
			if compared == 0 || strings.Contains(result.Text, "x-k8s.io/v1beta1") {
				t.Errorf("compared %d templates of\n%s", compared, result.Text)
			}
		})
	}
}

func TestWhatCannotBeConvertedStays(t *testing.T) {
	for name, c := range map[string]struct {
		patches []string
		says    string
	}{
		"a moved field in a branch": {[]string{when("", write(config+"/apiServer", "{{- if .a }}\ntimeoutForControlPlane: 1m\n{{- end }}\ncertSANs: [x]"))}, "timeoutForControlPlane moves"},
		"a variable in the path":    {[]string{when("", set(flagsAt+"/${NAME}", "x"))}, "a variable in the path"},
		"a duration in a variable":  {[]string{when("", set(config+"/apiServer/timeoutForControlPlane", "'${T:=5m}'"))}, "needs a number of seconds"},
		"conditions that cannot be joined": {[]string{
			when("{{ $on := .a }}{{ $on }}", set(config+"/etcd/local", "{imageTag: x}")),
			when("{{ $on := .b }}{{ $on }}", "{op: remove, path: "+config+"/etcd}")}, "depends on other patches"},
		"a template that is emptied":     {[]string{when("{{ .a }}", set("/spec/template/spec/kubeadmConfigSpec", "{}"))}, "leave nothing of the template"},
		"a range inside a flow mapping":  {[]string{when("", write(flagsAt, `{ {{- range $k, $v := .flags }}"{{ $k }}": "{{ $v }}", {{ end }}"a": "b" }`))}, "begins or ends inside a field"},
		"an operation without a value":   {[]string{when("", "{op: add, path: /spec/template}")}, "lacks its path or its value"},
		"a template that does not parse": {[]string{when("", write(flagsAt, "{{ if .a }}"))}, "cannot be rewritten"},
	} {
		t.Run(name, func(t *testing.T) {
			before := class(c.patches...) + controlPlaneTemplate(profiled)
			result := convert(before)
			if len(result.Findings) != 1 || result.Findings[0].Severity != report.Error || !strings.Contains(result.Findings[0].Message, c.says) {
				t.Errorf("findings = %v, want one error that says %q", result.Findings, c.says)
			}
			if plain := manifest.Convert(providers.Builtin(), "", before, manifest.Options{}); result.Text != plain.Text {
				t.Errorf("the patches changed:\n%s", result.Text)
			}
		})
	}
}

func TestAnArgumentThatIsNoStringIsQuoted(t *testing.T) {
	after := parse(convert(class(when("", write(flagsAt, "a: {{ .a }}\nb: {{ .word }}"))) + controlPlaneTemplate(profiled)).Text)
	got := after[0].Children("spec", "patches")[0].Children("definitions")[0].Children("jsonPatches")[0].Text("valueFrom", "template")
	if !strings.Contains(got, "value: {{ .a | quote }}") {
		t.Errorf("got %s", got)
	}
}

func TestAParentOfNothingButAnEmptyFieldIsSkipped(t *testing.T) {
	template := "metadata:\n  labels: {{ toJson .flags }}\nnodeDrainTimeout: 1m\n"
	after := convert(class(when("", write("/spec/template/spec/machineTemplate", template))) + controlPlaneTemplate(profiled)).Text
	got := parse(after)[0].Children("spec", "patches")[0].Children("definitions")[0].Children("jsonPatches")[0].Text("valueFrom", "template")
	if !strings.HasPrefix(got, "{{- if .flags }}\nmetadata:\n  labels: {{ toJson .flags }}\n{{- end }}\n") {
		t.Errorf("got\n%s", got)
	}
}

func TestCommentsFollowAFieldOutOfATemplate(t *testing.T) {
	template := "certSANs: [x]\n# Slow disks.\ntimeoutForControlPlane: {{ .wait }} # at least\n"
	after := convert(class(when("", write(config+"/apiServer", template))) + controlPlaneTemplate(profiled)).Text
	if !strings.Contains(after, "      # Slow disks.\n      # at least\n      - op: add\n") || !strings.Contains(after, "template: |\n            certSANs: [x]\n      #") {
		t.Errorf("got\n%s", after)
	}
}

func TestReplacingAnOldDefaultBecomesAnAdd(t *testing.T) {
	result := convert(class(when("", "{op: replace, path: /spec/template/spec/kubeadmConfigSpec/format, value: ignition}")) + controlPlaneTemplate(profiled))
	if len(result.Findings) > 0 || !strings.Contains(result.Text, "{op: add, path: /spec/template/spec/kubeadmConfigSpec/format,") {
		t.Errorf("%v in\n%s", result.Findings, result.Text)
	}
}

func TestARestatedListNamesEachArgumentOnce(t *testing.T) {
	after := parse(convert(class(
		when("{{ .a }}", set(flagsAt+"/cloud", "x"), set(flagsAt+"/cloud-config", "x")),
		when("{{ .b }}", set(flagsAt+"/max", "x")),
		when("{{ if .tag }}true{{ end }}", set(flagsAt+"/kubelet", "x")),
	) + controlPlaneTemplate(profiled)).Text)
	got := after[0].Children("spec", "patches")[2].Children("definitions")[0].Children("jsonPatches")[0].Text("valueFrom", "template")
	const want = `- name: bind
  value: here
{{- if .a }}
- name: cloud
  value: x
- name: cloud-config
  value: x
{{- end }}
- name: kubelet
  value: x
{{- if .b }}
- name: max
  value: x
{{- end }}
- name: profiling
  value: 'false'
`
	if got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestNoParentIsMadeThroughAListIndex(t *testing.T) {
	addKey := when("", set(usersAt+"/0/sshAuthorizedKeys/-", "key"))
	for name, first := range map[string]string{
		"a list under a condition":   when("{{ .a }}", set(usersAt, "[{name: p, sshAuthorizedKeys: [k]}]")),
		"a list that may be empty":   when("", write(usersAt, "{{- range .list }}\n- name: p\n  sshAuthorizedKeys: [k]\n{{- end }}\n")),
		"an item with an empty list": when("", set(usersAt, "[{name: q}]"), set(usersAt+"/0", "{name: p, sshAuthorizedKeys: []}")),
	} {
		t.Run(name, func(t *testing.T) {
			before := guardedClass([]string{first, addKey}, profiled)
			result := convert(before)
			if len(rulesOf(result.Findings)) > 0 || strings.Contains(result.Text, "Parents") {
				t.Fatalf("%v in\n%s", result.Findings, result.Text)
			}
			if checkPatched(t, before, result.Text, tree{"a": true, "list": []any{"x"}}) == 0 {
				t.Errorf("compared nothing of\n%s", result.Text)
			}
		})
	}
}

func TestAnOperationOnTheWholeSpecDependsOnTheRelease(t *testing.T) {
	patches := class(when("", set(config+"/imageRepository", "r")))
	empty := strings.Replace(controlPlaneTemplate("{}"), "        verbosity: 2\n", "", 1)
	for template, want := range map[string]bool{empty: true, controlPlaneTemplate("{}"): false} {
		result := convert(patches + template)
		path := parse(result.Text)[0].Children("spec", "patches")[0].Children("definitions")[0].Children("jsonPatches")[0].Text("path")
		warns := slices.ContainsFunc(result.Findings, func(f report.Finding) bool {
			return f.Rule == "depends-on-release" && strings.Contains(f.Message, "v1.12.1")
		})
		if warns != want || (path == "/spec") != want {
			t.Errorf("%v in\n%s", result.Findings, result.Text)
		}
	}
}

func TestADictionaryPrintsWhatTheMapPrinted(t *testing.T) {
	const entries = "{{- range $k, $v := .flags }}\n{{ $k }}: \"{{ $v }}\"\n{{- end }}\n"
	for name, c := range map[string]struct {
		patches    []string
		mayBeUnset bool
	}{
		"an optional variable":      {always(write(flagsAt, entries+`v: "is-{{ .optional }}"`)), true},
		"a missing entry":           {always(write(flagsAt, entries+`v: is-{{ index .flags "aa" }}`)), true},
		"a field inside a with":     {always(write(flagsAt, entries+"{{- with .image }}\nv: \"{{ .imageTag }}\"\n{{- end }}\n")), true},
		"a later patch":             {[]string{when("", copyTo(flagsAt, "flags")), when("", write(flagsAt+"/v", "is-{{ .optional }}"))}, true},
		"values that are there":     {always(write(flagsAt, entries+`v: is-{{ .text }}-{{ .optional | default "x" }}`)), false},
		"a variable that is tested": {always(write(flagsAt, entries+"{{- if .optional }}\nv: is-{{ .optional }}\n{{- end }}\n")), false},
		"a template that has $args": {always(write(flagsAt, "{{- $args := .flags }}\nv: x\n{{- range $k, $v := $args }}\n{{ $k }}: {{ $v | quote }}\n{{- end }}\n")), false},
	} {
		t.Run(name, func(t *testing.T) {
			before := guardedClass(c.patches, profiled)
			result := convert(before)
			if len(rulesOf(result.Findings)) > 0 || strings.Contains(result.Text, "<no value>") != c.mayBeUnset {
				t.Fatalf("%v in\n%s", result.Findings, result.Text)
			}
			compared := 0
			for _, variables := range edgeValues() {
				variables["flags"] = tree{"zz": "z"}
				if variables["b"] == true {
					variables["flags"] = tree{"aa": "", "v": "3"}
				}
				compared += checkPatched(t, before, result.Text, variables)
			}
			if compared == 0 {
				t.Errorf("compared nothing of\n%s", result.Text)
			}
		})
	}
}

func TestOrderWarningNamesTheVariables(t *testing.T) {
	branches := "c: |\n  x\n{{- if and .a .b }}\nb: x\nd: x\n{{- end }}\n" // A block scalar rules out a dictionary.
	result := convert(class(when("", write(flagsAt, branches))) + controlPlaneTemplate(profiled))
	if !strings.Contains(fmt.Sprint(result.Findings), "changes its order with the variables a, b set") {
		t.Errorf("findings = %v", result.Findings)
	}
}

func TestAnArgumentThatMayClashIsReported(t *testing.T) {
	result := convert(class(
		when("", write(config+"/apiServer", "certSANs: [x]\nextraArgs:\n  {{ .word }}: x\n")),
		when("", set(flagsAt+"/v", "x")),
	) + controlPlaneTemplate(profiled))
	if got := rulesOf(result.Findings); !slices.Contains(got, "class-argument-clash") || slices.Contains(got, "class-patch-left") {
		t.Errorf("findings = %v", result.Findings)
	}
}

func TestChoosesAmongTemplatesOfOneName(t *testing.T) {
	text := manifest.Convert(providers.Builtin(), "", class(when("", set(flagsAt+"/cloud", "x"))), manifest.Options{}).Text
	early, late := controlPlaneTemplate("{apiServer: {extraArgs: {a: x}}}"), controlPlaneTemplate("{apiServer: {extraArgs: {z: x}}}")
	for name, c := range map[string]struct {
		sources []clusterclass.Source
		want    string
	}{
		"the one in its folder": {[]clusterclass.Source{{Name: "a/t.yaml", Text: early}, {Name: "b/t.yaml", Text: late}}, "extraArgs/-"},
		"two that disagree":     {[]clusterclass.Source{{Name: "b/t.yaml", Text: early}, {Name: "c/t.yaml", Text: late}}, "several different"},
		"unsorted at v1beta2": {[]clusterclass.Source{{Name: "t.yaml", Text: strings.Replace(
			controlPlaneTemplate("{apiServer: {extraArgs: [{name: b, value: x}, {name: a, value: x}]}}"), "v1beta1", "v1beta2", 1)}}, "class-template-differs"},
		"a variable that only its file may have": {[]clusterclass.Source{{Name: "t.yaml",
			Text: controlPlaneTemplate("{apiServer: {extraArgs: {a: '${A}', z: x}}}")}}, "class-argument-order"},
	} {
		result := clusterclass.Convert("a/class.yaml", text, clusterclass.NewLibrary(providers.Builtin(), c.sources...))
		if got := fmt.Sprint(result.Text, result.Findings); !strings.Contains(got, c.want) {
			t.Errorf("%s: want %q in\n%s", name, c.want, got)
		}
	}
}

func TestAnyWayOfSavingGivesTheSameClass(t *testing.T) {
	plain := string(must(os.ReadFile("../../../testdata/before/clusterclass/arguments.yaml")))
	want := string(must(json.Marshal(parse(convert(plain).Text))))

	crlf := convert(strings.ReplaceAll(plain, "\n", "\r\n")).Text
	if strings.ReplaceAll(convert(plain).Text, "\n", "\r\n") != crlf {
		t.Errorf("with CRLF:\n%q", crlf)
	}
	list := convert(string(must(json.MarshalIndent(tree{"apiVersion": "v1", "kind": "List", "items": parse(plain)}, "", "  ")))).Text
	var decoded struct{ Items []capi.Object }
	if err := json.Unmarshal([]byte(list), &decoded); err != nil || string(must(json.Marshal(decoded.Items))) != want {
		t.Errorf("as a JSON list: %v\n%s", err, list)
	}
}

func TestAnchorsStay(t *testing.T) {
	before := class(when("", set(flagsAt+"/v", "x")), when("", set(flagsAt+"/w", "x"))) + controlPlaneTemplate(profiled)
	before = strings.Replace(strings.Replace(before, selector, "&cp FIRST", 1), selector, "*cp", 1)
	after := convert(strings.Replace(before, "FIRST", selector, 1)).Text
	if !strings.Contains(after, "selector: *cp") || strings.Contains(after, "v1beta1") {
		t.Errorf("got\n%s", after)
	}
}

// TestProveFindsMistakes spoils a good conversion in the ways that hand migrations go wrong.
func TestProveFindsMistakes(t *testing.T) {
	before := class(when("{{ .a }}", set(flagsAt+"/v", "high")), when(`{{ eq .word "rare" }}`, set(config+"/dns/imageTag", "tag"))) + controlPlaneTemplate(profiled)
	after := convert(before).Text
	if problems := patching.Prove(providers.Builtin(), parse(before), parse(after)); len(problems) > 0 {
		t.Fatalf("the good conversion: %v", problems)
	}
	if problems := verify.Compare(providers.Builtin().For(parse(before)[0].APIVersion(), parse(before)[0].Kind()), parse(before)[0], patching.Aligned(providers.Builtin(), parse(before)[0], parse(after)[0])); len(problems) > 0 {
		t.Fatalf("the rest of the class: %v", problems)
	}
	for name, c := range map[string]struct{ old, spoiled, want string }{
		"a selector left behind": {"selector: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2", "selector: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1", "class-patch-left"},
		"the old path":           {"extraArgs/-", "extraArgs/v", "class-patch-left"},
		"another value":          {"high", "low", "class-patch-left"},
		"a name twice":           {"name: v,", "name: bind,", "class-patch-left"},
		"a missing parent":       {`/dns", value: {imageTag: tag}`, `/dns/imageTag", value: tag`, "class-patch-left"},
		"a lost condition":       {"{{ .a }}", "true", "class-patch-left"},
		"a changed template":     {"here", "there", "class-patch-left"},
		"the wrong end":          {"extraArgs/-", "extraArgs/0", "class-argument-order"},
	} {
		problems := patching.Prove(providers.Builtin(), parse(before), parse(strings.Replace(after, c.old, c.spoiled, 1)))
		if len(problems) != 1 || problems[0].Rule != c.want {
			t.Errorf("%s: got %v, want %s in\n%s", name, problems, c.want, after)
		}
	}
}

// FuzzTemplate looks for a template on which the rewrite panics, or that a second run changes.
func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{
		"extraArgs:\n  {{- if .a }}\n  b: x\n  {{- end }}\n  a: {{ .word }}\n",
		"extraArgs:\n{{ range $k, $v := .flags }}  {{ $k }}: {{ $v }}\n{{ end }}  z: x\ntimeoutForControlPlane: {{ .wait }}",
		"extraArgs:\n  ? a\n  : b\n{{/* note */}}\n", "extraArgs: &x\n  a: b\n  <<: *x\n{{ $y := 1 }}", "{{ end }}", "- a\n---\nb",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, template string) {
		once := convert(class(when("", write(config+"/apiServer", template)), when("{{ .b }}", set(flagsAt+"/m", "x"))) + controlPlaneTemplate(profiled)).Text
		if twice := convert(once).Text; twice != once {
			t.Errorf("a second run changes\n%s", once)
		}
	})
}

// TestTheExampleInThePackageComment keeps the comment of package translate true.
func TestTheExampleInThePackageComment(t *testing.T) {
	patch := when("", set(flagsAt+"/audit-log-path", "/log"), copyTo(config+"/dns/imageTag", "tag"))
	after := convert(class(patch) + controlPlaneTemplate("{apiServer: {extraArgs: {profiling: 'false'}}}")).Text
	var got []string
	for _, p := range parse(after)[0].Children("spec", "patches") {
		got = append(got, p.Text("name")+" "+p.Text("enabledIf"))
		for _, op := range p.Children("definitions")[0].Children("jsonPatches") {
			got = append(got, fmt.Sprint(strings.TrimPrefix(op.Text("path"), config), " ", op["value"]))
		}
	}
	want := []string{
		"patch0 ", "/apiServer/extraArgs/0 map[name:audit-log-path value:/log]",
		"patch0IfSet {{ if .tag }}true{{ end }}", "/dns map[]", "/dns/imageTag <nil>",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
