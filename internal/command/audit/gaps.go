package audit

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/command/audit/kube"
	"github.com/capi-migrate/capi-migrate/report"
)

// gap is a part of the audit that did not run, with all the kinds that it did not run on for one cause.
type gap struct {
	what, why, fix string
	kinds          []string
	// example is the server's own words for the first of them.
	example string
	chosen  bool
}

// leftOut records a part that the user chose to do without.
func (a *audit) leftOut(what string) { a.gaps = append(a.gaps, &gap{what: what, chosen: true}) }

// missed records that an error kept the audit from doing something, such as "read", to a kind.
func (a *audit) missed(ctx context.Context, what, kind string, err error) {
	g := &gap{what: "could not " + what, why: "a request failed", fix: "run the audit again", example: err.Error()}
	switch {
	case ctx.Err() != nil:
		g.why, g.fix = whyStopped(ctx)
		g.example = ""
	case kube.IsUnauthorized(err) && kind == "Secret":
		g.why, g.fix = "forbidden", "grant the role in deploy/rbac-secrets.yaml, or pass --skip-secrets"
	case kube.IsUnauthorized(err):
		g.why, g.fix = "forbidden", "grant the role in deploy/rbac.yaml"
	case kube.IsWebhookDown(err):
		g.why, g.fix = "a webhook is down", "bring the webhook back, and run the audit again"
	}

	a.mutex.Lock()
	defer a.mutex.Unlock()
	if i := slices.IndexFunc(a.gaps, func(known *gap) bool { return known.what == g.what && known.why == g.why && known.fix == g.fix }); i >= 0 {
		g = a.gaps[i]
	} else {
		a.gaps = append(a.gaps, g)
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

func (g *gap) finding() report.Finding {
	if g.chosen {
		f := catalog.NotChecked.Findingf("%s", g.what)
		f.Severity = report.Info
		return f
	}
	slices.Sort(g.kinds)
	f := catalog.NotChecked.Findingf("%s %s: %s", g.what, strings.Join(g.kinds, ", "), g.why)
	if f.Fix = g.fix; g.example != "" {
		f.Message += " (" + g.example + ")"
	}
	return f
}
