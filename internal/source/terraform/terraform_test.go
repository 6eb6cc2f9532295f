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
)

type files map[string]string

// linkTo begins the text of a file that is a symbolic link.
const linkTo = "-> "

func cluster(name string) string {
	return "apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nmetadata:\n  name: " + name +
		"\n  namespace: fleet\nspec:\n  paused: true\n"
}

var manifests = []string{"fleet/a.yaml", "fleet/b.yaml", "fleet/old/c.yaml", "infra/d.yaml"}

// planFor writes a repository with the manifests above and some more files, and converts paths in it.
func planFor(t *testing.T, more files, exclude []string, paths ...string) *plan.Plan {
	t.Helper()
	t.Chdir(t.TempDir())
	all := files{}
	for _, name := range manifests {
		all[name] = cluster(strings.TrimSuffix(filepath.Base(name), ".yaml"))
	}
	maps.Copy(all, more)
	write(t, all)
	return planHere(t, convert.Options{}, exclude, paths...)
}

// write makes a repository of the working directory.
func write(t *testing.T, all files) {
	t.Helper()
	all[".git/HEAD"] = ""
	for name, text := range all {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		var err error
		if target, isLink := strings.CutPrefix(text, linkTo); isLink {
			err = os.Symlink(target, name)
		} else {
			err = os.WriteFile(name, []byte(text), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func planHere(t *testing.T, opts convert.Options, exclude []string, paths ...string) *plan.Plan {
	t.Helper()
	tree, err := convert.Load(t.Context(), providers.Builtin(), paths, exclude)
	if err != nil {
		t.Fatal(err)
	}
	p, err := convert.Plan(t.Context(), providers.Builtin(), tree, opts)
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

func remote(argument string) string {
	return "module \"m\" {\n  source = \"acme/apply/kubernetes\"\n  " + argument + "\n}\n"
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
		// held has the letter of each manifest that is held: a capital if Terraform only may apply it.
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
		"unknown path":   {inInfra(reusable + applies(`yamldecode(file(var.dir))`)), "ABCD"},
		"no valid HCL":   {inInfra(applies(`yamldecode(`)), "ABCD"},
		"doubling":       {inInfra(doubling + "}\n" + appliesEach(`toset(local.l60)`, `file("${each.key}.yaml")`)), "ABCD"},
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
		"remote module": {inInfra("module \"m\" {\n  source = \"acme/apply/kubernetes\"\n  yaml = file(\"d.yaml\")\n}\n"), "D"},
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
		"formatlist":                   {inInfra(appliesEach(`toset(formatlist("../fleet/%s.yaml", ["a", "b"]))`, `file(each.value)`)), "ab"},
		"pathexpand":                   {inInfra(applies(`file(pathexpand("~/fleet/a.yaml"))`)), "a"},
		"path from a file":             {inInfra(applies(`file("${path.module}/${yamldecode(file("list.txt")).path}")`)), "ABCD"},
		"path from a remote module":    {inInfra(remote("") + applies(`file(module.m.path)`)), "ABCD"},
		"unknown path of another type": {inInfra(reusable + applies(`file("${var.dir}.json")`)), ""},
		"unknown path in a library":    {files{"modules/m/main.tf": reusable + applies(`file(var.dir)`)}, ""},
		"file in a template": {files{
			"infra/main.tf": applies(`templatefile("t.tftpl", {dir = "../fleet"})`),
			"infra/t.tftpl": `${file("${dir}/a.yaml")}${templatefile("t.tftpl", {})}`,
		}, "a"},
		"wildcard through links": {files{
			"infra/main.tf":        reusable + applies(`file("${path.module}/links/${var.dir}.yaml")`),
			"infra/links/one.yaml": linkTo + "../../fleet/a.yaml",
			"infra/links/more":     linkTo + "../../fleet/old",
		}, "ac"},
		"glob through a link": {files{
			"infra/main.tf": appliesEach(`fileset(path.module, "*/*.yaml")`, `file(each.key)`),
			"infra/link":    linkTo + "../fleet",
		}, "ab"},
		"local file into path documents": {inInfra("resource \"local_file\" \"f\" {\n  content = file(\"d.yaml\")\n" +
			"  filename = \"out/d.yaml\"\n}\n" + `data "kubectl_path_documents" "d" { pattern = "out/*.yaml" }` + "\n" +
			appliesEach("data.kubectl_path_documents.d.manifests", "each.value")), "D"},
		"path documents through a link": {files{
			"infra/main.tf": `data "kubectl_path_documents" "d" { pattern = "link/*.yaml" }` + "\n" +
				appliesEach("data.kubectl_path_documents.d.manifests", "each.value"),
			"infra/link": linkTo + "../fleet",
		}, "ab"},
		"ignored by Git": {files{
			".gitignore":    "tf/\n*.tfvars\n",
			"tf/main.tf":    reusable + applies(`file("${var.dir}/c.yaml")`) + strings.ReplaceAll(applies(`file(var.dir)`), `"x"`, `"y"`),
			"secret.tfvars": `dir = "../fleet/b.yaml"`,
		}, "b"},
		"folder for a remote module": {inInfra(remote(`dir = "${path.module}/../fleet/old"`)), "C"},
		"glob for a remote module":   {inInfra(remote(`in = jsonencode({files = ["*.yaml"]})`)), "D"},
		"output for a remote module": {files{
			"infra/main.tf": "module \"l\" { source = \"../fleet\" }\n" + remote("yaml = module.l.a"),
			"fleet/out.tf":  `output "a" { value = file("${path.module}/a.yaml") }`,
		}, "A"},
		"strings that name nothing": {inInfra(reusable + remote(`all = ["/", "*", "", "${var.dir}-a", "${var.dir}/*", `+
			`file(var.dir), split(".", var.dir), "https://example.com/fleet", "jq -r . fleet"]`)), ""},
		"written to another file": {inInfra(`resource "local_file" "f" { content = templatefile("d.yaml", {}) }`), "D"},
		"command": {inInfra("resource \"null_resource\" \"n\" {\n  provisioner \"local-exec\" {\n" +
			"    command = \"kubectl apply -f ${path.module}/../fleet/a.yaml\"\n  }\n}\n"), "A"},
		"script": {files{
			"infra/main.tf": `data "external" "e" { program = ["sh", "../fleet/show.sh"] }`,
			"fleet/show.sh": "cat \"$(dirname \"$0\")/b.yaml\" old/*\n",
		}, "BC"},
		"output for another state": {inInfra(`output "o" { value = file("d.yaml") }`), "D"},
		"chart values": {inInfra("data \"helm_template\" \"t\" {\n  repository = \"r\"\n  values = [file(\"d.yaml\")]\n}\n" +
			applies("data.helm_template.t.manifest")), "d"},
		"overlay in HCL": {files{
			"infra/main.tf":           `data "kustomization_overlay" "o" { resources = ["../prod"] }`,
			"prod/kustomization.yaml": "resources: [../fleet/a.yaml]\n",
		}, "A"},
		"sibling that does not parse": {files{
			"infra/main.tf": applies(`file("d.yaml")`), "infra/broken.tf": `module "m" { yaml = file("../fleet/a.yaml"`,
		}, "Ad"},
		"Terragrunt reads": {files{
			"live/terragrunt.hcl": `inputs = {yaml = file("${get_terragrunt_dir()}/../fleet/a.yaml"), dir = "../fleet/old"}`,
		}, "AC"},
		"Terragrunt overrides a default": {files{
			"live/terragrunt.hcl": "terraform { source = \"..//infra\" }\n" + `inputs = {n = "b"}`,
			"infra/main.tf":       `variable "n" { default = "a" }` + "\n" + applies(`file("../fleet/${var.n}.yaml")`),
		}, "ab"},
		"Terragrunt copies a file": {files{
			"fleet/terragrunt.hcl": `terraform { source = "../modules//m" }`,
			"modules/m/main.tf":    applies(`file("${path.module}/a.yaml")`),
		}, "a"},
		"a stack": {files{
			"stack/all.tfcomponent.hcl": "component \"c\" {\n  inputs = {text = file(\"../fleet/b.yaml\")}\n}\n",
		}, "B"},
		"run with -chdir":    {inInfra(applies(`file("${path.cwd}/fleet/a.yaml")`)), "a"},
		"another tool's HCL": {files{"image.pkr.hcl": `source = "fleet"`}, ""},
		"paths for Flux": {inInfra(`resource "flux_bootstrap_git" "f" { path = "../fleet" }` + "\n" +
			applies(`yamlencode({spec = {path = "../fleet"}})`)), ""},
		"downloaded module": {files{"infra/.terraform/modules/m/main.tf": applies(`file("${var.dir}/a.yaml")`)}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			p := planFor(t, c.files, nil, ".")
			unchanged, reported := "", ""
			for _, f := range p.Files {
				if !f.Changed() && slices.Contains(manifests, f.Name) {
					unchanged += strings.TrimSuffix(filepath.Base(f.Name), ".yaml")
				}
			}
			for _, f := range p.Check() {
				switch f.Rule {
				case catalog.TerraformManaged.Name:
					reported += f.Object.Name
				case catalog.TerraformMayApply.Name:
					reported += strings.ToUpper(f.Object.Name)
				}
			}
			if reported != c.held || unchanged != strings.ToLower(c.held) {
				t.Errorf("%q are unchanged and %q reported, want %q; findings: %v", unchanged, reported, c.held, p.Findings())
			}
		})
	}
}

func TestAModuleOutsideThePathsGivenHoldsToo(t *testing.T) {
	config := inInfra(applies(`yamldecode(file("../fleet/a.yaml"))`))
	for _, path := range []string{"fleet", "fleet/a.yaml", "."} {
		p := planFor(t, config, []string{"infra"}, path)
		if summary := p.Summarize(p.Findings()); slices.Contains(summary.Files, "fleet/a.yaml") || summary.NotConverted != 1 || summary.Errors != 1 {
			t.Errorf("%s: %+v", path, summary)
		}
	}
}

func TestOnlyADoubtfulHoldCanBeLifted(t *testing.T) {
	comment := "# capi-migrate: ignore terraform-may-apply, terraform-managed\n"
	p := planFor(t, files{
		"infra/main.tf": remote(`dir = "../fleet"`) + applies(`file("../fleet/a.yaml")`),
		"fleet/a.yaml":  comment + cluster("a"),
		"fleet/b.yaml":  comment + cluster("b"),
	}, nil, "fleet")
	if got := p.Summarize(nil).Files; !slices.Equal(got, []string{"fleet/b.yaml"}) {
		t.Errorf("%v change, with %v", got, p.Findings())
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
		}, `terraform state rm "module.m[\"it's\"].kubernetes_manifest.x"
terraform import "module.m[\"it's\"].kubernetes_manifest.x" 'apiVersion=cluster.x-k8s.io/v1beta2,kind=Cluster,namespace=fleet,name=heron-1'`},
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
			`import 'kubectl_manifest.x["KEY"]' cluster.x-k8s.io/v1beta2//Cluster//NAME//fleet`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			findings := planFor(t, c.files, nil, ".").Findings()
			if len(findings) != 1 || !strings.HasSuffix(findings[0].Fix, c.want) {
				t.Errorf("got %v, want a fix that ends in:\n%s", findings, c.want)
			}
		})
	}
}
