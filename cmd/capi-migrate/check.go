package main

import (
	"github.com/spf13/cobra"

	"github.com/capi-migrate/capi-migrate/internal/run/output"
)

func newCheckCommand() *cobra.Command {
	var sources sources
	reporting := newReporting()
	cmd := &cobra.Command{
		Use:   "check PATH...",
		Short: "Fail while anything depends on v1beta1, and write nothing",
		Long: `Find what is not yet converted, what is half migrated, other tools' references to v1beta1,
and how far a provider's CRDs are from the v1beta2 contract. A PATH of - reads stdin.

The exit status is 1 if there is any error. A "# capi-migrate: ignore [RULE]" comment silences
the document that it is in.`,
		Example: `  capi-migrate check .
  capi-migrate check -o sarif . > capi-migrate.sarif
  kustomize build overlays/prod | capi-migrate check -`,
		Args: needsPaths,
		RunE: func(cmd *cobra.Command, paths []string) error {
			p, err := sources.plan(cmd, paths)
			if err != nil {
				return err
			}
			findings := p.Check()
			summary := p.SummarizeCheck(findings)
			return reporting.print(cmd.OutOrStdout(), output.Report{Findings: findings, Summary: summary})
		},
	}
	sources.addFlags(cmd)
	reporting.addFlags(cmd)
	return cmd
}
