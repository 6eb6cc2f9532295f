package terraform

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/shell"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

// managed is a file, or a manifest in a configuration, that Terraform applies or may apply.
type managed struct {
	*workspace.File
	// inline is the text of a manifest in a configuration.
	inline string
	// uses are either all doubtful, or none is.
	uses []use
	// doubts are the doubtful uses that were dropped for surer ones, and readers those of single fields.
	doubts, readers []use
	// objects and isChanged tell what the conversion gives, and isWritten whether that is kept.
	objects              []manifest.Outcome
	isChanged, isWritten bool
}

func (m managed) isDoubtful() bool { return m.uses[0].isDoubtful() }

// canBeWritten reports whether the commands name the right resources, and these get the manifest as it is.
func (m managed) canBeWritten() bool {
	return !m.isDoubtful() && !slices.ContainsFunc(m.uses, func(u use) bool { return u.share != whole })
}

// newManaged sorts the uses of a manifest.
func newManaged(f *workspace.File, all []use) managed {
	m := managed{File: f}
	for _, u := range all {
		if u.field == nil {
			m.uses = append(m.uses, u)
		} else if u.kind == inline || !u.mayBeAnyPath() {
			m.readers = append(m.readers, u)
		}
	}
	m.doubts = slices.DeleteFunc(slices.Clone(m.uses), func(u use) bool {
		return !u.isDoubtful() || u.share == enclosed || u.kind == mentioned && !isExact(u.pattern)
	})
	if m.uses = surest(m.uses); len(m.uses) == 0 || m.isDoubtful() {
		m.doubts = nil
	}
	return m
}

// surest drops the uses that say less than another does.
func surest(uses []use) []use {
	isEnclosed := func(u use) bool { return u.share == enclosed }
	for _, isWeak := range []func(use) bool{use.isDoubtful, isEnclosed} {
		if rest := slices.DeleteFunc(slices.Clone(uses), isWeak); len(rest) > 0 {
			uses = rest
		}
	}
	if len(uses) > 0 && uses[0].isDoubtful() {
		return []use{mostExact(uses)}
	}
	return uses
}

func mostExact(uses []use) use {
	return uses[max(slices.IndexFunc(uses, func(u use) bool { return isExact(u.pattern) }), 0)]
}

// advisor words the findings of a run.
type advisor struct {
	*plan.Plan
	all []managed
	// isAlone holds the files that convert without any other.
	isAlone map[*workspace.File]bool
	// candidates holds the imports that may follow each removal.
	candidates map[string][]string
	// names holds the name to show for each path.
	names map[string]string
}

func newAdvisor(p *plan.Plan, all []managed, isAlone map[*workspace.File]bool) advisor {
	a := advisor{p, all, isAlone, map[string][]string{}, map[string]string{}}
	for _, f := range p.Opened() {
		a.names[f.Path] = f.Name
	}
	for _, m := range all {
		for _, o := range m.objects {
			for _, move := range a.moves(m, o.Object) {
				a.candidates[move.remove] = distinct(append(a.candidates[move.remove], move.add))
			}
		}
	}
	return a
}

func (a advisor) nameOf(path string) string {
	if name := a.names[path]; name != "" {
		return name
	}
	return fromHere(path)
}

func (a advisor) moves(m managed, o report.Object) (moves []move) {
	current := o.APIVersion
	if _, migration := a.Migrations.Classify(o.APIVersion, o.Kind); migration != nil {
		current = migration.NewAPIVersion()
	}
	for _, u := range m.uses {
		moves = append(moves, u.move(o, current))
	}
	return distinct(moves)
}

func (a advisor) findings() (findings []report.Finding) {
	for _, m := range a.all {
		findings = slices.Concat(findings, a.findingsOf(m), a.oldPaths(m))
	}
	return distinct(findings)
}

// findingsOf has one for each old object, or else one for a file that changes.
func (a advisor) findingsOf(m managed) (findings []report.Finding) {
	if len(m.uses) == 0 {
		return nil
	}
	first := mostExact(m.uses)
	rule, verb, what := catalog.TerraformManaged, "may apply", "this file"
	if m.isDoubtful() {
		rule = catalog.TerraformMayApply
	} else if isExact(first.pattern) && first.address != "" {
		verb = "applies"
	}
	if m.inline != "" {
		what = "this manifest"
	}
	reader := fmt.Sprintf("Terraform %s %s (%s)", verb, what, first.describe())
	for _, o := range m.objects {
		if o.State == manifest.Current {
			continue
		}
		finding := rule.Findingf("%s, and would destroy and re-create the object if its apiVersion changed", reader)
		finding.Fix = a.howToConvert(m, o) + "\nThen, before the next plan, "
		if m.isWritten && o.State == manifest.Converted {
			finding = catalog.TerraformImport.Findingf(
				"%s, and will destroy and re-create the object unless it is imported again", reader)
			finding.Fix = "Before the next plan, "
		}
		finding.File, finding.Line, finding.Column, finding.Object = m.Name, o.Line, o.Column, o.Object
		finding.Fix += a.howToMove(m, o.Object)
		findings = append(findings, finding)
	}
	if len(findings) > 0 || !m.isChanged {
		return findings
	}
	const checkPlan = "Make sure that the next plan replaces no object."
	finding := catalog.TerraformImport.Findingf("%s, which has changed", reader)
	finding.Fix = checkPlan
	if !m.isWritten {
		finding = rule.Findingf("%s, so it is not changed", reader)
		finding.Fix = a.howToConvert(m, manifest.Outcome{}) + "\n" + checkPlan
	}
	finding.File = m.Name
	if m.inline != "" {
		finding.Line = m.objects[0].Line
	}
	return []report.Finding{finding}
}

func (a advisor) howToConvert(m managed, o manifest.Outcome) string {
	const convert = "Run `capi-migrate convert --terraform`."
	byHand := "Convert it by hand."
	if migration := a.Migrations.For(o.APIVersion, o.Kind); migration != nil && m.inline != "" {
		byHand = manifest.HandEdits(migration, m.inline)
	}
	switch {
	case o.State == manifest.NotConverted && m.canBeWritten():
		return "Fix its other errors, and run `capi-migrate convert --terraform`."
	case m.isDoubtful():
		return fmt.Sprintf("To convert it, pass `--terraform --ignore %[1]s`, or `--terraform` and add the comment "+
			"`# capi-migrate: ignore %[1]s` to the file. "+
			"That is all, unless a resource such as kubernetes_manifest gets it.",
			catalog.TerraformMayApply.Name)
	case m.canBeWritten() && m.inline != "":
		return convert + " Or, by hand: " + byHand
	case m.canBeWritten():
		return convert
	case m.inline != "":
		return byHand
	case a.isAlone[m.File]:
		return fmt.Sprintf("Convert what Terraform adds to it by hand, and the file through stdin:\n"+
			"capi-migrate convert - < %s > %s && mv -- %[2]s %[1]s", shell.Quote(m.Name), shell.Quote(m.Name+".new"))
	}
	return "Convert what Terraform adds to it by hand. The file moves together with others, so run " +
		"`capi-migrate convert` in a copy of the repository without its Terraform files, and copy back what changes."
}

func (a advisor) howToMove(m managed, o report.Object) string {
	moves := a.moves(m, o)
	instruction := "import the object again in each workspace, and make sure that the plan replaces nothing"
	isBuilt := slices.ContainsFunc(m.uses, func(u use) bool { return u.kind == built })
	if isBuilt || slices.ContainsFunc(moves, func(m move) bool { return !m.isComplete }) {
		instruction += " (`terraform state list` and `terraform state show` give the names as they are applied)"
	}
	if slices.ContainsFunc(moves, func(m move) bool { return len(a.candidates[m.remove]) > 1 }) {
		instruction += ". The resource may hold another object: go on only if `terraform state show` has this one"
	}
	if len(m.uses[0].root.units) > 0 {
		instruction += ". With Terragrunt, run `terragrunt` in the unit's folder in the place of `terraform`"
	}
	var others []string
	for _, u := range m.doubts {
		others = append(others, u.where())
	}
	if others = distinct(others); len(others) > 0 {
		instruction += ". It may also reach " + strings.Join(others, " and ") +
			", where any resource that has it needs the same"
	}
	lines := []string{instruction + ":"}
	for _, move := range moves {
		lines = append(lines, move.remove, move.add)
	}
	return strings.Join(lines, "\n")
}

// oldPaths examines the resources of the objects that have the new version once the run is over.
func (a advisor) oldPaths(m managed) (findings []report.Finding) {
	for _, o := range m.objects {
		_, migration := a.Migrations.Classify(o.APIVersion, o.Kind)
		if migration == nil || o.State != manifest.Current && (o.State != manifest.Converted || !m.isWritten) {
			continue
		}
		for _, u := range m.uses {
			if u.resource != nil && u.share != enclosed && !u.isDoubtful() {
				findings = append(findings, u.resource.oldPaths(migration, a.nameOf)...)
			}
		}
		for _, u := range m.readers {
			findings = append(findings, oldPath(migration, "the expression reads", u.field, u.place, a.nameOf)...)
		}
	}
	return findings
}

func (u use) where() string {
	if u.address == "" {
		return fromHere(u.place.Filename)
	}
	address := unknownRun.ReplaceAllString(u.address, "*")
	return fmt.Sprintf("%s at %s:%d", address, fromHere(u.place.Filename), u.place.Start.Line)
}

func (u use) describe() string {
	description := u.where()
	switch {
	case u.problem != "":
		description += " " + u.problem
	case u.applier == nil:
		description += " names " + cmp.Or(u.pattern, "it") + ", and what becomes of it cannot be followed"
	case u.share == enclosed:
		description += " puts it into another manifest"
	case u.share == altered:
		description += " changes it first"
	case !isExact(u.pattern):
		description += " reads " + u.pattern + ", where * is not known"
	}
	return unknownRun.ReplaceAllString(description, "*")
}
