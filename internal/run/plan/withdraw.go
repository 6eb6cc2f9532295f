package plan

import (
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

// Withdrawal is a group of files that was converted in memory, but must not be written.
type Withdrawal struct {
	workspace.Group
	// Causes are the files that block it. The caller reports why.
	Causes []*workspace.File
}

// Withdraw takes back the changes to some groups, with the warnings and notes about those changes.
// Each file that is not itself a cause gets an error that names one.
func (p *Plan) Withdraw(withdrawals ...Withdrawal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	isWithdrawn := map[string]bool{}
	for _, w := range withdrawals {
		cause := w.Causes[0].Name
		for _, f := range w.Files {
			if !f.New && !slices.Contains(w.Causes, f) {
				finding := catalog.GroupLeft.Findingf("the file can only be converted together with %s", cause)
				finding.File, finding.Fix = f.Name, "Follow the finding at "+cause+", and convert again."
				p.findings = append(p.findings, finding)
			}
			isWithdrawn[f.Name] = true
			f.Text, f.New = f.Original, false
			for i, o := range p.objects[f] {
				if o.State == manifest.Converted {
					p.objects[f][i].State = manifest.NotConverted
				}
			}
		}
	}
	isInWithdrawnFile := func(f report.Finding) bool { return isWithdrawn[f.File] }
	p.findings = slices.DeleteFunc(p.findings, func(f report.Finding) bool {
		return isInWithdrawnFile(f) && f.Severity != report.Error
	})
	p.done = slices.DeleteFunc(p.done, isInWithdrawnFile)
	p.pending = slices.DeleteFunc(p.pending, isInWithdrawnFile)
}
