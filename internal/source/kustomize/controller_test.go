package kustomize_test

import (
	"fmt"
	"maps"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/report"
)

// addControllerOverlays gives two trees a kustomization for each Flux or Argo CD object with components or
// rewritten patches, so that the kustomize program builds those too.
func addControllerOverlays(before, after files) {
	olds, news := controllerOverlays(before), controllerOverlays(after)
	for name, old := range olds {
		if old["components"] != nil || !reflect.DeepEqual(old, news[name]) {
			before[name], after[name] = string(must(yaml.Marshal(old))), string(must(yaml.Marshal(news[name])))
		}
	}
}

func controllerOverlays(tree files) map[string]capi.Object {
	overlays := map[string]capi.Object{}
	add := func(dir string, layers ...capi.Object) {
		overlay := capi.Object{"resources": resourcesOf(tree, path.Clean(dir))}
		for _, layer := range layers {
			if patches, ok := layer["patches"]; ok {
				overlay["patches"] = patches
			}
			if components, ok := layer["components"].([]any); ok {
				var moved []string
				for _, component := range components {
					moved = append(moved, path.Join("..", dir, component.(string)))
				}
				overlay["components"] = moved
			}
		}
		overlays[fmt.Sprintf("controller-%d/kustomization.yaml", len(overlays))] = overlay
	}
	read := func(text string) (o capi.Object) {
		_ = yaml.Unmarshal([]byte(text), &o) // A list of operations is no controller.
		return o
	}
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		shared := func(dir string) capi.Object {
			return read(tree[path.Join(dir, ".argocd-source.yaml")]).Child("kustomize")
		}
		// By convention of the scenarios, the Application named main is the one that is defined in the tree.
		if strings.HasPrefix(path.Base(name), ".argocd-source") && !strings.HasSuffix(name, "-main.yaml") {
			add(path.Dir(name), shared(path.Dir(name)), read(tree[name]).Child("kustomize"))
		}
		for text := range strings.SplitSeq(tree[name], "\n---\n") {
			o := read(text)
			if o.Group() == "kustomize.toolkit.fluxcd.io" {
				add(o.Text("spec", "path"), o.Child("spec"))
			}
			for _, spec := range []capi.Object{o.Child("spec"), o.Child("spec", "template", "spec")} {
				for _, source := range append(spec.Children("sources"), spec.Child("source")) {
					if dir := source.Text("path"); dir != "" {
						own := read(tree[path.Join(dir, ".argocd-source-"+o.Name()+".yaml")]).Child("kustomize")
						add(dir, source.Child("kustomize"), shared(dir), own)
					}
				}
			}
		}
	}
	return overlays
}

// resourcesOf names a folder, or its own files if it has no kustomization.
func resourcesOf(tree files, dir string) (resources []string) {
	if tree[dir+"/kustomization.yaml"] != "" {
		return []string{"../" + dir}
	}
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		if path.Dir(name) == dir && strings.Contains(tree[name], capi.CoreGroup) {
			resources = append(resources, "../"+name)
		}
	}
	return resources
}

const (
	fleetURL = "https://git.example.com/team/fleet.git"
	otherURL = "https://git.example.com/vendor/blueprints.git"
	// oldPatches and newPatches fit into a flow mapping.
	oldPatches = `patches: [{target: {kind: MachineDeployment, version: v1beta1}, ` +
		`patch: "- {op: add, path: /spec/template/spec/nodeDrainTimeout, value: 1m}"}]`
	newPatches = `patches: [{target: {kind: MachineDeployment, version: v1beta2}, ` +
		`patch: "- {op: add, path: /spec/template/spec/deletion/nodeDrainTimeoutSeconds, value: 60}"}]`
)

func remotes(urls ...string) (config string) {
	for i, url := range urls {
		config += fmt.Sprintf("[remote \"r%d\"]\n\turl = %s\n", i, url)
	}
	return config
}

func argo(source string) string {
	return "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\nspec:\n  sources:\n" +
		"  - {repoURL: " + otherURL + ", ref: values}\n  - {" + source + ", kustomize: {" + oldPatches + "}}\n"
}

func argoAt(url, revision string) string {
	return argo(fmt.Sprintf("repoURL: '%s', targetRevision: '%s', path: base", url, revision))
}

func applicationSet(generator, folder string) string {
	return "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: a}\nspec:\n  generators: [" + generator +
		"]\n  template:\n    spec:\n      source: {repoURL: " + fleetURL + ", path: '" + folder + "', kustomize: {" + oldPatches + "}}\n"
}

func flux(kind, name string) string {
	return "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: a, namespace: ops}\n" +
		"spec: {sourceRef: {kind: " + kind + ", name: " + name + "}, path: ./base, " + oldPatches + "}\n"
}

func gitRepository(metadata, url, ref string) string {
	return "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {" + metadata + "}\n" +
		"spec: {url: '" + url + "', ref: {" + ref + "}}\n"
}

func summarize(findings []report.Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, fmt.Sprint(f.File, " ", f.Severity, " ", f.Rule))
	}
	return strings.Join(lines, "\n")
}

// sourceOutcome is what becomes of the patch in ops/sync.yaml and of its object.
type sourceOutcome struct {
	patchMoves, objectMoves bool
	findings                string
}

var (
	isLocal        = sourceOutcome{true, true, ""}
	isConventional = sourceOutcome{true, true, "ops/sync.yaml info source-assumed"}
	isAssumed      = sourceOutcome{true, true, "ops/sync.yaml warning source-assumed"}
	isUnclear      = sourceOutcome{false, false, "base/deployment.yaml error group-left\nops/sync.yaml error source-unclear"}
	isRemote       = sourceOutcome{false, true, "ops/sync.yaml error overlay-not-converted"}
)

func convertSync(t *testing.T) sourceOutcome {
	t.Helper()
	before, findings := readFiles("."), convertTwice(t, ".").Findings()
	moved := func(name string) bool { return string(must(os.ReadFile(name))) != before[name] }
	return sourceOutcome{moved("ops/sync.yaml"), moved("base/deployment.yaml"), summarize(findings)}
}

func TestPatchBelongsToItsSource(t *testing.T) {
	const forkURL = "git@git.example.com:me/fleet"
	fleet := flux("GitRepository", "fleet")
	at := func(url, ref string) files { return files{"ops/git.yaml": gitRepository("name: fleet", url, ref)} }
	overlaid := func(entry string) files {
		tree := at(fleetURL, "branch: main")
		tree["ops/kustomization.yaml"] = "resources: [git.yaml]\n"
		tree["prod/kustomization.yaml"] = "resources: [../ops]\npatches:\n- " + entry + "\n"
		return tree
	}
	with := func(tree files, name, text string) files {
		tree[name] = text
		return tree
	}
	const pin = `{target: {kind: GitRepository}, patch: "- {op: add, path: /spec/ref/tag, value: v1}"}`
	parent := func(folder, entry string) string {
		return "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: parent}\n" +
			"spec: {sourceRef: {kind: GitRepository, name: flux-system}, path: " + folder + ", patches: [" + entry + "]}\n"
	}
	bootstrap := flux("GitRepository", "flux-system")
	instance := func(url, ref, more string) files {
		return files{"ops/flux.yaml": "apiVersion: fluxcd.controlplane.io/v1\nkind: FluxInstance\n" +
			"metadata: {name: flux, namespace: ops}\n" +
			"spec: {sync: {kind: GitRepository, name: flux-system, url: '" + url + "', ref: " + ref + "}" + more + "}\n"}
	}
	inList := func(header, ref string) files {
		item := strings.ReplaceAll(gitRepository("name: fleet", fleetURL, ref), "\n", "\n    ")
		return files{"ops/git.yaml": header + "\n  - " + item + "\n"}
	}
	for name, c := range map[string]struct {
		sync string
		more files
		want sourceOutcome
	}{
		"argo head":           {argoAt(fleetURL, "HEAD"), nil, isLocal},
		"argo scp":            {argoAt("git@Git.Example.com:Team/Fleet", "main"), nil, isLocal},
		"argo known branch":   {argoAt(fleetURL, "1.2"), files{".git/refs/remotes/r0/1.2": ""}, isLocal},
		"argo unknown branch": {argoAt(fleetURL, "stable"), nil, isAssumed},
		"argo known tag":      {argoAt(fleetURL, "stable"), files{".git/packed-refs": "1a refs/tags/stable\n"}, isRemote},
		"argo version":        {argoAt(fleetURL, "v1.4.0"), nil, isRemote},
		"argo range":          {argoAt(fleetURL, ">=1.2 <2"), nil, isRemote},
		"argo commit":         {argoAt(fleetURL, "9fceb02"), nil, isRemote},
		"argo other":          {argoAt(otherURL, "main"), nil, isRemote},
		"argo oci":            {argoAt("oci://git.example.com/team/fleet", "latest"), nil, isRemote},
		"argo template":       {argoAt("{{url}}", "main"), nil, isAssumed},
		"argo submodule":      {argoAt(fleetURL, "main"), files{"base/.git": "gitdir: ../.git/modules/base\n"}, isRemote},
		"argo no remote":      {argoAt(fleetURL, "main"), files{".git/config": ""}, isAssumed},
		"argo no remote, tag": {argoAt(fleetURL, "v2"), files{".git/config": ""}, isRemote},
		"argo fork":           {argoAt(fleetURL, "main"), files{".git/config": remotes(forkURL)}, isUnclear},
		"argo fork, fixed":    {argoAt(fleetURL, "main"), files{".git/config": remotes(forkURL, fleetURL)}, isLocal},
		"argo no fork":        {"# capi-migrate: ignore source-unclear\n" + argoAt(forkURL, "main"), nil, isRemote},
		"set":                 {applicationSet("{clusters: {}}", "base"), nil, isLocal},
		"set with override": {
			applicationSet("{list: {template: {spec: {source: {targetRevision: v1}}}}}", "base"), nil, isAssumed},

		"flux branch":       {fleet, at("ssh://git@git.example.com:2222/team/fleet", "branch: main"), isLocal},
		"flux named branch": {fleet, at(fleetURL, "name: refs/heads/main, tag: v1"), isLocal},
		"flux tag":          {fleet, at(fleetURL, "branch: main, tag: v1"), isRemote},
		"flux named tag":    {fleet, at(fleetURL, "name: refs/tags/v1"), isRemote},
		"flux semver":       {fleet, at(fleetURL, "semver: 1.x"), isRemote},
		"flux commit":       {fleet, at(fleetURL, "branch: main, commit: 9fceb02"), isRemote},
		"flux includes":     {fleet, at(fleetURL, "}, include: [{toPath: vendor}], verify: {"), isLocal},
		"flux covers":       {fleet, at(fleetURL, "}, include: [{toPath: base}], verify: {"), isUnclear},
		"flux other":        {fleet, at(otherURL, ""), isRemote},
		"flux oci":          {flux("OCIRepository", "fleet"), at(fleetURL, ""), isRemote},
		"flux bucket":       {flux("Bucket", "flux-system"), nil, isRemote},
		"flux undefined":    {fleet, nil, isAssumed},
		"flux bootstrap":    {flux("GitRepository", "flux-system"), nil, isConventional},
		"flux other than the bootstrap": {fleet, files{
			".git/config": "", "ops/git.yaml": gitRepository("name: fleet", otherURL, ""),
			"gotk-sync.yaml": gitRepository("name: flux-system", fleetURL, ""),
		}, isRemote},
		"flux nearest": {fleet, files{
			"ops/sources/git.yaml": gitRepository("name: fleet", fleetURL, ""),
			"prod/git.yaml":        gitRepository("name: fleet", fleetURL, "tag: v1"),
		}, isLocal},
		"flux namespace": {fleet, files{
			"ops/git.yaml": gitRepository("name: fleet, namespace: lab", fleetURL, ""),
			"git.yaml":     gitRepository("name: fleet, namespace: ops", otherURL, ""),
		}, isRemote},
		"flux only in another namespace": {fleet, files{
			"ops/git.yaml": gitRepository("name: fleet, namespace: lab", fleetURL, ""),
		}, isUnclear},
		"flux put into another namespace": {fleet,
			with(at(fleetURL, ""), "ops/kustomization.yaml", "namespace: lab\nresources: [git.yaml]\n"), isUnclear},
		"flux put into the same namespace": {fleet, files{
			"ops/git.yaml":           gitRepository("name: fleet, namespace: lab", fleetURL, ""),
			"ops/kustomization.yaml": "namespace: lab\nresources: [git.yaml, sync.yaml]\n",
		}, isLocal},
		"flux in either namespace": {strings.Replace(fleet, ", namespace: ops", "", 1), files{
			"ops/git.yaml": gitRepository("name: fleet, namespace: lab", fleetURL, ""),
			"git.yaml":     gitRepository("name: fleet, namespace: ops", otherURL, ""),
		}, isUnclear},

		"flux list":        {fleet, inList("apiVersion: v1\nkind: List\nitems:", "branch: main"), isLocal},
		"flux list, tag":   {fleet, inList("apiVersion: v1\nkind: List\nitems:", "tag: v1"), isRemote},
		"flux set, number": {fleet, inList("kind: ResourceSet\nspec:\n  resources:", "tag: 2"), isRemote},

		"flux instance":        {bootstrap, instance(fleetURL, "refs/heads/main", ""), isLocal},
		"flux instance, tag":   {bootstrap, instance(fleetURL, "refs/tags/v1", ""), isRemote},
		"flux instance, other": {bootstrap, instance(otherURL, "refs/heads/main", ""), isRemote},
		"flux instance pins itself": {bootstrap, instance(fleetURL, "refs/heads/main", ", kustomize: {patches: ["+
			`{target: {kind: GitRepository}, patch: "- {op: replace, path: /spec/ref, value: {tag: v1}}"}]}`), isUnclear},
		"flux instance overlaid": {bootstrap, with(instance(fleetURL, "refs/heads/main", ""), "ops/kustomization.yaml",
			"resources: [flux.yaml]\npatches:\n- target: {kind: FluxInstance}\n"+
				"  patch: '- {op: add, path: /spec/sync/ref, value: refs/tags/v1}'\n"), isUnclear},
		"flux instance chart": {bootstrap, files{"ops/flux.yaml": "kind: HelmRelease\nmetadata: {name: flux-instance}\n" +
			"spec: {values: {instance: {sync: {url: '" + otherURL + "'}}}}\n"}, isRemote},

		"flux parent pins": {fleet, with(at(fleetURL, "branch: main"), "top.yaml", parent("./ops", pin)), isUnclear},
		"flux parent of another folder": {fleet,
			with(at(fleetURL, "branch: main"), "apps/top.yaml", parent("./apps", pin)), isLocal},
		"flux parent redirects the bootstrap": {bootstrap, files{"top.yaml": parent("./ops",
			`{target: {name: flux-system}, patch: "- {op: add, path: /spec/url, value: '`+otherURL+`'}"}`)}, isUnclear},
		"flux overlay pins": {fleet, overlaid(pin), isUnclear},
		"flux overlay pins the bootstrap": {bootstrap,
			files{"prod/kustomization.yaml": "resources: [gotk-sync.yaml]\npatches: [" + pin + "]\n"}, isUnclear},
		"flux overlay pins by name": {fleet,
			overlaid(strings.Replace(pin, "kind: GitRepository", "name: fle.*", 1)), isUnclear},
		"flux overlay pins another": {fleet,
			overlaid(strings.Replace(pin, "kind: GitRepository", "name: vendor", 1)), isLocal},
		"flux overlay replaces the spec": {fleet, overlaid(
			`{target: {kind: Git.*}, patch: "- {op: replace, path: /spec, value: {url: '` + otherURL + `'}}"}`), isUnclear},
		"flux overlay is remote": {fleet,
			overlaid(`{target: {kind: GitRepository}, path: "https://example.com/pin.yaml"}`), isUnclear},
		"flux component pins": {fleet, with(overlaid("path: none.yaml\ncomponents: [../pin]"),
			"pin/kustomization.yaml", "kind: Component\npatches: ["+pin+"]\n"), isUnclear},
		"flux replacement pins": {fleet, overlaid("path: none.yaml\nreplacements:\n" +
			"- {sourceValue: v1, targets: [{select: {name: fleet}, fieldPaths: [spec.ref.tag]}]}"), isUnclear},
		"flux overlay moves": {fleet, overlaid(
			`patch: "{kind: GitRepository, metadata: {name: fleet}, spec: {ref: {branch: prod}}}"`), isLocal},
	} {
		t.Run(name, func(t *testing.T) {
			tree := withBase(files{".git/config": remotes(fleetURL), "ops/sync.yaml": c.sync})
			maps.Copy(tree, c.more)
			t.Chdir(tree.write(t))
			if got := convertSync(t); got != c.want {
				t.Fatalf("got %+v, want %+v", got, c.want)
			}
			if c.want == isRemote {
				// Following the fix clears the finding.
				must(0, os.WriteFile("ops/sync.yaml", []byte(strings.Replace(c.sync, oldPatches, newPatches, 1)), 0o644))
				if got := convertSync(t); got != (sourceOutcome{}) {
					t.Errorf("after the fix: %+v", got)
				}
			}
		})
	}
}

func TestFolderHearsOnlyOfPatchesThatReachIt(t *testing.T) {
	const untraced = "ops/sync.yaml error overlay-not-converted"
	release := "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: a}\n" +
		"spec: {chart: {spec: {chart: fleet}}, postRenderers: [{kustomize: {" + oldPatches + "}}]}\n"
	for name, c := range map[string]struct{ sync, want string }{
		"missing folder":     {argo("repoURL: " + fleetURL + ", path: gone"), ""},
		"other folder":       {argo("repoURL: " + fleetURL + ", path: ops"), ""},
		"other repository":   {argoAt(otherURL, "main"), ""},
		"other chart":        {release, ""},
		"other prefix":       {applicationSet("{clusters: {}}", "apps/{{name}}"), ""},
		"other directories":  {applicationSet("{git: {directories: [{path: apps/*}]}}", "{{.path.path}}"), ""},
		"any folder":         {applicationSet("{clusters: {}}", "{{name}}"), untraced},
		"through an overlay": {applicationSet("{git: {directories: [{path: sites/*}]}}", "{{path}}"), untraced},
		"pinned":             {argoAt(fleetURL, "v1.0.0"), "ops/sync.yaml warning overlay-not-converted"},
		"local":              {argoAt(fleetURL, "main"), "base/deployment.yaml error group-left\nops/sync.yaml error outside-paths"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(withBase(files{
				".git/config": remotes(fleetURL), "ops/sync.yaml": c.sync,
				"sites/north/kustomization.yaml": "resources: [../../base]\n",
			}).write(t))
			if got := summarize(planFor(t, "base").Findings()); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestHandedOverPatchReachesItsControllersFolder(t *testing.T) {
	const reported = "prod/kustomization.yaml error overlay-not-converted"
	const reroute = "- target: {kind: Kustomization}\n  patch: '- {op: replace, path: /spec/path, value: ./base}'\n"
	for name, c := range map[string]struct{ folder, more, want string }{
		"the folder":     {"./base", "", reported},
		"the root":       {"./", "", reported},
		"another folder": {"./bas", "", ""},
		"rerouted":       {"./apps", reroute, reported},
		"remote base":    {"./apps", "bases: [https://example.com/sync.yaml]\n", reported},
	} {
		t.Run(name, func(t *testing.T) {
			const header = "apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: a}"
			t.Chdir(withBase(files{
				".git/config":    remotes(fleetURL),
				"prod/sync.yaml": "{" + header + ", spec: {path: " + c.folder + "}}\n",
				"prod/kustomization.yaml": "resources: [sync.yaml]\npatches:\n" +
					"- patch: |\n    {" + header + ", spec: {" + oldPatches + "}}\n" + c.more,
			}).write(t))
			if got := summarize(planFor(t, "base").Findings()); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestTwoCheckoutsMoveTogether(t *testing.T) {
	tree := files{
		"apps/.git/config": remotes(otherURL), "apps/sync.yaml": argoAt(fleetURL, "main"),
		"fleet/.git/config": remotes(fleetURL),
	}
	for name, text := range withBase(files{}) {
		tree["fleet/"+name] = text
	}
	t.Chdir(tree.write(t))
	findings := convertTwice(t, "apps", "fleet").Findings()
	if got := readFiles(".")["apps/sync.yaml"]; len(findings) > 0 || !strings.Contains(got, "nodeDrainTimeoutSeconds") {
		t.Errorf("the findings are %v, and the patch is:\n%s", findings, got)
	}
}
