// Package live audits a running Cluster API management cluster, as `capi-migrate audit` does.
// It sends only reads and dry runs, and never fetches a Secret's data field.
package live

import (
	"cmp"
	"context"
	"errors"
	"time"

	"k8s.io/client-go/rest"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/command/audit"
	"github.com/capi-migrate/capi-migrate/internal/command/kube"
	"github.com/capi-migrate/capi-migrate/report"
)

// Options say what to audit. The zero value audits everything.
type Options struct {
	// Namespace and Cluster narrow the audit to one namespace, or to the Clusters of one name.
	Namespace, Cluster string
	// SkipDryRun only reads, for a user who may not patch.
	SkipDryRun bool
	// SkipSecrets does not list the metadata of Secrets.
	SkipSecrets bool
	// Grace is how long an expected Unknown condition may last before it is a warning. Zero means 30 minutes.
	Grace time.Duration
}

// Audit returns the findings, the most urgent first, and whether the next upgrade of Cluster API is
// safe. It is safe only if everything was checked and no finding blocks the upgrade, as some warnings
// do. So an audit that is narrowed, or skips a part, never says safe.
//
// The error is for a cluster that cannot be audited at all. Any other failure, and whatever was not
// reached when the context ended, is a finding of the rule not-checked.
//
// Each object costs two requests. Raise the configuration's QPS for a large fleet.
func Audit(ctx context.Context, config *rest.Config, opts Options) (findings []report.Finding, safe bool, err error) {
	if opts.Grace < 0 {
		return nil, false, errors.New("the grace period must not be negative")
	}
	client, err := kube.New(config)
	if err != nil {
		return nil, false, err
	}
	result, err := audit.Cluster(ctx, client, providers.Builtin(), audit.Options{
		Namespace:   opts.Namespace,
		Cluster:     opts.Cluster,
		SkipDryRun:  opts.SkipDryRun,
		SkipSecrets: opts.SkipSecrets,
		Grace:       cmp.Or(opts.Grace, audit.DefaultGrace),
		Concurrency: audit.DefaultConcurrency,
	})
	if err != nil {
		return nil, false, err
	}
	return result.Findings, result.Verdict == audit.Safe, nil
}
