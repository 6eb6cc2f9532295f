package terraform_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/command/convert"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

func converted(t *testing.T, all files, opts convert.Options) *plan.Plan {
	t.Helper()
	t.Chdir(t.TempDir())
	write(t, all)
	return planHere(t, opts, nil, ".")
}

var withFlag = convert.Options{Terraform: true}

func rulesOf(findings []report.Finding) string {
	var names []string
	for _, f := range findings {
		names = append(names, f.Rule)
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " ")
}

const clusterInHCL = `{
    apiVersion = "cluster.x-k8s.io/v1beta1"
    kind       = "Cluster"
    metadata   = { name = "heron", namespace = "fleet" }
    spec       = { paused = true }
  }`

// A wrong import would make the next plan destroy the object that it names.
func TestTheFlagConvertsOnlyWhatHasItsCommands(t *testing.T) {
	configMap := func(content string) string {
		return applies(`{apiVersion = "v1", kind = "ConfigMap", metadata = {name = "m"}, data = {a = ` + content + "}}")
	}
	local := "locals {\n  c = " + clusterInHCL + "\n}\n"
	for name, c := range map[string]struct {
		config, rules string
		changes       bool
		// address is what the commands name.
		address string
	}{
		"file":                {applies(`yamldecode(file("c.yaml"))`), "terraform-import", true, "kubernetes_manifest.x"},
		"local":               {local + applies("local.c"), "terraform-import", true, "kubernetes_manifest.x"},
		"map of objects":      {appliesEach("{a = "+clusterInHCL+"}", "yamlencode(each.value)"), "terraform-import", true, `'kubectl_manifest.x["a"]'`},
		"merged object":       {local + applies("merge(local.c, var.more)"), "terraform-managed", false, "kubernetes_manifest.x"},
		"merged file":         {applies(`merge(yamldecode(file("c.yaml")), var.more)`), "terraform-managed", false, "kubernetes_manifest.x"},
		"file in a ConfigMap": {configMap(`file("c.yaml")`), "terraform-managed", false, "RESOURCE"},
		"object in another":   {local + configMap("yamlencode(local.c)"), "terraform-managed", false, "RESOURCE"},
		"remote module":       {remote("manifest = " + clusterInHCL), "terraform-may-apply", false, "RESOURCE"},
		"merged for Git":      {`resource "github_repository_file" "f" { content = yamlencode(merge(` + clusterInHCL + ", var.more)) }", "terraform-managed", false, "RESOURCE"},
		"no resource":         {local, "terraform-import", true, "RESOURCE"},
	} {
		t.Run(name, func(t *testing.T) {
			all := files{"main.tf": c.config}
			if strings.Contains(c.config, "c.yaml") {
				all["c.yaml"] = cluster("heron")
			}
			p := converted(t, all, withFlag)
			findings := p.Findings()
			if rulesOf(findings) != c.rules || len(p.Changed()) > 0 != c.changes ||
				!strings.Contains(findings[0].Fix, "state rm "+c.address+"\n") {
				t.Errorf("%d files change, with %v", len(p.Changed()), findings)
			}
			p = planHere(t, convert.Options{}, nil, ".")
			if s := p.Summarize(p.Findings()); len(s.Files) > 0 || s.Errors != 1 || s.NotConverted != 1 {
				t.Errorf("without the flag: %+v, with %v", s, p.Findings())
			}
		})
	}
}

func TestAResourceThatMayHoldEitherObjectIsPointedOut(t *testing.T) {
	p := converted(t, files{
		"main.tf": applies(`yamldecode(file(var.blue ? "a.yaml" : "b.yaml"))`), "a.yaml": cluster("a"), "b.yaml": cluster("b"),
	}, withFlag)
	findings := p.Findings()
	if len(findings) != 2 || !strings.Contains(findings[0].Fix, "may hold another object") {
		t.Errorf("got %v", findings)
	}
}

func TestTheCommandsNameEachResource(t *testing.T) {
	each := func(constraint, value, collection string) string {
		named := strings.Replace(clusterInHCL, `"heron"`, "each.key", 1)
		return "variable \"v\" {\n  type = " + constraint + "\n  default = " + value + "\n}\n" +
			appliesEach(collection, "yamlencode("+named+")")
	}
	local := "locals {\n  c = " + clusterInHCL + "\n}\n"
	const copied = `{apiVersion = local.c.apiVersion, kind = local.c.kind, metadata = {name = "b"}, spec = local.c.spec}`
	for name, c := range map[string]struct {
		config, want string
		isHeld       bool
	}{
		"set":        {config: each("set(string)", `["a"]`, "var.v"), want: `x["a"]' cluster.x-k8s.io/v1beta2//Cluster//a//fleet`},
		"nested set": {config: each("map(object({s = set(string)}))", `{k = {s = ["a"]}}`, "var.v.k.s"), want: `x["a"]`},
		"default":    {config: each(`object({n = string, s = optional(set(string), ["a"])})`, `{n = "n"}`, "var.v.s"), want: `x["a"]`},
		"given": {
			config: each(`object({s = optional(set(string), ["a"])})`, `{s = ["b"]}`, "var.v.s"),
			want:   ":\nterraform state rm 'kubectl_manifest.x[\"b\"]'\nterraform import 'kubectl_manifest.x[\"b\"]' cluster.x-k8s.io/v1beta2//Cluster//b//fleet\x00",
		},
		"version in the key": {
			config: local + appliesEach(`{for o in [local.c] : o.apiVersion => o}`, "yamlencode(each.value)"),
			want:   "v1beta1\"]'\nterraform import 'kubectl_manifest.x[\"cluster.x-k8s.io/v1beta2\"]'",
		},
		"version in another manifest": {
			config: local + applies("local.c") + appliesEach(`{b = 1}`, "yamlencode("+copied+")"),
			want:   `x["b"]' cluster.x-k8s.io/v1beta2//Cluster//NAME//NAMESPACE`, isHeld: true,
		},
		"also a remote module": {config: local + applies("local.c") + remote("m = local.c"), want: "also reach module.m"},
	} {
		t.Run(name, func(t *testing.T) {
			p := converted(t, files{"main.tf": c.config}, withFlag)
			findings := p.Findings()
			if len(findings) != 1 || !strings.Contains(findings[0].Fix+"\x00", c.want) || len(p.Changed()) == 0 != c.isHeld {
				t.Errorf("%d files change, with %v", len(p.Changed()), findings)
			}
		})
	}
}

func TestAFileThatAnOptionalAttributeNamesIsHeld(t *testing.T) {
	p := converted(t, files{
		"c.yaml":  cluster("a"),
		"main.tf": "module \"m\" {\n  source = \"./m\"\n  v = {}\n}\n",
		"m/main.tf": `variable "v" { type = object({files = optional(set(string), ["c.yaml"])}) }` + "\n" +
			appliesEach("var.v.files", "file(each.value)"),
	}, convert.Options{})
	if findings := p.Findings(); len(p.Changed()) > 0 || rulesOf(findings) != catalog.TerraformManaged.Name {
		t.Errorf("%d files change, with %v", len(p.Changed()), findings)
	}
}

func TestWhatReadsAnOldFieldIsAnError(t *testing.T) {
	const resource = "resource \"kubernetes_manifest\" \"x\" {\n  manifest = yamldecode(file(\"c.yaml\"))\n%s\n}\n"
	value := func(expression string) string {
		return fmt.Sprintf(resource, "") + "locals {\n  a = " + expression + "\n}\n"
	}
	for config, want := range map[string]int{
		value(`kubernetes_manifest.x.object.status.controlPlaneReady ? 1 : 0`):                                   1,
		value(`try(kubernetes_manifest.x.manifest["spec"].topology.class, "")`):                                  1,
		value(`lookup(yamldecode(file("c.yaml")).spec.topology, "class", "")`):                                   1,
		value(`[for c in [kubernetes_manifest.x] : c.object.spec.topology.class]`):                               1,
		value(`kubernetes_manifest.x.object.spec.topology.workers.machineDeployments[var.i].machineHealthCheck`): 1,
		value(`kubernetes_manifest.x.object.spec.topology.classRef.name`):                                        0,
		value(`kubernetes_manifest.x.object.spec.controlPlaneEndpoint.host`):                                     0,
		value(`var.other.spec.topology.class`):                                                                   0,
		fmt.Sprintf(resource, `computed_fields = concat(var.more, ["spec.topology.class"])`):                     1,
		fmt.Sprintf(resource, `lifecycle { ignore_changes = [manifest.spec.topology.class] }`):                   1,
		fmt.Sprintf(resource, "dynamic \"wait\" {\ncontent { fields = {\"status.controlPlaneReady\" = 1} }\n}"):  1,
	} {
		t.Run("", func(t *testing.T) {
			findings := converted(t, files{"main.tf": config, "c.yaml": cluster("a")}, withFlag).Findings()
			findings = slices.DeleteFunc(findings, func(f report.Finding) bool { return f.Rule != catalog.OldFieldPath.Name })
			if len(findings) != want {
				t.Errorf("%s\ngot %v", config, findings)
			}
		})
	}
}

func TestTheHolderOfAnEmbeddedObjectIsNotImported(t *testing.T) {
	holder := "apiVersion: kubernetes.crossplane.io/v1alpha2\nkind: Object\nspec:\n  forProvider:\n    manifest:\n      " +
		strings.ReplaceAll(strings.TrimSpace(cluster("a")), "\n", "\n      ") + "\n"
	p := converted(t, files{"main.tf": applies(`yamldecode(file("a.yaml"))`), "a.yaml": holder}, withFlag)
	if findings := p.Findings(); len(p.Changed()) != 1 || len(findings) != 1 || strings.Contains(findings[0].Fix, "state rm") {
		t.Errorf("got %v", findings)
	}
}

func TestHalfMigratedIsFoundInEachForm(t *testing.T) {
	const half = "apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nmetadata:\n  name: ${var.name}\n" +
		"%{ if true ~}\nspec:\n  topology:\n    class: pond\n%{ endif ~}\n"
	inHCL := strings.NewReplacer("v1beta1", "v1beta2", "paused = true", `topology = { class = var.class }`)
	for name, all := range map[string]files{
		"object":   {"main.tofu": applies(inHCL.Replace(clusterInHCL))},
		"heredoc":  {"main.tf": applies("<<EOT\n" + half + "EOT")},
		"template": {"main.tf": applies(`templatefile("a.tftpl", {})`), "a.tftpl": half},
	} {
		t.Run(name, func(t *testing.T) {
			if findings := converted(t, all, convert.Options{}).Check(); len(findings) != 1 ||
				findings[0].Rule != catalog.HalfMigrated.Name {
				t.Errorf("got %v", findings)
			}
		})
	}
}

// evaluate gives a file's manifest, as HCL itself computes it from some variables in JSON.
func evaluate(t *testing.T, config, variables string) capi.Object {
	t.Helper()
	file, problems := hclsyntax.ParseConfig([]byte(config), "", hcl.InitialPos)
	var values ctyjson.SimpleJSONValue
	if err := values.UnmarshalJSON([]byte(variables)); err != nil || problems.HasErrors() {
		t.Fatal(err, problems)
	}
	value, problems := file.Body.(*hclsyntax.Body).Blocks[0].Body.Attributes["manifest"].Expr.Value(&hcl.EvalContext{
		Variables: map[string]cty.Value{"var": values.Value},
		Functions: map[string]function.Function{
			"tostring": stdlib.MakeToFunc(cty.String), "tonumber": stdlib.MakeToFunc(cty.Number),
			"split": stdlib.SplitFunc, "merge": stdlib.MergeFunc,
			// Terraform's own length also takes an object.
			"length": function.New(&function.Spec{
				Params: []function.Parameter{{Type: cty.DynamicPseudoType}}, Type: function.StaticReturnType(cty.Number),
				Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return args[0].Length(), nil },
			}),
		},
	})
	if problems.HasErrors() {
		t.Fatal(problems)
	}
	text, err := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
	if value.Type() == cty.String {
		text = []byte(value.AsString())
	}
	root, readErr := yamledit.Read(string(text))
	if err != nil || readErr != nil {
		t.Fatal(err, readErr)
	}
	object, err := yamledit.Decode(root)
	if err != nil {
		t.Fatal(err)
	}
	return object.(map[string]any)
}

const controlPlaneInHCL = `{
    apiVersion = "controlplane.cluster.x-k8s.io/v1beta1"
    kind       = "KubeadmControlPlane"
    metadata   = { name = "a" }
    spec = {
      version = "v1.33.1"
      machineTemplate = {
        infrastructureRef       = { apiVersion = var.version, kind = "PondMachineTemplate", name = "a" }
        nodeDrainTimeout        = "${var.n}m"
        nodeDeletionTimeout     = "${var.on ? 1 : var.n + 1}h"
        nodeVolumeDetachTimeout = "${var.n}s"
      }
      kubeadmConfigSpec = {
        clusterConfiguration = {
          apiServer = { certSANs = ["a"], extraArgs = var.arguments }
          scheduler = { extraArgs = merge(var.arguments, { m = "1" }) }
          etcd      = { local = { dataDir = "/etcd", extraArgs = var.on ? { a = "b" } : null } }
          controllerManager = {
            extraArgs = {
              z             = "last"
              a             = var.on ? "yes" : null
              (var.version) = "%{if var.on}on%{else}off%{endif}"
            }
          }
        }
        files = [for name in ["a", "b"] : { path = "/${name}", content = "$${HOME}\n\"${name}\"", owner = name }]
      }
    }
  }`

const controlPlaneInHeredoc = `<<-EOT
    apiVersion: controlplane.cluster.x-k8s.io/v1beta1
    kind: KubeadmControlPlane
    metadata:
      name: a
    spec:
    %{~ if var.on ~}
      replicas: 3
    %{~ else ~}
      replicas: 1
    %{~ endif ~}
      version: v1.33.1
      machineTemplate:
        infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: PondMachineTemplate, name: a}
        nodeDrainTimeout: ${var.n}s
      kubeadmConfigSpec:
        preKubeadmCommands:
        - sync
    %{~ for name, value in var.arguments ~}
        - echo ${name}
    %{~ endfor ~}
        clusterConfiguration:
          apiServer:
            extraArgs:
              a: first
    %{~ if var.on ~}
              b: "${var.n}"
    %{~ endif ~}
              c: last
  EOT`

func TestTheResultIsRightForOtherValues(t *testing.T) {
	migration := providers.Builtin().ForKind(capi.ControlPlaneGroup, "KubeadmControlPlane")
	for name, before := range map[string]string{
		"object":            applies(controlPlaneInHCL),
		"heredoc":           applies(controlPlaneInHeredoc),
		"object with CRLF":  strings.ReplaceAll(applies(controlPlaneInHCL), "\n", "\r\n"),
		"heredoc with CRLF": strings.ReplaceAll(applies(controlPlaneInHeredoc), "\n", "\r\n"),
		"object with tabs":  strings.TrimSpace(strings.ReplaceAll(applies(controlPlaneInHCL), "  ", "\t")),
	} {
		t.Run(name, func(t *testing.T) {
			p := converted(t, files{"main.tf": before}, withFlag)
			after := p.Files[0].Text
			if after == before || strings.Count(after, "\r") > 0 && strings.Count(after, "\r") != strings.Count(after, "\n") {
				t.Fatalf("%v with\n%q", p.Findings(), after)
			}
			for i, arguments := range []string{`{}`, `{"z": "1", "B": "2", "a-b": "3", "a": null}`} {
				variables := fmt.Sprintf(`{"n": %d, "on": %t, "arguments": %s, "version": "a.example.test/v%[1]d"}`,
					7+i, i == 1, arguments)
				old, got := evaluate(t, before, variables), evaluate(t, after, variables)
				if problems := verify.Compare(migration, old, got); verify.Blocks(problems) {
					t.Errorf("with %s: %v in\n%s", variables, problems, after)
				}
			}
		})
	}
}

// asHCL writes a decoded object as `terraform fmt` would have it.
func asHCL(t *testing.T, object any) string {
	t.Helper()
	var value ctyjson.SimpleJSONValue
	text, err := json.Marshal(object)
	if err != nil || value.UnmarshalJSON(text) != nil {
		t.Fatal(err)
	}
	return string(hclwrite.Format([]byte(applies(string(hclwrite.TokensForValue(value.Value).Bytes())))))
}

// Each golden object must convert in HCL to what it converts to in YAML, classes with their patches too.
func TestHCLGivesWhatYAMLGives(t *testing.T) {
	var objects []any
	for _, folder := range []string{"manifests", "clusterclass"} {
		names, _ := filepath.Glob("../../../testdata/before/" + folder + "/*.yaml")
		for _, name := range names {
			text, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			for _, part := range yamledit.Split(string(text)) {
				if root, _ := yamledit.Read(part.Text); yamledit.Get(root, "metadata", "name") != nil {
					object, _ := yamledit.Decode(root)
					objects = append(objects, object)
				}
			}
		}
	}
	if len(objects) < 20 {
		t.Fatalf("only %d objects", len(objects))
	}
	for _, object := range objects {
		text, err := yaml.Marshal(object)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(capi.Object(object.(map[string]any)).Kind(), func(t *testing.T) {
			tree, _ := workspace.FromReader("stdin", bytes.NewReader(text))
			if _, err := convert.Plan(t.Context(), providers.Builtin(), tree, convert.Options{}); err != nil {
				t.Fatal(err)
			}
			if len(tree.Changed()) == 0 {
				return
			}
			root, _ := yamledit.Read(tree.Files[0].Text)
			want, _ := yamledit.Decode(root)
			p := converted(t, files{"main.tf": asHCL(t, object)}, withFlag)
			got := p.Files[0].Text
			if diff := cmp.Diff(want, map[string]any(evaluate(t, got, "{}"))); diff != "" {
				t.Errorf("-YAML +HCL:\n%s\n%v", diff, p.Findings())
			}
			if string(hclwrite.Format([]byte(got))) != got {
				t.Errorf("it is no longer formatted:\n%s", got)
			}
		})
	}
}
