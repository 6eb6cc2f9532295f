package audit

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/command/kube"
	"github.com/capi-migrate/capi-migrate/report"
)

// uncheckedPart is a part of the audit that failed, with all the kinds that it failed on for one cause.
type uncheckedPart struct {
	what, why, fix string
	kinds          []string
	// example is the server's own words for the first of them.
	example string
}

// skipped records a part that the user chose to do without.
func (a *collector) skipped(what string) {
	f := catalog.NotChecked.Findingf("%s", what)
	f.Severity = report.Info
	a.report(f)
}

// couldNot records that an error kept the audit from doing something, such as "read", to a kind.
func (a *collector) couldNot(ctx context.Context, what, kind string, err error) {
	g := &uncheckedPart{what: "could not " + what, why: "a request failed", fix: "run the audit again"}
	g.example = err.Error()
	switch {
	case ctx.Err() != nil:
		g.why, g.fix = whyStopped(ctx)
		g.example = ""
	case kube.IsUnauthorized(err) && kind == "Secret":
		g.why, g.fix = "forbidden", "grant the role in deploy/rbac-secrets.yaml, or pass --skip-secrets"
	case kube.IsUnauthorized(err) && kind == helmRecord:
		g.why, g.fix = "forbidden", "grant the role in deploy/rbac-helm.yaml"
	case kube.IsUnauthorized(err):
		g.why, g.fix = "forbidden", "grant the role in deploy/rbac.yaml"
	case kube.IsWebhookDown(err):
		g.why, g.fix = "a webhook is down", "bring the webhook back, and run the audit again"
	}

	a.mutex.Lock()
	defer a.mutex.Unlock()
	i := slices.IndexFunc(a.unchecked, func(known *uncheckedPart) bool {
		return known.what == g.what && known.why == g.why && known.fix == g.fix
	})
	if i >= 0 {
		g = a.unchecked[i]
	} else {
		a.unchecked = append(a.unchecked, g)
	}
	if !slices.Contains(g.kinds, kind) {
		g.kinds = append(g.kinds, kind)
	}
}

// whyStopped is for a context that has ended.
func whyStopped(ctx context.Context) (why, fix string) {
	if errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
		return "the audit timed out", "raise --timeout or --qps"
	}
	return "the audit was interrupted", "run the audit again"
}

func (g *uncheckedPart) finding() report.Finding {
	slices.Sort(g.kinds)
	f := catalog.NotChecked.Findingf("%s %s: %s", g.what, strings.Join(g.kinds, ", "), g.why)
	f.Fix = g.fix
	if g.example != "" {
		f.Message += " (" + g.example + ")"
	}
	return f
}
