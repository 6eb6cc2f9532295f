package catalog

import "github.com/capi-migrate/capi-migrate/report"

// Rules about kustomize trees.
var (
	OverlayNotConverted = define(Rule{
		Name: "overlay-not-converted", Severity: report.Error,
		Summary: "A kustomize patch, replacement or field path could not be converted.",
		Detail: "It stays as it is, and so do the objects that it changes, since it would fail or silently stop " +
			"applying on their v1beta2 form. The finding says what stands in the way. Mend that, and convert again.",
	})
)
