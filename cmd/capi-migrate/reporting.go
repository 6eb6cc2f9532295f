package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/report"
)

// reporting holds the flags that say how a command prints its findings.
type reporting struct {
	// formats may be added to, or have entries replaced, before addFlags is called.
	formats map[string]output.Writer
	format  string
	verbose bool
}

func newReporting() *reporting {
	return &reporting{format: "text", formats: map[string]output.Writer{
		"text": output.Text, "json": output.JSON, "sarif": output.SARIF, "markdown": output.Markdown,
	}}
}

func (r *reporting) addFlags(cmd *cobra.Command) {
	names := slices.Sorted(maps.Keys(r.formats))
	cmd.Flags().StringVarP(&r.format, "output", "o", r.format, "format of the report: "+strings.Join(names, ", "))
	cmd.Flags().BoolVarP(&r.verbose, "verbose", "v", false, "show info findings, and every place of a repeated one")
	completeFlag(cmd, "output", names)
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if r.formats[r.format] == nil {
			return fmt.Errorf("unknown output format %q: choose one of %s", r.format, strings.Join(names, ", "))
		}
		return nil
	}
}

func completeFlag(cmd *cobra.Command, flag string, choices []string) {
	complete := cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, complete))
}

// print writes the report, and returns errFindings if it holds an error.
func (r *reporting) print(w io.Writer, result output.Report) error {
	opts := output.Options{Verbose: r.verbose, Color: isTerminal(w) && os.Getenv("NO_COLOR") == ""}
	if err := r.formats[r.format](w, result, opts); err != nil {
		return err
	}
	isInternalError := func(f report.Finding) bool { return f.Rule == catalog.InternalError.Name }
	if slices.ContainsFunc(result.Findings, isInternalError) {
		return errors.New("some files were not converted because of an internal error")
	}
	if output.Count(result.Findings, report.Error) > 0 {
		return errFindings
	}
	return nil
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
