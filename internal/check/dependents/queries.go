package dependents

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/promql"
	"github.com/capi-migrate/capi-migrate/internal/run/plan"
	"github.com/capi-migrate/capi-migrate/internal/source/metrics"
	"github.com/capi-migrate/capi-migrate/report"
)

// usualPrefix begins the metrics' names in Cluster API's own configuration of kube-state-metrics, as in
// capi_cluster_status_condition. Most others are copies of that.
const usualPrefix = "capi_"

// configuredMetrics reads the configurations as they were before the run, when the queries were written.
func configuredMetrics(p *plan.Plan) map[string][]metrics.Metric {
	byName := map[string][]metrics.Metric{}
	for _, f := range p.Files {
		for _, m := range metrics.Describe(p.Migrations, f.Original) {
			byName[m.Name] = append(byName[m.Name], m)
		}
	}
	return byName
}

func (r *run) mayQuery(text string) bool {
	if strings.Contains(text, usualPrefix) || strings.Contains(text, metrics.VersionLabel) {
		return true
	}
	for name := range r.metrics {
		if !strings.HasPrefix(name, usualPrefix) && strings.Contains(text, name) {
			return true
		}
	}
	return false
}

// query looks at the selectors of a text that may be PromQL.
func (s *search) query(text string, lineOf func(int) int) {
	if !s.mayQuery(text) {
		return
	}
	selectors := promql.Selectors(text)
	for _, selector := range selectors {
		s.selector(selector, selectors, lineOf(selector.Line))
	}
}

var selectorStart = regexp.MustCompile(`[\w:]+\{`)

// longestSelector is how much of the code after its start a selector may take.
const longestSelector = 1000

// queriesInCode looks at the selectors with matchers, in strings whose quotes may be escaped.
func (s *search) queriesInCode(text string, lineOf func(int) int) {
	if !s.mayQuery(text) {
		return
	}
	line, counted := 1, 0
	for _, at := range selectorStart.FindAllStringIndex(text, -1) {
		line, counted = line+strings.Count(text[counted:at[0]], "\n"), at[0]
		rest := text[at[0]:min(len(text), at[0]+longestSelector)]
		if selectors := promql.Selectors(strings.ReplaceAll(rest, `\"`, `"`)); len(selectors) > 0 {
			s.selector(selectors[0], nil, lineOf(line))
		}
	}
}

// selector is one of all those in a query.
func (s *search) selector(selector promql.Selector, all []promql.Selector, line int) {
	metric, isConfigured := s.metricOf(selector)
	migration := metric.Migration
	if migration == nil {
		return
	}
	// A query for both versions selects the new one too.
	selects := func(label, value string) bool {
		return slices.ContainsFunc(append(slices.Clip(all), selector), func(other promql.Selector) bool {
			return other.Name == selector.Name && demands(other, label, value)
		})
	}
	if demands(selector, metrics.VersionLabel, migration.From) && !selects(metrics.VersionLabel, migration.To) {
		finding := catalog.OldReference.Findingf("the query selects %s %s, and finds nothing once the metric reads %s",
			metrics.VersionLabel, migration.From, migration.To)
		s.add(finding, line, "Take that matcher out, or let it match both versions.")
	}
	if !slices.Contains(metric.Path, "conditions") {
		s.changedMetric(selector, metric, line)
		return
	}
	for _, c := range migration.RemovedConditions {
		for _, label := range []string{"type", "condition"} {
			if !demands(selector, label, c.Type) || c.Successor != "" && selects(label, c.Successor) {
				continue
			}
			finding := catalog.MetricChanged.Findingf(
				"the query selects the %s condition, which a %s %s does not have", c.Type, migration.To, migration.Kind)
			finding.Severity = report.Error
			if isConfigured && (metric.IsOld || slices.Contains(metric.Path, "deprecated")) {
				finding.Severity = report.Warning
				finding.Message += "; the metric keeps the old conditions only until " + migration.From + " goes"
			}
			s.add(finding, line, "Have the metric read status.conditions at "+migration.To+", and select "+c.Instead+".")
		}
	}
}

// demands reports whether a selector asks for a value by name, and does not merely let it pass.
func demands(selector promql.Selector, label, value string) bool {
	return slices.ContainsFunc(selector.Matchers, func(m promql.Matcher) bool {
		return m.Label == label && m.Matches(value) && !m.Matches("another")
	})
}

// metricOf finds a selector's metric in the configurations, or else goes by its name and its labels.
func (s *search) metricOf(selector promql.Selector) (metric metrics.Metric, isConfigured bool) {
	group, kind := selector.Equal("customresource_group"), selector.Equal("customresource_kind")
	fits := func(m *rules.Migration) bool {
		return cmp.Or(group, m.Group) == m.Group && cmp.Or(kind, m.Kind) == m.Kind
	}
	for _, m := range s.metrics[selector.Name] {
		if fits(m.Migration) {
			return m, true
		}
	}
	for _, m := range slices.Backward(s.migrations.All()) {
		field, isUsual := strings.CutPrefix(selector.Name, usualPrefix+strings.ToLower(m.Kind)+"_")
		if isUsual && fits(m) {
			return metrics.Metric{Migration: m, IsOld: true, Path: usualPath(field, m)}, false
		}
	}
	if about, ok := s.subjectOf(group, "", kind); ok {
		// Without a kind, any of the group's tells the versions.
		i := slices.IndexFunc(s.migrations.All(), func(m *rules.Migration) bool { return m.Group == group })
		metric.Migration = cmp.Or(about.migration, s.migrations.All()[i])
		if kind != "" && strings.Contains(selector.Name, "condition") {
			metric.Path = usualPath("status_condition", metric.Migration)
		}
	}
	return metric, false
}

// usualPath finds the deprecated field that a name such as status_replicas_ready stands for.
func usualPath(name string, migration *rules.Migration) fieldpath.Path {
	if name == "status_condition" || name == "status_conditions" {
		return fieldpath.Path{"status", "conditions"}
	}
	for _, rule := range migration.Rules {
		if !rule.IsDeprecation() {
			continue
		}
		quality, isCounter := strings.CutSuffix(strings.ToLower(rule.From.Last()), "replicas")
		if name := strings.ReplaceAll(name, "_", ""); isCounter &&
			(name == "status"+quality+"replicas" || name == "statusreplicas"+quality) {
			return rule.From
		}
	}
	return nil
}

// changedMetric warns of a metric, or of a label that is matched, whose field changes its unit or meaning.
func (s *search) changedMetric(selector promql.Selector, metric metrics.Metric, line int) {
	paths := map[string]fieldpath.Path{selector.Name: metric.Path}
	for _, m := range selector.Matchers {
		paths["the label "+m.Label+" of "+selector.Name] = metric.Labels[m.Label]
	}
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		migration, path := metric.Migration, paths[name]
		switch target := migration.Map(path); {
		case !metric.IsOld && slices.Contains(path, "deprecated"):
			finding := catalog.MetricChanged.Findingf("%s reads %s, which goes away with %s",
				name, path, migration.From)
			s.add(finding, line, "Use its successor, which `capi-migrate explain "+path.Last()+"` names.")
		case !metric.IsOld || target.Rule == nil:
		case target.Path == nil:
			finding := catalog.MetricChanged.Findingf("%s has no value in %s, which has no %s",
				name, migration.To, path)
			s.add(finding, line, "Take it out of the query. "+target.Rule.Why)
		case target.Rule.IsDeprecation():
			finding := catalog.MetricChanged.Findingf("%s is a %s's %s, which %s deprecates",
				name, migration.Kind, path, migration.To)
			s.add(finding, line, target.Rule.Successor)
		case target.Rule.Change.ChangesValue() && !target.Rule.Change.MakesList:
			finding := catalog.MetricChanged.Findingf("%s is %s in %s",
				name, cmp.Or(target.Rule.Change.Form, "another value"), migration.To)
			s.add(finding, line, "Change what the query compares it with.")
		}
	}
}
