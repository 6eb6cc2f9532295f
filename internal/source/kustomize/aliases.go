package kustomize

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/report"
)

// aliasLimit guards one file, with the YAML in its strings. Kustomize expands aliases without any
// limit, so a build is only started if every file that it parses is within ours.
type aliasLimit struct {
	budget yamledit.AliasBudget
	// exceeded is about the first document that went over.
	exceeded *report.Finding
}

// admit returns an error for a document that must not be expanded.
func (l *aliasLimit) admit(d *document) error {
	err := l.budget.Spend(d.part.Text)
	if err != nil && l.exceeded == nil {
		finding := place{doc: d}.on(manifest.Failure(d.file.name, d.part, err),
			"Use fewer aliases, or take the file out of the build, and convert again.")
		l.exceeded = &finding
	}
	d.isOverLimit = err != nil
	return err
}

// outline is the document's root. Over the alias limit it is the root with no alias expanded, which
// still tells what a kustomization builds, and so what must stay as it is.
func (d *document) outline() *yaml.Node {
	if !d.isOverLimit {
		return d.root
	}
	root, _ := yamledit.Read(d.part.Text) // It is nil for what is also too deep.
	return root
}

// refuseOverLimit refuses a kustomization if one of the files that it parses is over the limit.
func (k *kustomization) refuseOverLimit(files ...*file) {
	for _, f := range files {
		f.documents()
		if f.aliases.exceeded != nil {
			k.refuse(*f.aliases.exceeded)
		}
	}
}

// schemaEntries name the files that kustomize parses, and that the conversion has no other use for.
func (k *kustomization) schemaEntries() []*yaml.Node {
	return append(slices.Clone(yamledit.Items(field(k.node, "crds"))), field(k.node, "openapi", "path"))
}
