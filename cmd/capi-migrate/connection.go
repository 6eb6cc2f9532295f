package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/go-logr/logr"
	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // the auth-provider entries that kubectl knows, such as oidc
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	"github.com/capi-migrate/capi-migrate/internal/command/audit"
	"github.com/capi-migrate/capi-migrate/internal/command/kube"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
)

var errNoCluster = errors.New("no cluster is configured: pass --kubeconfig or --context")

// connection holds the flags that say how a command reaches a management cluster.
type connection struct {
	kubectl     *genericclioptions.ConfigFlags
	concurrency int
	qps         float32
	timeout     time.Duration
}

func (c *connection) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVar(&c.concurrency, "concurrency", audit.DefaultConcurrency, "how many dry runs are under way at once")
	flags.Float32Var(&c.qps, "qps", 100, "most requests a second")
	flags.DurationVar(&c.timeout, "timeout", time.Hour, "stop after this long and report what was seen; 0 is no limit")
	// --cluster and --namespace are left to the commands, which keep no cache.
	c.kubectl = genericclioptions.NewConfigFlags(false)
	c.kubectl.ClusterName, c.kubectl.Namespace, c.kubectl.CacheDir = nil, nil, nil
	c.kubectl.Timeout = new("1m")
	c.kubectl.AddFlags(flags)
}

func (c *connection) validate() error {
	switch {
	case c.concurrency < 1 || c.concurrency > 1000:
		return errors.New("--concurrency must be from 1 to 1000")
	case !(c.qps > 0):
		return errors.New("--qps must be above 0")
	case c.timeout < 0:
		return errors.New("--timeout must not be negative")
	}
	return nil
}

// client sends nothing yet.
func (c *connection) client() (*kube.Client, error) {
	klog.SetLogger(logr.Discard()) // client-go logs throttling, and errors that the report gives anyway
	config, err := c.kubectl.ToRESTConfig()
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	// With nothing configured kubectl tries localhost:8080, and then reports that as the problem.
	raw, err := c.kubectl.ToRawKubeConfigLoader().RawConfig()
	isDefaultServer := config.Host == clientcmd.ClusterDefaults.Server && *c.kubectl.APIServer == ""
	if err == nil && isDefaultServer && raw.Contexts[cmp.Or(*c.kubectl.Context, raw.CurrentContext)] == nil {
		return nil, errNoCluster
	}
	config.QPS, config.Burst = c.qps, c.concurrency
	return kube.New(config)
}

// withTimeout sets no deadline, since the rate limiter would fail requests ahead of one, with an error of its own.
func (c *connection) withTimeout(ctx context.Context) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	if c.timeout == 0 {
		return ctx, func() { cancel(nil) }
	}
	timer := time.AfterFunc(c.timeout, func() { cancel(context.DeadlineExceeded) })
	return ctx, func() {
		timer.Stop()
		cancel(nil)
	}
}

// progressBar draws on a terminal until erase is called. Elsewhere set is nil.
func progressBar(w io.Writer) (set func(step string, done, total int), erase func()) {
	if !isTerminal(w) {
		return nil, func() {}
	}
	bar := progressbar.NewOptions(1, progressbar.OptionSetWriter(w), progressbar.OptionShowCount(),
		progressbar.OptionSetPredictTime(false), progressbar.OptionThrottle(100*time.Millisecond))
	set = func(step string, done, total int) {
		bar.ChangeMax(total + 1) // a full bar would stop drawing, and more steps may follow
		bar.Describe(fmt.Sprintf("%-28s", output.Printable(step)))
		_ = bar.Set(done)
	}
	return set, func() { _ = bar.Clear() }
}
