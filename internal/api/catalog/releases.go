package catalog

import "github.com/capi-migrate/capi-migrate/report"

// OldHelmRelease is about the Helm releases in a management cluster.
var OldHelmRelease = define(Rule{
	Name: "old-helm-release", Severity: report.Warning,
	Summary: "A Helm release was last written with an object at an old version.",
	Detail: "Helm reads a release's last manifest to make the next, so once that version is not served the release " +
		"cannot be upgraded, even to a converted chart, and the finding is an error. The objects' managedFields give " +
		"the hint. An upgrade that changes no field may leave them as they were: `--helm-releases` reads Helm's own " +
		"records, and settles it.",
	Before: "capi-migrate audit",
	After: "capi-migrate convert chart/\nhelm upgrade demo chart/ --namespace fleet --reuse-values\n" +
		"capi-migrate audit --helm-releases",
})
