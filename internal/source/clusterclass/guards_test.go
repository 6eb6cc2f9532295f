package clusterclass_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/report"
)

const (
	kubeadmAt      = "/spec/template/spec/kubeadmConfigSpec"
	postCommandsAt = kubeadmAt + "/postKubeadmCommands"
	usersAt        = kubeadmAt + "/users"

	// No default is empty, so only the schemas tell what a Cluster may set.
	guardVariables = `  - {name: text, required: true, schema: {openAPIV3Schema: {type: string, default: x}}}
  - {name: other, required: true, schema: {openAPIV3Schema: {type: string, default: z}}}
  - {name: optional, required: false, schema: {openAPIV3Schema: {type: string}}}
  - {name: long, required: true, schema: {openAPIV3Schema: {type: string, minLength: 1}}}
  - {name: choice, required: true, schema: {openAPIV3Schema: {type: string, enum: [one, two]}}}
  - {name: matched, required: true, schema: {openAPIV3Schema: {type: string, pattern: '^[a-z]+$'}}}
  - {name: switch, required: true, schema: {openAPIV3Schema: {type: string, enum: ["true", "false"]}}}
  - {name: count, required: true, schema: {openAPIV3Schema: {type: integer, default: 3}}}
  - {name: list, required: true, schema: {openAPIV3Schema: {type: array, items: {type: string}, default: [x]}}}
  - {name: some, required: true, schema: {openAPIV3Schema: {type: array, items: {type: string}, minItems: 1}}}
  - name: image
    required: true
    schema: {openAPIV3Schema: {type: object, properties: {imageTag: {type: string}, imageRepository: {type: string}}}}
  - name: people
    required: true
    schema:
      openAPIV3Schema:
        type: array
        items:
          type: object
          required: [name]
          properties:
            name: {type: string}
            sudo: {type: string}
            lockPassword: {type: boolean}
            sshAuthorizedKeys: {type: array, items: {type: string}}
  - name: loose
    required: true
    schema:
      openAPIV3Schema:
        type: array
        items: {type: object, required: [path], properties: {path: {type: string}}, x-kubernetes-preserve-unknown-fields: true}
`
	filled = "{apiServer: {extraArgs: {bind: here}, certSANs: [kept]}, dns: {imageTag: kept}, imageRepository: kept}"
)

func copyTo(path, variable string) string {
	return fmt.Sprintf("{op: add, path: %q, valueFrom: {variable: %s}}", path, variable)
}

func guardedClass(patches []string, template string) string {
	text := strings.Replace(class(patches...), "  patches:\n", guardVariables+"  patches:\n", 1)
	return text + controlPlaneTemplate(template)
}

// edgeValues returns every mixture of two sets of variables, of which each is empty or not.
func edgeValues() []map[string]any {
	var all []map[string]any
	for bits := range 8 {
		one, two, three := bits&1, bits>>1&1, bits>>2
		variables := tree{
			"a": one == 1, "b": two == 1, "word": "given", "wait": []string{"0s", "90s"}[one],
			"text": []string{"", "t"}[one], "other": []string{"", "o"}[two], "switch": []string{"false", "true"}[one],
			"long": "l", "choice": "one", "matched": "m", "some": []any{"s"}, "count": []int64{0, 50}[two],
			"list":  [][]any{{}, {"p", "q"}}[three],
			"flags": []tree{{}, {"zz": "'1'", "aa": "b", "v": `"3"`}}[three],
			"image": []tree{{}, {"imageTag": ""}, {"imageTag": "t", "imageRepository": ""}, {"imageRepository": "r"}}[bits%4],
			"people": [][]any{{}, {
				tree{"name": "p", "sudo": "", "sshAuthorizedKeys": []any{}, "lockPassword": false},
				tree{"name": "q", "sudo": "all", "sshAuthorizedKeys": []any{"key"}}, tree{"name": "r"},
			}}[one],
			"loose":   [][]any{{}, {tree{"path": "/a", "append": false, "content": ""}, tree{"path": "/b", "append": true}}}[two],
			"builtin": tree{"cluster": tree{"name": []string{"edge-1", "core"}[three]}},
		}
		if two == 1 {
			variables["optional"] = []string{"", "set"}[one]
		}
		all = append(all, variables)
	}
	return all
}

func always(operations ...string) []string { return []string{when("", operations...)} }

func TestEmptyValuesAreLeftOut(t *testing.T) {
	const isEdge = `hasPrefix "edge-" .builtin.cluster.name`
	for name, patches := range map[string][]string{
		"a string":                  always(copyTo(config+"/imageRepository", "text")),
		"a list":                    always(copyTo(postCommandsAt, "list")),
		"a list over the template":  always(copyTo(config+"/apiServer/certSANs", "list")),
		"an object":                 always(copyTo(config+"/dns", "image")),
		"a list of objects":         always(copyTo(usersAt, "people")),
		"objects without a schema":  always(copyTo(filesAt, "loose")),
		"objects as JSON, inside":   always(write(kubeadmAt, "verbosity: 1\nusers: {{ toJson .people }} # all\nfiles: {{ .loose | toJson }}\n")),
		"objects as JSON, in items": always(write(usersAt, "- name: root\n{{- range .people }}\n- {{ toJson . }}\n{{- end }}\n")),
		"a list inside an item":     always(write(usersAt, "- name: root\n  sshAuthorizedKeys: {{ .list }}\n")),
		"the first field of an item": always(
			write(filesAt, "- content: {{ .text | quote }}\n  path: /a\n")),
		"a boolean":             always(write(filesAt, "- path: /a\n  append: {{ .a }}\n")),
		"a comparison":          always(write(filesAt, "- path: /a\n  append: {{ ne .builtin.cluster.name \"core\" }}\n")),
		"a boolean as a string": always(write(filesAt, "- path: /a\n  append: {{ .switch }}\n")),
		"a zero":                always(write(kubeadmAt+"/initConfiguration", "localAPIEndpoint:\n  bindPort: {{ .count }}\n")),
		"a zero duration":       always(write("/spec/template/spec/remediationStrategy", "maxRetry: 1\nretryPeriod: {{ .wait }}\n")),
		"an unset variable":     always(write(config+"/dns", "imageRepository: r\nimageTag: \"{{ .optional }}\"\n")),
		"two fields":            always(write(config+"/etcd", "local:\n  imageTag: '{{ .text }}'\n  dataDir: \"{{ .other }}\"\n")),
		"two parts":             always(write(config+"/imageRepository", `"{{ .text }}{{ .other }}"`)),
		"JSON":                  always(write(usersAt, `[{"name": "root", "sudo": {{ quote .text }}, "sshAuthorizedKeys": {{ toJson .list }}}]`)),
		"an indented block":     always(write(filesAt, "- path: /a\n  content: |\n{{ .text | indent 4 }}\n  append: {{ .b }}\n")),
		"after a block, at the end": always(
			write(filesAt, "- path: /a\n  content: |\n    x\n  append: {{ .b }}")),
		"a branch on one line": always(write(postCommandsAt, `{{ if `+isEdge+` }}[]{{ else }}["join"]{{ end }}`)),
		"a branch in a field":  always(write(usersAt, "- name: root\n  sudo: {{ if .a }}all{{ else }}\"\"{{ end }}\n")),
		"a branch of its own":  always(write(postCommandsAt, "{{- if "+isEdge+" }}\n[]\n{{- else }}\n- join\n{{- end }}\n")),
		"a range with an else": always(write(usersAt, "- name: root\n  sshAuthorizedKeys:\n  {{- range .list }}\n  - {{ . }}\n  {{- else }}\n    []\n  {{- end }}\n")),
		"a range in a flow":    always(write(postCommandsAt, `[{{ range .list }}"{{ . }}",{{ end }}]`)),
		"a range over objects": always(write(usersAt, "- name: root\n{{- range $p := .people }}\n- name: {{ $p.name }}\n  sudo: {{ $p.sudo | default \"\" | quote }}\n  gecos: \"{{ $.text }}\"\n{{- end }}\n")),
		"inside a with":        always(write(config, "imageRepository: r\n{{- with .image }}\ndns:\n  imageTag: {{ .imageTag | default \"\" | quote }}\n{{- end }}\n")),
		"a declared variable":  always(write(config+"/dns", "{{- $tag := .text }}\nimageTag: {{ quote $tag }}\n")),
		"false in one branch":  always(write(filesAt, "- path: /a\n{{- if .a }}\n  append: true\n{{- else }}\n  append: false # as usual\n{{- end }}\n")),
		"an empty override":    always(write(config+"/apiServer", "certSANs: [x]\n{{- if .a }}\ncertSANs: []\n{{- end }}\n")),
		"a struct that may be empty": always(
			write(kubeadmAt+"/joinConfiguration", "controlPlane:\n  localAPIEndpoint:\n    advertiseAddress: \"{{ .text }}\"\n")),
		"a list that is added to": always(copyTo(postCommandsAt, "list"), set(postCommandsAt+"/-", "last")),
		"a template that is added to": always(
			write(postCommandsAt, "{{ toJson .list }}"), set(postCommandsAt+"/0", "first")),
		"a parent that is written into": always(
			write(config+"/etcd", "local:\n  imageTag: \"{{ .text }}\"\n"), set(config+"/etcd/local/dataDir", "/x")),
		"a parent that another patch writes into": {
			when("", write(config, "imageRepository: r\netcd:\n  local:\n    imageTag: \"{{ .text }}\"\n")),
			when("{{ .b }}", copyTo(config+"/etcd/local/dataDir", "word"))},
		"a field that is replaced": {
			when("", write(config+"/dns", "imageRepository: r\nimageTag: \"{{ .text }}\"\n")),
			when("{{ .b }}", "{op: replace, path: "+config+"/dns/imageTag, value: x}")},
		"a map that is added to": always(copyTo(config+"/scheduler/extraArgs", "flags"), set(config+"/scheduler/extraArgs/m", "x")),

		"values with quotes of their own": always(write(flagsAt, "v: \"2\"\n{{ range $k, $v := .flags }}\n{{ $k }}: {{ $v }}\n{{ end }}")),
		"an argument that is set again":   always(write(flagsAt, "v: \"2\"\n{{- if gt (int .count) 10 }}\nv: \"8\"\n{{- end }}\n")),
		"a branch out of order":           always(write(flagsAt, "c: x\n{{- if gt (int .count) 10 }}\nb: x\nd: '{{ .text }}'\n{{- end }}\n")),
	} {
		t.Run(name, func(t *testing.T) {
			before := guardedClass(patches, filled)
			result := convert(before)
			if got := rulesOf(result.Findings); len(got) > 0 {
				t.Fatalf("findings = %v\n%s", result.Findings, result.Text)
			}
			t.Log(patchesOf(result.Text))
			for _, variables := range edgeValues() {
				if checkPatched(t, before, result.Text, variables) == 0 {
					t.Errorf("the original does not work with %v", variables)
				}
			}
		})
	}
}

func patchesOf(stream string) string {
	_, patches, _ := strings.Cut(stream, "  patches:\n")
	patches, _, _ = strings.Cut(patches, "---\n")
	return patches
}

func TestARangeOverNothingLeavesNoNull(t *testing.T) {
	const lines = "{{- range .list }}\n- {{ . }}\n{{- end }}\n"
	after := parse(convert(guardedClass(always(
		write(postCommandsAt, lines), write(usersAt, "- name: root\n  sshAuthorizedKeys:\n"+strings.ReplaceAll(lines, "\n- ", "\n  - ")),
	), filled)).Text)
	got := must(patch(after[0], after[1], edgeValues()[0]))
	if hasNull(got) || got.At("spec", "template", "spec", "kubeadmConfigSpec", "users") == nil {
		t.Errorf("got %v", got["spec"])
	}
}

func TestNoGuardWhereNoneIsNeeded(t *testing.T) {
	for name, patches := range map[string][]string{
		"minLength":           always(copyTo(config+"/imageRepository", "long")),
		"enum":                always(copyTo(config+"/imageRepository", "choice")),
		"pattern":             always(copyTo(config+"/imageRepository", "matched")),
		"minItems":            always(copyTo(postCommandsAt, "some")),
		"a built-in":          always(write(config+"/imageRepository", `{{ .builtin.cluster.name | replace "-" "_" }}`)),
		"text of its own":     always(write(config+"/imageRepository", "r/{{ .text }}")),
		"a default":           always(write(config+"/imageRepository", `{{ .text | default "r" }}`)),
		"a number as text":    always(write(config+"/imageRepository", `"{{ .count }}"`)),
		"a zero that is kept": always(copyTo(kubeadmAt+"/verbosity", "count")),
		"a false that is kept": always(
			write(usersAt, "- {name: root, lockPassword: {{ .a }}}")),
		"a required field": always(write(usersAt, "- name: {{ .text }}\n")),
		"an item":          always(write(postCommandsAt, "- {{ .text }}\n")),
		"its own if":       always(write(usersAt, "- name: root\n{{- with .text }}\n  sudo: {{ . }}\n{{- end }}\n")),
		"enabledIf if":     {when("{{ if and .a .text }}true{{ end }}", copyTo(config+"/imageRepository", "text"))},
		"enabledIf ne":     {when(`{{ ne .optional "" }}`, copyTo(config+"/imageRepository", "optional"))},
		"enabledIf empty":  {when(`{{ not (empty .list) }}`, write(postCommandsAt, "{{ toJson .list }}"))},
		"enabledIf len":    {when(`{{ gt (len .list) 0 }}`, write(postCommandsAt, "{{- range .list }}\n- {{ . }}\n{{- end }}"))},
	} {
		before := guardedClass(patches, filled)
		result := convert(before)
		want := strings.ReplaceAll(patchesOf(before), "v1beta1", "v1beta2")
		if got := patchesOf(result.Text); got != want || len(rulesOf(result.Findings)) > 0 {
			t.Errorf("%s: %v\n%s", name, result.Findings, got)
		}
	}
}

func TestAGuardOverAListThatAVariableMayLeaveOut(t *testing.T) {
	before := guardedClass(always(copyTo(config+"/apiServer/certSANs", "list")), filled)
	before = strings.Replace(before, "{apiServer: {extraArgs: {bind: here}, certSANs: [kept]}, dns: {imageTag: kept}, imageRepository: kept}",
		"\n          apiServer:\n            extraArgs: {bind: here}\n            certSANs: ${NAMES}", 1)
	result := convert(before)
	for _, names := range []string{"[]", "[kept]"} {
		fill := strings.NewReplacer("${NAMES}", names).Replace
		for _, variables := range edgeValues() {
			if checkPatched(t, fill(before), fill(result.Text), variables) == 0 {
				t.Errorf("the original does not work with %v", variables)
			}
		}
	}
	if strings.Contains(patchesOf(result.Text), "v1beta1") {
		t.Errorf("findings = %v", result.Findings)
	}
}

func TestATemplateThatAnEmptyValueWouldEmptyIsReported(t *testing.T) {
	before := guardedClass([]string{when("{{ and .a (not .b) }}", copyTo(config+"/imageRepository", "text"))}, "{imageRepository: r}")
	findings := convert(strings.Replace(before, "        verbosity: 2\n", "", 1)).Findings
	if !slices.ContainsFunc(findings, func(f report.Finding) bool {
		return f.Rolls && strings.Contains(f.Message, "(not .text)` holds, so that its patches leave nothing of the template")
	}) {
		t.Errorf("findings = %v", findings)
	}
}

func TestExclusiveBranchesNeedNoDictionary(t *testing.T) {
	after := convert(guardedClass(always(write(flagsAt, "{{- if .a }}\nv: one\n{{- else }}\nv: two\n{{- end }}\n")), filled)).Text
	if strings.Contains(after, "$args") || strings.Contains(after, "v1beta1") {
		t.Errorf("got\n%s", patchesOf(after))
	}
}

func TestWhatCannotBeGuardedIsReported(t *testing.T) {
	for name, template := range map[string]string{
		"a filter in a range": `[{{ range .list }}{{ if ne . "none" }}{name: x},{{ end }}{{ end }}]`,
		"a key in a branch":   "- name: root\n  {{ if .a }}sudo: \"{{ .text }}\"{{ end }}\n",
		"no YAML as it is":    `[{{ range .some }}{name: {{ . }}, sudo: "{{ $.text }}"},{{ end }}]`,
	} {
		findings := convert(guardedClass(always(write(usersAt, template)), filled)).Findings
		if !slices.ContainsFunc(findings, func(f report.Finding) bool {
			return f.Severity == report.Error || f.Rule == catalog.ClassValueAssumed.Name && f.Rolls
		}) {
			t.Errorf("%s: findings = %v", name, findings)
		}
	}
}
