package clusterclass

import (
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/patching"
	"github.com/capi-migrate/capi-migrate/internal/source/clusterclass/translate"
)

// rendering is a class and its templates with one set of values for their ${VARIABLES}.
type rendering struct {
	*verify.Sample
	verifier *patching.Verifier
	clusters []capi.Object
}

// render chooses values for a class, its templates and its Clusters at once, so that they agree.
func (l *Library) render(class manifest.Object, groups []*group) ([]rendering, error) {
	root, clusters := class.Node, l.clusters(class)
	all, shape := yamledit.Mapping(), &crd.Shape{Form: crd.Struct, Fields: map[string]*crd.Shape{}}
	add := func(n *yaml.Node, s *crd.Shape) {
		if key := strconv.Itoa(len(all.Content)); n != nil {
			all.Content = append(all.Content, yamledit.String(key), n)
			shape.Fields[key] = s
		}
	}
	objects := []*yaml.Node{root}
	for _, cluster := range clusters {
		objects = append(objects, cluster.Node)
	}
	for _, g := range groups {
		for _, target := range g.Targets {
			objects = append(objects, target.Template)
		}
		for _, d := range g.Definitions {
			for _, op := range d.Operations {
				add(yamledit.Get(yamledit.At(root, op.Path), "value"), g.Migration.OldShape().At(op.Target()))
			}
		}
	}
	for _, n := range objects {
		switch status, m := l.migrations.Classify(yamledit.Text(n, "apiVersion"), yamledit.Text(n, "kind")); status {
		case rules.Old:
			add(n, m.OldShape())
		case rules.Current:
			add(n, m.NewShape())
		}
	}

	var renderings []rendering
	for _, sample := range verify.Samples(all, shape) {
		var rendered []capi.Object
		for _, n := range objects[:1+len(clusters)] {
			o, err := sample.Render(n)
			if err != nil {
				return nil, err
			}
			rendered = append(rendered, o)
		}
		verifier := patching.NewVerifier(l.migrations, rendered[0], rendered[1:], l.proofs)
		renderings = append(renderings, rendering{sample, verifier, rendered[1:]})
	}
	return renderings, nil
}

// narrow returns a rendering with only the Clusters at some indexes.
func (l *Library) narrow(r rendering, indexes []int) rendering {
	var clusters []capi.Object
	for _, i := range indexes {
		clusters = append(clusters, r.clusters[i])
	}
	return rendering{r.Sample, patching.NewVerifier(l.migrations, r.verifier.Object, clusters, l.proofs), clusters}
}

// check verifies one reference of a converted class.
func (r rendering) check(target translate.Target, converted *patching.Class) []patching.Problem {
	ref := r.verifier.RefAt(target.Path)
	ref.Name = target.Name // Findings name it as it is written, and not with a made-up value.
	if target.Template == nil {
		return r.verifier.Check(ref, converted, nil, nil)
	}
	template, err := r.Render(target.Template)
	if err != nil {
		return []patching.Problem{failure(target.Path, err)}
	}
	visible, problems := patching.VisibleAtOldVersion(target.TemplateRef, template)
	return append(problems, r.verifier.Check(ref, converted, visible, visible)...)
}
