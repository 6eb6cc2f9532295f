package coverage

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/gitops"
	"github.com/capi-migrate/capi-migrate/internal/source/kustomize/tree"
)

const chartFile = "Chart.yaml"

// Hints are words of which a file that passes [MayNameRemote] has one.
var Hints = []string{"repoURL", ".toolkit.fluxcd.io"}

// MayNameRemote reports whether a file may hold an object with which Flux or Argo CD fetch a source.
func MayNameRemote(text []byte) bool {
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	return has("repoURL") || has(".toolkit.fluxcd.io") && (has("url") || has("chart") || has("bucketName"))
}

// remoteFinder collects the remote sources that one file after another names.
type remoteFinder struct {
	tree      *workspace.Tree
	checkouts *gitops.Checkouts
	file      *workspace.File
	found     []plan.RemoteSource
}

func remoteSources(p *plan.Plan) []plan.RemoteSource {
	r := &remoteFinder{tree: p.Tree, checkouts: gitops.NewCheckouts(p.Tree)}
	isRemoteLine := func(text string) bool { return slices.ContainsFunc(strings.Fields(text), isRemoteWord) }
	r.search(p.Find(konfig.RecognizedKustomizationFileNames()...), isRemoteLine, r.inKustomization)
	r.search(p.Find(chartFile), func(text string) bool { return strings.Contains(text, "repository") }, r.inChart)
	r.search(slices.Sorted(slices.Values(p.Noted)), func(text string) bool { return MayNameRemote([]byte(text)) },
		r.inController)
	slices.SortStableFunc(r.found, func(a, b plan.RemoteSource) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Name, b.Name))
	})
	return slices.CompactFunc(r.found, func(a, b plan.RemoteSource) bool { return a.Type == b.Type && a.Name == b.Name })
}

func isRemoteWord(word string) bool { return tree.IsRemote(strings.TrimLeft(word, `["'`)) }

// search visits each document of the files that pass a cheap test.
func (r *remoteFinder) search(paths []string, wants func(text string) bool, visit func(document *yaml.Node)) {
	for _, path := range paths {
		f, err := r.tree.Open(path)
		if err != nil || !wants(f.Original) {
			continue // The walk has reported a file that cannot be read.
		}
		r.file = f
		for _, part := range yamledit.Split(f.Original) {
			visit(skim.Read(part.Text))
		}
	}
}

func (r *remoteFinder) add(sourceType plan.RemoteType, name string) {
	if name != "" {
		r.found = append(r.found, plan.RemoteSource{Type: sourceType, Name: withoutLogin(name), File: r.file.Name})
	}
}

func (r *remoteFinder) inKustomization(k *yaml.Node) {
	for _, list := range []string{"resources", "bases", "components"} {
		for _, item := range yamledit.Items(yamledit.Get(k, list)) {
			if tree.IsRemote(item.Value) {
				r.add(plan.RemoteBase, skim.Text(item))
			}
		}
	}
	for _, chart := range yamledit.Items(yamledit.Get(k, "helmCharts")) {
		if text(chart, "repo") != "" {
			r.add(plan.RemoteChart, text(chart, "name"))
		}
	}
}

// inChart adds the dependencies that have not been fetched into the charts folder.
func (r *remoteFinder) inChart(chart *yaml.Node) {
	for _, dependency := range yamledit.Items(yamledit.Get(chart, "dependencies")) {
		name, repository := text(dependency, "name"), text(dependency, "repository")
		fetched := filepath.Join(filepath.Dir(r.file.Path), "charts", name)
		archive := fetched + "-" + text(dependency, "version") + ".tgz"
		isHere := r.tree.Has(filepath.Join(fetched, chartFile)) || r.tree.Has(archive)
		if repository != "" && !strings.HasPrefix(repository, "file://") && !isHere {
			r.add(plan.RemoteChart, name)
		}
	}
}

func (r *remoteFinder) inController(object *yaml.Node) {
	spec := yamledit.Get(object, "spec")
	switch text(object, "kind") {
	case gitops.GitRepositoryKind, "OCIRepository":
		r.addRepository(text(spec, "url"))
	case "Bucket":
		r.add(plan.RemoteRepository, text(spec, "bucketName"))
	case "HelmRelease":
		r.inFluxChart(yamledit.Get(spec, "chart", "spec"))
	case "HelmChart":
		r.inFluxChart(spec)
	case "Application":
		r.inApplication(spec)
	case "ApplicationSet":
		r.inApplication(yamledit.Get(spec, "template", "spec"))
	}
}

// inFluxChart leaves out a chart from any other source, which is listed as a repository if it is remote.
func (r *remoteFinder) inFluxChart(spec *yaml.Node) {
	if text(spec, "sourceRef", "kind") == "HelmRepository" {
		r.add(plan.RemoteChart, text(spec, "chart"))
	}
}

func (r *remoteFinder) inApplication(spec *yaml.Node) {
	sources := slices.Concat([]*yaml.Node{yamledit.Get(spec, "source")}, yamledit.Items(yamledit.Get(spec, "sources")))
	for _, source := range sources {
		if chart := text(source, "chart"); chart != "" {
			r.add(plan.RemoteChart, chart)
		} else {
			r.addRepository(text(source, "repoURL"))
		}
	}
}

func (r *remoteFinder) addRepository(url string) {
	if !r.checkouts.IsHere(r.file.Path, url) {
		r.add(plan.RemoteRepository, url)
	}
}

func text(n *yaml.Node, keys ...string) string {
	if value := yamledit.Get(n, keys...); value != nil {
		return skim.Text(value)
	}
	return ""
}

// withoutLogin drops a URL's user and password, since a report is often posted.
func withoutLogin(url string) string {
	scheme, rest, _ := strings.Cut(url, "://")
	host, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndex(host, "@"); at >= 0 {
		return scheme + "://" + rest[at+1:]
	}
	return url
}
