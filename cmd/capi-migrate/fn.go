package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/command/krm"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/report"
)

func newFnCommand() *cobra.Command {
	reporting := newReporting()
	var crds crdPaths
	cmd := &cobra.Command{
		Use:   "fn",
		Short: "Run as a KRM function under kustomize or kpt",
		Long: `Read a ResourceList from stdin and write it to stdout, converted to v1beta2.

Settings are in the functionConfig's spec, or its data if it is a ConfigMap. With "mode: check"
nothing changes, and the function fails while anything is not converted. "ignore" names
rules that are not reported, and "crds" names paths as --crds does.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runFunction(cmd, reporting, crds) },
	}
	reporting.addFlags(cmd)
	crds.addFlag(cmd)
	return cmd
}

// runBare runs the KRM function if there is input, since a container gets no arguments.
func runBare(cmd *cobra.Command, _ []string) error {
	input := bufio.NewReader(stdin(cmd))
	if isTerminal(os.Stdin) {
		return cmd.Help()
	}
	if _, err := input.Peek(1); err != nil {
		return cmd.Help()
	}
	cmd.SetIn(input)
	return runFunction(cmd, newReporting(), nil)
}

// runFunction also prints the findings, since kustomize shows stderr and ignores results.
func runFunction(cmd *cobra.Command, reporting *reporting, crds crdPaths) error {
	load := func(more []string) (*rules.Set, error) { return append(crds, more...).migrations() }
	findings, err := krm.Run(load, stdin(cmd), cmd.OutOrStdout())
	if errors.Is(err, krm.ErrNoResourceList) {
		return fmt.Errorf("%w; to convert plain YAML, use `%s convert -`", err, cmd.Root().DisplayName())
	}
	if err != nil {
		return err
	}
	summary := functionSummary{output.Count(findings, report.Error), output.Count(findings, report.Warning)}
	if summary == (functionSummary{}) && reporting.format == "text" && !reporting.verbose {
		return nil
	}
	return reporting.print(cmd.ErrOrStderr(), output.Report{Findings: findings, Summary: summary})
}

type functionSummary struct {
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
}

func (s functionSummary) Lines() []string {
	counts := output.Plural(s.Errors, "error") + ", " + output.Plural(s.Warnings, "warning")
	return []string{"capi-migrate: " + counts + "."}
}
