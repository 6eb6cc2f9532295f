package audit

import (
	"io"

	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/report"
)

// Script writes an audit's report as a bash script that fixes what a machine can fix.
func Script(w io.Writer, r output.Report, opts output.Options) error {
	result := r.Summary.(*Result)
	var tasks [][]report.Finding
	for _, task := range result.Tasks() {
		tasks = append(tasks, task)
	}
	heading := append([]string{"Written by `capi-migrate audit` for " + result.Source + "."}, result.Lines()...)
	return result.script.Write(w, heading, tasks, opts)
}
