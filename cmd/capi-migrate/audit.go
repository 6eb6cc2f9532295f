package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // the auth-provider entries that kubectl knows, such as oidc
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/command/audit"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/dump"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/kube"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/view"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
)

type auditCommand struct {
	audit.Options
	kubectl   *genericclioptions.ConfigFlags
	reporting *reporting
	files     []string
	qps       float32
	timeout   time.Duration
}

func newAuditCommand() *cobra.Command {
	a := &auditCommand{kubectl: genericclioptions.NewConfigFlags(false), reporting: newReporting()}
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Say whether a management cluster is ready for its next step towards v1beta2",
		Long: `Audit dry-runs Cluster API's storage migration, finds what will break when v1beta1 goes,
and reports missing and Unknown conditions. It sends only reads and dry runs.`,
		Example: `  capi-migrate audit --context management
  capi-migrate audit -n fleet --cluster prod -v
  capi-migrate audit -o html > audit.html
  capi-migrate audit --from-file dump.yaml`,
		Args: cobra.NoArgs,
		RunE: a.run,
	}
	a.reporting.formats["text"], a.reporting.formats["html"] = view.Text, view.HTML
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
	flags.IntVar(&a.Concurrency, "concurrency", audit.DefaultConcurrency, "how many dry runs are under way at once")
	flags.Float32Var(&a.qps, "qps", 100, "most requests a second")
	flags.DurationVar(&a.timeout, "timeout", time.Hour, "stop after this long and report what was seen; 0 is no limit")
	// --cluster and --namespace are the audit's own, and it keeps no cache.
	a.kubectl.ClusterName, a.kubectl.Namespace, a.kubectl.CacheDir = nil, nil, nil
	a.kubectl.Timeout = new("1m")
	a.kubectl.AddFlags(flags)
	for _, connection := range []string{"kubeconfig", "context", "server"} {
		cmd.MarkFlagsMutuallyExclusive("from-file", connection)
	}
	return cmd
}

func (a *auditCommand) run(cmd *cobra.Command, _ []string) error {
	switch {
	case a.Concurrency < 1 || a.Concurrency > 1000:
		return errors.New("--concurrency must be from 1 to 1000")
	case !(a.qps > 0):
		return errors.New("--qps must be above 0")
	case a.Grace < 0 || a.timeout < 0:
		return errors.New("--grace and --timeout must not be negative")
	}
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
	klog.SetLogger(logr.Discard()) // client-go logs throttling, and errors that the report gives anyway
	config, err := a.restConfig()
	if err != nil {
		return nil, err
	}
	client, err := kube.New(config)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(cmd.Context())
	defer cancel(nil)
	if a.timeout > 0 {
		// Given a deadline, the rate limiter would fail requests ahead of it, with an error of its own.
		defer time.AfterFunc(a.timeout, func() { cancel(context.DeadlineExceeded) }).Stop()
	}
	if isTerminal(cmd.ErrOrStderr()) {
		defer a.showProgress(cmd.ErrOrStderr())()
	}
	return audit.Cluster(ctx, client, providers.Builtin(), a.Options)
}

func (a *auditCommand) restConfig() (*rest.Config, error) {
	config, err := a.kubectl.ToRESTConfig()
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	// With nothing configured kubectl tries localhost:8080, and then reports that as the problem.
	raw, err := a.kubectl.ToRawKubeConfigLoader().RawConfig()
	isDefaultServer := config.Host == clientcmd.ClusterDefaults.Server && *a.kubectl.APIServer == ""
	if err == nil && isDefaultServer && raw.Contexts[cmp.Or(*a.kubectl.Context, raw.CurrentContext)] == nil {
		return nil, errors.New("no cluster is configured: pass --kubeconfig or --context, " +
			"or audit a dump with --from-file")
	}
	config.QPS, config.Burst = a.qps, a.Concurrency
	return config, nil
}

// showProgress draws a bar until the function that it returns is called.
func (a *auditCommand) showProgress(w io.Writer) (erase func()) {
	bar := progressbar.NewOptions(1, progressbar.OptionSetWriter(w), progressbar.OptionShowCount(),
		progressbar.OptionSetPredictTime(false), progressbar.OptionThrottle(100*time.Millisecond))
	a.Progress = func(kind string, done, total int) {
		bar.ChangeMax(total + 1) // a full bar would stop drawing, and more kinds may follow
		bar.Describe(fmt.Sprintf("%-28s", output.Printable(kind)))
		_ = bar.Set(done)
	}
	return func() { _ = bar.Clear() }
}
