package embedded

import (
	"bytes"
	"cmp"
	"context"
	"iter"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

const patchesFrom = "patchesFrom"

// Hints are words of which a file that [MayRefer] picks has one.
var Hints = []string{patchesFrom}

// MayRefer reports whether a file may matter to [CheckReferences], though it need not mention Cluster API.
func MayRefer(text []byte) bool { return bytes.Contains(text, []byte(patchesFrom)) }

// CheckReferences reports the old paths with which one Crossplane Object reads the manifest of another.
// It runs after every stage that changes files.
func CheckReferences(ctx context.Context, p *plan.Plan) {
	current := map[string]*rules.Migration{}
	for _, f := range p.Files {
		for object := range objectsIn(f.Text) {
			inside := yamledit.Get(object, desired...)
			m := p.Migrations.ForCurrent(yamledit.Text(inside, "apiVersion"), yamledit.Text(inside, "kind"))
			if name := yamledit.Text(object, "metadata", "name"); m != nil && name != "" {
				current[name] = m
			}
		}
	}
	if len(current) == 0 {
		return
	}
	p.SearchFiles(ctx, p.Searched(), func(f *workspace.File) (findings []report.Finding) {
		for object, linesAbove := range objectsIn(f.Text) {
			for _, reference := range yamledit.Items(yamledit.Get(object, "spec", "references")) {
				from := yamledit.Get(reference, patchesFrom)
				m, written := current[yamledit.Text(from, "name")], yamledit.Get(from, "fieldPath")
				if m != nil && written != nil && cmp.Or(yamledit.Text(from, "kind"), "Object") == "Object" {
					findings = append(findings, checkReference(m, newPath(written, false), linesAbove)...)
				}
			}
		}
		return findings
	})
}

// objectsIn yields each Object of a text, with the number of lines above its document.
func objectsIn(text string) iter.Seq2[*yaml.Node, int] {
	return func(yield func(*yaml.Node, int) bool) {
		if !strings.Contains(text, "forProvider") {
			return
		}
		for _, part := range yamledit.Split(text) {
			if root := skim.Read(part.Text); isObject(root) && !yield(root, part.Line-1) {
				return
			}
		}
	}
}

func checkReference(m *rules.Migration, p path, linesAbove int) []report.Finding {
	if !p.enterManifest() {
		return nil
	}
	target := m.Correct(p.steps)
	if target.Rule == nil {
		return nil
	}
	finding := catalog.OldFieldPath.Findingf("a %s %s has no %s", m.To, m.Kind, p.steps)
	finding.Severity, finding.Line = report.Error, linesAbove+p.node.Line
	finding.Fix = "Take it out. " + target.Rule.Why
	if target.Path != nil {
		finding.Fix = "Use " + p.written(target.Path) + "."
	}
	return []report.Finding{finding}
}
