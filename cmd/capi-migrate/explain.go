package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/command/explain"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
)

func newExplainCommand() *cobra.Command {
	var answer explain.Answer
	reporting := newReporting()
	reporting.formats["markdown"] = func(w io.Writer, _ output.Report, _ output.Options) error {
		_, err := io.WriteString(w, answer.Markdown())
		return err
	}
	cmd := &cobra.Command{
		Use:   "explain [NAME]",
		Short: "Say what became of a field, or what a finding means",
		Long: `NAME is a rule, a kind, a condition, or a field by its path or the end of it, which may follow
a kind and a dot. Without a NAME, the rules are listed.`,
		Example: `  capi-migrate explain nodeDrainTimeout
  capi-migrate explain MachineDeployment.spec.strategy
  capi-migrate explain half-migrated`,
		Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return explain.Names(providers.Described()), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, names []string) (err error) {
			if len(names) == 0 {
				answer = explain.Rules()
			} else if answer, err = explain.Name(providers.Described(), names[0]); err != nil {
				return err
			}
			return reporting.print(cmd.OutOrStdout(), output.Report{Summary: answer})
		},
	}
	reporting.addFlags(cmd)
	return cmd
}
