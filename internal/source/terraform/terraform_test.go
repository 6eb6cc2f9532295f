package terraform_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/command/convert"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/report"
)

type files map[string]string

func cluster(name string) string {
	return "apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nmetadata:\n  name: " + name +
		"\n  namespace: fleet\nspec:\n  paused: true\n"
}

var manifests = []string{"fleet/a.yaml", "fleet/b.yaml", "fleet/old/c.yaml", "infra/d.yaml"}

// planFor writes a repository with the manifests above and some more files, and converts paths in it.
func planFor(t *testing.T, more files, exclude []string, paths ...string) *plan.Plan {
	t.Helper()
	t.Chdir(t.TempDir())
	all := files{".git/HEAD": ""}
	for _, name := range manifests {
		all[name] = cluster(strings.TrimSuffix(filepath.Base(name), ".yaml"))
	}
	maps.Copy(all, more)
	for name, text := range all {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	tree, err := convert.Load(t.Context(), providers.Builtin(), paths, exclude)
	if err != nil {
		t.Fatal(err)
	}
	p, err := convert.Plan(t.Context(), providers.Builtin(), tree, convert.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func applies(expression string) string {
	return "resource \"kubernetes_manifest\" \"x\" {\n  manifest = " + expression + "\n}\n"
}

func appliesEach(collection, expression string) string {
	return "resource \"kubectl_manifest\" \"x\" {\n  for_each = " + collection + "\n  yaml_body = " + expression + "\n}\n"
}

func inInfra(config string) files { return files{"infra/main.tf": config} }

func TestWhichFilesAreHeld(t *testing.T) {
	const reusable = `variable "dir" {}` + "\n"
	doubling := "locals {\n  l0 = [\"a\"]\n"
	for i := range 60 {
		doubling += fmt.Sprintf("  l%d = concat(local.l%d, tolist(local.l%d))\n", i+1, i, i)
	}
	for name, c := range map[string]struct {
		files files
		// held has the letter of each manifest that is held, and a question mark for the warning.
		held string
	}{
		"file":          {inInfra(applies(`yamldecode(file("${path.module}/../fleet/a.yaml"))`)), "a"},
		"relative path": {files{"infra/main.tofu": applies(`yamldecode(file("d.yaml"))`)}, "d"},
		"JSON": {files{"infra/main.tf.json": `{"locals": {"p": ["../fleet/b.yaml"]},
			"resource": {"k8s_manifest": {"x": {"content": "${file(local.p[0])}"}}}}`}, "b"},
		"fileset":      {inInfra(appliesEach(`fileset(path.module, "../fleet/*.yaml")`, `file("${path.module}/${each.value}")`)), "ab"},
		"deep fileset": {inInfra(appliesEach(`{for f in fileset("../fleet", "**/*.yaml") : f => file("../fleet/${f}")}`, `each.value`)), "abc"},
		"list of objects": {inInfra(appliesEach(`{for o in flatten([[{n = "a"}], [{n = "old/c"}]]) : o.n => o}`,
			`file(format("../fleet/%s.yaml", each.value.n))`)), "ac"},
		"both branches": {inInfra(applies(`yamldecode(file(var.new ? "../fleet/a.yaml" : "d.yaml"))`)), "ad"},
		"default and tfvars": {files{
			"infra/main.tf":    `variable "n" { default = "a" }` + "\n" + applies(`yamldecode(file("../fleet/${var.n}.yaml"))`),
			"envs/prod.tfvars": `n = "b"`,
		}, "ab"},
		"unknown name":   {inInfra(applies(`yamldecode(file("../fleet/${terraform.workspace}.yaml"))`)), "abc"},
		"unknown folder": {inInfra(reusable + applies(`yamldecode(file("${var.dir}/b.yaml"))`)), "b"},
		"unknown path":   {inInfra(reusable + applies(`yamldecode(file(var.dir))`)), "d?"},
		"no valid HCL":   {inInfra(applies(`yamldecode(`)), "d?"},
		"doubling":       {inInfra(doubling + "}\n" + appliesEach(`toset(local.l60)`, `file("${each.key}.yaml")`)), "d?"},
		"cycle":          {inInfra("locals {\n  a = [local.b]\n  b = [local.a, file(\"d.yaml\")]\n}\n" + applies("local.a")), "d"},
		"path into a module": {files{
			"infra/main.tf":   "module \"m\" {\n  source = \"../modules/m\"\n  dir = \"${path.root}/../fleet/old\"\n}\n",
			"modules/m/in.tf": reusable + appliesEach(`fileset(var.dir, "*")`, `file("${var.dir}/${each.key}")`),
		}, "c"},
		"module in a module": {files{
			"infra/main.tf":   `module "a" { source = "../modules/a" }`,
			"modules/a/a.tf":  `module "m" { source = "../m" }`,
			"modules/m/in.tf": applies(`yamldecode(file("${path.root}/d.yaml"))`),
		}, "d"},
		"content out of a module": {files{
			"infra/main.tf": "module \"m\" { source = \"../fleet\" }\n" + applies("module.m.a"),
			"fleet/out.tf": `output "a" { value = yamldecode(file("${path.module}/a.yaml")) }` + "\n" +
				`output "b" { value = file("${path.module}/b.yaml") }`,
		}, "a"},
		"remote module": {inInfra("module \"m\" {\n  source = \"acme/apply/kubernetes\"\n  yaml = file(\"d.yaml\")\n}\n"), "d"},
		"path documents": {inInfra(`data "kubectl_path_documents" "d" { pattern = "../fleet/*.yaml" }` + "\n" +
			appliesEach("toset(data.kubectl_path_documents.d.documents)", "each.key")), "ab"},
		"local file": {inInfra(`data "local_file" "f" { filename = "d.yaml" }` + "\n" +
			applies("yamldecode(data.local_file.f.content)")), "d"},
		"kustomize build": {files{
			"infra/main.tf": `data "kustomization_build" "b" { path = "../prod" }` + "\n" +
				"resource \"kustomization_resource\" \"x\" {\n  for_each = data.kustomization_build.b.ids\n" +
				"  manifest = data.kustomization_build.b.manifests[each.value]\n}\n",
			"prod/kustomization.yaml":  "resources: [../fleet]\n",
			"fleet/kustomization.yaml": "resources: [a.yaml, old/c.yaml]\n",
		}, "ac"},
		"other readers": {inInfra(`resource "helm_release" "r" { values = [file("d.yaml")] }` + "\n" +
			`resource "aws_s3_object" "o" { content = file("../fleet/a.yaml") }` + "\n" +
			`data "kubectl_path_documents" "unused" { pattern = "../fleet/*.yaml" }` + "\n" +
			applies(`{metadata = {namespace = helm_release.r.namespace, name = aws_s3_object.o.id}}`)), ""},
		"downloaded module": {files{"infra/.terraform/modules/m/main.tf": applies(`file("${var.dir}/a.yaml")`)}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			p := planFor(t, c.files, nil, ".")
			unchanged, reported := "", ""
			for _, f := range p.Files {
				if !f.Changed() {
					unchanged += strings.TrimSuffix(filepath.Base(f.Name), ".yaml")
				}
			}
			warning := ""
			for _, f := range p.Check() {
				switch f.Rule {
				case catalog.TerraformManaged.Name:
					reported += f.Object.Name
				case catalog.TerraformUnknownPath.Name:
					warning = "?"
				}
			}
			if unchanged+warning != c.held || reported != unchanged {
				t.Errorf("%q are unchanged, want %q; findings: %v", unchanged+warning, c.held, p.Findings())
			}
		})
	}
}

func TestAModuleOutsideThePathsGivenHoldsToo(t *testing.T) {
	config := inInfra(applies(`yamldecode(file("../fleet/a.yaml"))`))
	for _, path := range []string{"fleet", "fleet/a.yaml", "."} {
		p := planFor(t, config, []string{"infra"}, path)
		if summary := p.Summarize(p.Findings()); slices.Contains(summary.Files, "fleet/a.yaml") || summary.Left != 1 || summary.Errors != 1 {
			t.Errorf("%s: %+v", path, summary)
		}
	}
}

func TestAPatchStaysWithItsHeldBase(t *testing.T) {
	p := planFor(t, files{
		"infra/main.tf":            applies(`yamldecode(file("../fleet/a.yaml"))`),
		"fleet/kustomization.yaml": "resources: [a.yaml, b.yaml]\npatches:\n- path: patch.yaml\n",
		"fleet/patch.yaml":         strings.Replace(cluster("a"), "true", "false", 1),
	}, nil, "fleet")
	if got := p.Summarize(nil).Files; !slices.Equal(got, []string{"fleet/b.yaml", "fleet/old/c.yaml"}) {
		t.Errorf("%v change, with %v", got, p.Findings())
	}
}

func TestCommands(t *testing.T) {
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"template in a module": {files{
			"main.tf": "module \"m\" {\n  source = \"./m\"\n  for_each = toset([\"it's\"])\n  name = \"heron\"\n}\n",
			"m/main.tf": `variable "name" {}` + "\n" +
				applies(`yamldecode(templatefile("${path.module}/a b.tftpl", {name = var.name}))`),
			"m/a b.tftpl": cluster("${name}-1"),
		}, `capi-migrate convert - < 'm/a b.tftpl' > 'm/a b.tftpl.new' && mv -- 'm/a b.tftpl.new' 'm/a b.tftpl'
terraform state rm 'module.m["it'\''s"].kubernetes_manifest.x'
terraform import 'module.m["it'\''s"].kubernetes_manifest.x' 'apiVersion=cluster.x-k8s.io/v1beta2,kind=Cluster,namespace=fleet,name=heron-1'`},
		"key with a version": {
			inInfra(`data "kubectl_file_documents" "d" { content = file("d.yaml") }` + "\n" +
				appliesEach("data.kubectl_file_documents.d.manifests", "each.value")),
			`terraform -chdir=infra state rm 'kubectl_manifest.x["/apis/cluster.x-k8s.io/v1beta1/namespaces/fleet/clusters/d"]'
terraform -chdir=infra import 'kubectl_manifest.x["/apis/cluster.x-k8s.io/v1beta2/namespaces/fleet/clusters/d"]' cluster.x-k8s.io/v1beta2//Cluster//d//fleet`,
		},
		"key from the object": {
			inInfra(appliesEach(`{for m in provider::kubernetes::manifest_decode_multi(file("d.yaml")) : "${m.kind}-${m.metadata.name}" => m}`,
				"yamlencode(each.value)")),
			`import 'kubectl_manifest.x["Cluster-d"]' cluster.x-k8s.io/v1beta2//Cluster//d//fleet`,
		},
		"template with a directive": {
			files{
				"main.tf": applies(`yamldecode(templatefile("t.tftpl", {name = "heron"}))`),
				"t.tftpl": cluster("${name}") + "%{ if false ~}\n  clusterNetwork: {}\n%{ endif ~}\n",
			},
			"kind=Cluster,namespace=fleet,name=heron'",
		},
		"unknown key and name": {
			files{"main.tf": appliesEach("var.all", `templatefile("t.tftpl", {name = each.key})`), "t.tftpl": cluster("${name}")},
			`import 'kubectl_manifest.x["KEY"]' 'cluster.x-k8s.io/v1beta2//Cluster//NAME//fleet'`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			findings := planFor(t, c.files, nil, ".").Findings()
			findings = slices.DeleteFunc(findings, func(f report.Finding) bool { return f.Rule == catalog.ParseError.Name })
			if len(findings) != 1 || !strings.HasSuffix(findings[0].Fix, c.want) {
				t.Errorf("got %v, want a fix that ends in:\n%s", findings, c.want)
			}
		})
	}
}
