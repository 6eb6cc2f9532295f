package kustomize

import (
	"cmp"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/report"
)

// This file is about patches whose objects are missing, in part or altogether.

// convertUnused rewrites a patch that applies to nothing, so that it is right if it ever does.
func (p *patch) convertUnused() {
	migration := providers.Builtin().For(fieldText(p.doc.root, "apiVersion"), fieldText(p.doc.root, "kind"))
	for _, e := range p.entries {
		if e.target != nil {
			migration = cmp.Or(e.target.named(), migration)
		}
	}
	if migration == nil || p.isCurrent(migration) {
		return
	}
	t := (&translation{demand: demand{migration: migration}}).run(p)
	if failure := firstError(t.findings); failure != nil {
		p.change.fail(*failure)
	} else if t.needsBase && p.failsOn != nil {
		p.change.fail(p.change.on(catalog.OverlayNotConverted.Findingf("the patch fails on %s even at v1beta1, so it is not known what it should give", p.failsOn.Identity()),
			"See what `kustomize build` says, and mend the patch for the v1beta2 object."))
	} else if t.needsBase {
		p.change.fail(p.change.on(catalog.OverlayNotConverted.Findingf("the patch applies to no object, and its arguments cannot be converted without one"),
			"Take the patch out or mend its target, and convert again."))
	}
	p.adopt(t)
}

// isCurrent reports whether a patch is written for v1beta2: it says so, or has arguments as a list.
func (p *patch) isCurrent(migration *rules.Migration) bool {
	lists := migration.ArgumentPaths()
	for _, op := range yamledit.Items(p.doc.root) {
		path := fieldpath.ParsePointer(yamledit.Text(op, "path"))
		for _, list := range lists {
			if len(path) > len(list) && path.HasPrefix(list) && strings.Trim(path[len(list)], "-0123456789") == "" ||
				list.HasPrefix(path) && yamledit.Items(yamledit.Get(yamledit.Get(op, "value"), list[len(path):]...)) != nil {
				return true
			}
		}
	}
	return fieldText(p.doc.root, "apiVersion") == migration.NewAPIVersion()
}

// checkEntries keeps a patch as it is where it may meet objects that this run does not convert.
func (p *patch) checkEntries() {
	c := p.change
	for _, e := range p.entries {
		var finding report.Finding
		switch {
		case e.missed != nil && len(p.steps) == 0:
			finding = e.on(catalog.StalePatch.Findingf("the patch is for v1beta1, but %s is at v1beta2, so it does not apply", e.missed.Identity()),
				"Rewrite it for v1beta2, or put the object back to v1beta1 and convert both in one run.")
		case e.unseen != "" && (len(c.edits) > 0 || c.failure != nil):
			finding = e.on(unseenFinding("patch", e.unseen), unseenFix)
		default:
			continue
		}
		c.failure = &finding
	}
}

func unseenFinding(what, why string) report.Finding {
	return catalog.OverlayNotConverted.Findingf("the %s may apply to objects that cannot be read here: %s", what, why)
}

const unseenFix = "Convert it in one run with a local copy of those objects, or rewrite it by hand when they move to v1beta2."
