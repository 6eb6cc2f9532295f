package convert

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/run/journal"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/report"
)

// WriteFailedError ends a run that wrote all that it could. The plan has a finding for each failure.
type WriteFailedError struct{ causes []error }

func (e *WriteFailedError) Error() string {
	if len(e.causes) == 1 {
		return e.causes[0].Error()
	}
	return fmt.Sprintf("%v, nor %s", e.causes[0], output.Plural(len(e.causes)-1, "other file"))
}

// Write puts a plan's files on disk, so that the next run finishes the job if this one cannot.
// A group with a file that was edited meanwhile, or that cannot be written, is taken out of the plan.
func Write(ctx context.Context, p *plan.Plan) error {
	// The journal keeps the warnings and notes. It needs no errors: the next run finds those again.
	notes := slices.DeleteFunc(p.Findings(), func(f report.Finding) bool {
		return f.Severity == report.Error || f.Rule == catalog.InterruptedRun.Name
	})
	failures, err := journal.Write(ctx, p.Tree, notes)
	if err != nil {
		return err
	}
	var withdrawals []plan.Withdrawal
	var causes []error
	for _, failure := range failures {
		finding := catalog.EditedFile.Findingf("the file was edited during the run, and is not converted")
		finding.Fix = "Run the command again."
		if !errors.Is(failure.Cause, workspace.ErrEdited) {
			finding = catalog.WriteFailed.Findingf("%v", failure.Cause)
			finding.Fix = "Make its folder writable and run the command again, or skip it with --exclude."
			causes = append(causes, failure.Cause)
		}
		finding.File = failure.Cause.File.Name
		p.Report(finding)
		withdrawals = append(withdrawals, plan.Withdrawal{
			Group: failure.Group, Causes: []*workspace.File{failure.Cause.File},
		})
	}
	p.Withdraw(withdrawals...)
	if len(causes) > 0 {
		return &WriteFailedError{causes}
	}
	return nil
}
