package main

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/capi-migrate/capi-migrate/internal/command/convert"
	"github.com/capi-migrate/capi-migrate/internal/lib/diff"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

type convertCommand struct {
	sources
	*reporting
	dryRun, diff bool
}

func newConvertCommand() *cobra.Command {
	c := &convertCommand{reporting: newReporting()}
	cmd := &cobra.Command{
		Use:   "convert PATH...",
		Short: "Rewrite files and folders to v1beta2, in place",
		Long: `Rewrite manifests, clusterctl templates, ClusterClasses, kustomize trees and Helm charts to
v1beta2, in place. A PATH of - reads stdin and writes stdout.

Each conversion is checked against Cluster API's own converters before it is written. What
cannot be proved is not converted: it gets a finding, and the exit status is 1.

With --crds, providers' own kinds move too. They are validated against those CRDs, and not proved.`,
		Example: `  capi-migrate convert --diff clusters/
  capi-migrate convert clusters/
  capi-migrate convert --crds crds.yaml clusters/
  kubectl get machinedeployments.v1beta1.cluster.x-k8s.io -o yaml | capi-migrate convert -`,
		Args: needsPaths,
		RunE: c.run,
	}
	cmd.Flags().BoolVar(&c.dryRun, "dry-run", false, "report, and write nothing")
	cmd.Flags().BoolVar(&c.diff, "diff", false, "print a unified diff, and write nothing")
	cmd.Flags().BoolVar(&c.options.Terraform, "terraform", false,
		"also convert what Terraform or OpenTofu applies; run the printed commands before the next plan")
	c.sources.addFlags(cmd)
	c.reporting.addFlags(cmd)
	return cmd
}

func (c *convertCommand) run(cmd *cobra.Command, paths []string) error {
	p, err := c.plan(cmd, paths)
	if err != nil {
		return err
	}
	reportTo := cmd.ErrOrStderr()
	switch {
	case c.diff:
		err = writeDiff(cmd.OutOrStdout(), p.Changed())
	case c.dryRun:
		reportTo = cmd.OutOrStdout()
	case isStdin(paths[0]):
		err = writeStream(cmd.OutOrStdout(), p)
	default:
		isWriting.Store(true)
		reportTo = cmd.OutOrStdout()
		err = convert.Write(cmd.Context(), p)
	}
	findings := p.Findings()
	summary := p.Summarize(findings)
	summary.DryRun = c.dryRun || c.diff
	if _, hasFinished := errors.AsType[*convert.WriteFailedError](err); err != nil && !hasFinished {
		return errors.Join(err, errUnfinished(summary))
	}
	printErr := c.print(reportTo, output.Report{Findings: findings, Summary: summary})
	return cmp.Or(err, printErr)
}

func errUnfinished(summary plan.Summary) error {
	if summary.DryRun || len(summary.Files) < 2 {
		return nil
	}
	return errors.New("each file is either old or new; run the command again to finish")
}

func writeStream(w io.Writer, p *plan.Plan) error {
	text, err := p.Files[0].Encode(p.Files[0].Text)
	if err == nil {
		_, err = io.WriteString(w, text)
	}
	return err
}

// writeDiff compares the bytes on disk, so that the diff applies whatever the encoding.
func writeDiff(w io.Writer, files []*workspace.File) error {
	for _, f := range files {
		before, beforeErr := f.Encode(f.Original)
		after, afterErr := f.Encode(f.Text)
		if err := errors.Join(beforeErr, afterErr); err != nil {
			return err
		}
		if _, err := io.WriteString(w, diff.Unified(relativeName(f), before, after)); err != nil {
			return err
		}
	}
	return nil
}

// relativeName names a file from the working directory, where a diff will be applied.
func relativeName(f *workspace.File) string {
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err == nil {
		if name, err := filepath.Rel(dir, f.Path); err == nil && filepath.IsLocal(name) {
			return filepath.ToSlash(name)
		}
	}
	return f.Name
}
