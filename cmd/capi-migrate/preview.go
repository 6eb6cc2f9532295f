package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/capi-migrate/capi-migrate/internal/command/preview"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/source"
	"github.com/capi-migrate/capi-migrate/internal/command/preview/view"
)

type previewCommand struct {
	preview.Options
	connection connection
	reporting  *reporting
	exclude    []string
	crds       crdPaths
}

func newPreviewCommand() *cobra.Command {
	p := &previewCommand{reporting: newReporting()}
	cmd := &cobra.Command{
		Use:   "preview PATH...",
		Short: "Say what applying files would do to a management cluster, and whether Machines would roll",
		Long: `Preview applies files, folders and kustomizations as dry runs, in the way of the tool that manages
each object, and runs Cluster API's own reconcilers and comparisons on the result. Old sources are
converted in memory first. A PATH of - reads stdin. It sends only reads and dry runs.

The verdict is no-change, in-place, rolls, refused or unknown. For the last three the exit status is 1.`,
		Example: `  capi-migrate preview --context management clusters/prod
  capi-migrate preview -o markdown clusters/prod > comment.md
  helm template prod ./chart -f prod.yaml | capi-migrate preview -n fleet -`,
		Args: needsPaths,
		RunE: p.run,
	}
	p.reporting.formats["text"], p.reporting.formats["markdown"] = view.Text, view.Markdown
	p.reporting.addFlags(cmd)
	p.connection.addFlags(cmd)
	p.crds.addFlag(cmd)

	flags := cmd.Flags()
	flags.Lookup("verbose").Usage = "show every changed field, and long values in full"
	flags.StringVarP(&p.Namespace, "namespace", "n", "",
		"namespace of the objects that name none (default: the context's)")
	flags.StringVar(&p.FieldManager, "field-manager", "",
		"`NAME` of the field manager that applies the files (default: from each object's managedFields)")
	flags.BoolVar(&p.ForceConflicts, "force-conflicts", false, "kubectl, Helm or Terraform is told to force conflicts")
	flags.BoolVar(&p.NoSubstitution, "no-substitution", false, "each ${VARIABLE} is applied as it is written")
	flags.StringArrayVar(&p.exclude, "exclude", nil,
		"skip what matches this `PATTERN`, written as in .gitignore (repeatable)")
	return cmd
}

func (p *previewCommand) run(cmd *cobra.Command, paths []string) error {
	if err := p.connection.validate(); err != nil {
		return err
	}
	migrations, err := p.crds.migrations()
	if err != nil {
		return err
	}
	client, err := p.connection.client()
	if err != nil {
		return err
	}
	if p.Namespace == "" {
		p.Namespace, _, err = p.connection.kubectl.ToRawKubeConfigLoader().Namespace()
		if err != nil {
			return fmt.Errorf("reading the kubeconfig: %w", err)
		}
	}
	var input source.Input
	if isStdin(paths[0]) {
		input, err = source.Read(cmd.Context(), migrations, "stdin", stdin(cmd))
	} else {
		input, err = source.Load(cmd.Context(), migrations, paths, p.exclude)
	}
	if err != nil {
		return err
	}
	ctx, stop := p.connection.withTimeout(cmd.Context())
	defer stop()
	progress, erase := progressBar(cmd.ErrOrStderr())
	p.Concurrency, p.Progress = p.connection.concurrency, progress
	result, err := preview.Run(ctx, client, migrations, input, p.Options)
	erase()
	if err != nil {
		return err
	}
	return p.reporting.print(cmd.OutOrStdout(), result.Report())
}
