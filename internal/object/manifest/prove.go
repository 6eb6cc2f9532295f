package manifest

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
	"github.com/capi-migrate/capi-migrate/report"
)

// readOriginal gives the verifier the objects that are about to be rewritten.
func (a *attempt) readOriginal(skipped []bool) {
	var subjects []verify.Subject
	for i, o := range a.objects {
		if o.Migration != nil && !skipped[i] && !a.SkipProof {
			a.claimed = append(a.claimed, i)
			subjects = append(subjects, verify.Subject{Migration: o.Migration, Path: o.path})
		}
	}
	if len(subjects) == 0 {
		return
	}
	original := verify.Document{Text: a.masked, Root: a.Root, Expanded: a.expansion.Any()}
	var err error
	a.claim, err = verify.NewClaim(original, subjects)
	if err != nil {
		for _, i := range a.claimed {
			a.refuse(i, Failure(a.file, a.part, err))
		}
	}
}

// prove gives the verifier the text that will be written, and the nodes that it parses to.
func (a *attempt) prove(masked string, printed *yaml.Node) {
	if a.claim == nil {
		return
	}
	if a.markAt > 0 {
		masked = strings.Replace(masked, yamledit.ByteOrderMark, "", 1)
	}
	for subject, problems := range a.claim.Check(verify.Document{Text: masked, Root: printed}, verify.Options{}) {
		i := a.claimed[subject]
		o := a.objects[i]
		findings := make([]report.Finding, len(problems))
		for j, problem := range problems {
			findings[j] = a.Place(problem.Finding, o.Object, NodeAt(o.Node, problem.Path))
		}
		if verify.Blocks(problems) {
			a.refuse(i, findings...)
		}
		a.Findings = append(a.Findings, findings...)
	}
}
