package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/command/audit"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/dump"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/repair"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/view"
)

type auditCommand struct {
	audit.Options
	connection connection
	reporting  *reporting
	files      []string
}

func newAuditCommand() *cobra.Command {
	a := &auditCommand{reporting: newReporting()}
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Say whether a management cluster is ready for its next step towards v1beta2",
		Long: `Audit dry-runs Cluster API's storage migration, finds what will break when v1beta1 goes,
and reports missing and Unknown conditions. It sends only reads and dry runs.`,
		Example: `  capi-migrate audit --context management
  capi-migrate audit -n fleet --cluster prod -v
  capi-migrate audit -o html > audit.html
  capi-migrate audit --helm-releases -o script > fix.sh
  capi-migrate audit --from-file dump.yaml`,
		Args: cobra.NoArgs,
		RunE: a.run,
	}
	a.reporting.formats["text"], a.reporting.formats["html"] = view.Text, view.HTML
	a.reporting.formats["script"] = audit.Script
	a.reporting.addFlags(cmd)

	flags := cmd.Flags()
	flags.StringArrayVarP(&a.files, "from-file", "f", nil,
		"audit a dump instead of a cluster: a file, a folder, or - for stdin; may be repeated")
	flags.StringVarP(&a.Namespace, "namespace", "n", "", "audit one namespace instead of all")
	flags.StringVar(&a.Cluster, "cluster", "", "audit the Cluster API Cluster of this name, and what belongs to it")
	flags.DurationVar(&a.Grace, "grace", audit.DefaultGrace,
		"how long an expected Unknown may last before it is a warning")
	flags.BoolVar(&a.SkipDryRun, "skip-dry-run", false, "only read, for a user who may not patch")
	flags.BoolVar(&a.SkipSecrets, "skip-secrets", false, "do not list the metadata of Secrets")
	flags.BoolVar(&a.HelmReleases, "helm-releases", false,
		"read Helm's release records, which are Secrets, to tell which releases still have v1beta1")
	a.connection.addFlags(cmd)
	for _, flag := range []string{"kubeconfig", "context", "server", "helm-releases"} {
		cmd.MarkFlagsMutuallyExclusive("from-file", flag)
	}
	cmd.MarkFlagsMutuallyExclusive("skip-secrets", "helm-releases")
	return cmd
}

func (a *auditCommand) run(cmd *cobra.Command, _ []string) error {
	if err := a.connection.validate(); err != nil {
		return err
	}
	if a.Grace < 0 {
		return errors.New("--grace must not be negative")
	}
	a.Concurrency = a.connection.concurrency
	read := a.auditCluster
	if len(a.files) > 0 {
		read = a.auditDump
	}
	result, err := read(cmd)
	if err != nil {
		return err
	}
	return a.reporting.print(cmd.OutOrStdout(), result.Report())
}

func (a *auditCommand) auditDump(cmd *cobra.Command) (*audit.Result, error) {
	var objects []dump.Item
	for _, path := range a.files {
		read, err := dump.Read(path, cmd.InOrStdin())
		if err != nil {
			return nil, err
		}
		objects = append(objects, read...)
	}
	return audit.Dump(strings.Join(a.files, ", "), objects, providers.Builtin(), a.Options)
}

func (a *auditCommand) auditCluster(cmd *cobra.Command) (*audit.Result, error) {
	client, err := a.connection.client()
	if errors.Is(err, errNoCluster) {
		return nil, fmt.Errorf("%w, or audit a dump with --from-file", err)
	}
	if err != nil {
		return nil, err
	}
	a.Connection, err = kubectlConnection(a.connection.kubectl)
	if err != nil {
		return nil, err
	}
	ctx, stop := a.connection.withTimeout(cmd.Context())
	defer stop()
	progress, erase := progressBar(cmd.ErrOrStderr())
	defer erase()
	a.Progress = progress
	return audit.Cluster(ctx, client, providers.Builtin(), a.Options)
}

// kubectlConnection names the context even where it is the current one, which may change before a fix
// is run. It leaves out credentials, and --as: the audit's own role may not write.
func kubectlConnection(flags *genericclioptions.ConfigFlags) (repair.Connection, error) {
	config, err := flags.ToRawKubeConfigLoader().RawConfig()
	if err != nil {
		return repair.Connection{}, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	c := repair.Connection{Context: cmp.Or(*flags.Context, config.CurrentContext), Server: *flags.APIServer}
	if *flags.KubeConfig != "" {
		c.Kubeconfig, err = filepath.Abs(*flags.KubeConfig)
	}
	return c, err
}
