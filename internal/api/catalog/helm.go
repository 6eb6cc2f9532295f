package catalog

import "github.com/capi-migrate/capi-migrate/report"

// Rules about Helm charts.
var (
	ChartNotRendered = define(Rule{
		Name: "chart-not-rendered", Severity: report.Error,
		Summary: "A Helm chart does not render, so no change to it can be proved.",
		Detail: "A chart is rendered with its default values, with each `ci/*values.yaml` and `ci-values.yaml`, and " +
			"with each `--values` file. If none of them works, or the paths given cover only a part of the chart, it " +
			"stays as it is, and does not pass `check`. The severity is lower when other values did work, or when " +
			"the chart renders without a dependency that is missing.",
		Before: "capi-migrate convert charts/cluster",
		After:  "capi-migrate convert charts/cluster --values fleet/prod.yaml",
	})
	BranchNotRendered = define(Rule{
		Name: "branch-not-rendered", Severity: report.Warning,
		Summary: "A branch of a template was converted, but no values reach it.",
		Detail: "The branch was converted by the same rules as the rest, but its output was not compared with that " +
			"of Cluster API's converters. Read the change, or convert the original again with values that reach it.",
		Before: "capi-migrate convert charts/cluster",
		After:  "capi-migrate convert charts/cluster --values with-bastion.yaml",
	})
	ValueAssumed = define(Rule{
		Name: "value-assumed", Severity: report.Warning,
		Summary: "A converted template assumes something of a value.",
		Detail: "v1beta2 refuses many empty values that v1beta1 accepted. Such a field is usually put under an `if`. " +
			"Where a ClusterClass's patches count on it, or no values that were tried leave it empty, it is not, and " +
			"the API server refuses a release whose values do. The warning is also given where values chose the " +
			"apiVersion, and no longer do.",
		Before: "capi-migrate convert charts/cluster",
		After:  "capi-migrate convert charts/cluster --values without-max-unhealthy.yaml",
	})
	HelmDeletes = define(Rule{
		Name: "helm-deletes", Severity: report.Warning,
		Summary: "Helm 4.0.0 to 4.1.0 deletes an object whose apiVersion changes in an upgrade.",
		Detail: "Those releases mistake the object at v1beta1 for one that was removed from the chart, and delete " +
			"it after they have applied it at v1beta2. For a Cluster that deletes every Machine. Helm 3, and Helm 4 " +
			"from 4.1.1, are safe. Tools that embed Helm behave as their copy does. The warning is given once in a " +
			"run that converts a chart.",
		Before: "helm version --short  # v4.1.0",
		After:  "helm version --short  # v4.1.1 or later, or v3",
	})
	ChartVersion = define(Rule{
		Name: "chart-version", Severity: report.Warning,
		Summary: "A converted chart needs a new version.",
		Detail: "Chart repositories, Flux and Argo CD tell charts apart by the `version` in Chart.yaml, and `convert` " +
			"leaves that to you. The converted chart only installs where Cluster API serves the new version, so a " +
			"major or minor step is usual.",
		Before: "version: 1.4.2",
		After:  "version: 2.0.0",
	})
	ConvertedAtRender = define(Rule{
		Name: "converted-at-render", Severity: report.Info,
		Summary: "Fields keep their v1beta1 form in a chart, and are converted while it renders.",
		Detail: "Their v1beta2 form depends on values or on other templates. They are piped through a template in " +
			"the generated `templates/_v1beta2.tpl`, so values files keep their meaning.",
		Before: "{{- toYaml .Values.healthCheck | nindent 2 }}",
		After:  `{{- toYaml .Values.healthCheck | include "demo.v1beta2.MachineHealthCheck" | nindent 2 }}`,
	})
	TemplateTangled = define(Rule{
		Name: "template-tangled", Severity: report.Error,
		Summary: "A chart renders an old object that its templates do not spell out.",
		Detail: "The object's kind is computed, values choose between versions, its lines are spread over " +
			"branches or templates, or other code goes on to change it. Write it out and convert again, or use " +
			"`capi-migrate convert -` as a post-renderer. Helm 3 does not post-render hooks.",
		Before: "apiVersion: cluster.x-k8s.io/v1beta1\nkind: {{ .Values.kind }}",
		After:  "apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster",
	})
	OutputHashed = define(Rule{
		Name: "output-hashed", Severity: report.Error,
		Summary: "Converting an object would change a name, or another object, that is computed from its text.",
		Detail: "A template with a new name replaces every Machine made from it, so the object stays as it is. Hash " +
			"a named template that holds only the spec: that is left untouched, and converted where it is included.",
		Before: `name: pool-{{ include "demo.wholeObject" . | sha256sum | trunc 8 }}`,
		After:  `name: pool-{{ include "demo.spec" . | sha256sum | trunc 8 }}`,
	})
	VersionQuery = define(Rule{
		Name: "version-query", Severity: report.Error,
		Summary: "A chart asks the cluster for an old version, with lookup or .Capabilities.",
		Detail: "Once the version is not served the answer changes, and objects can drop out of a release. The call " +
			"is converted, with a note, if the chart reads no field that changes and does not choose between " +
			"versions.",
		Before: `{{ (lookup "cluster.x-k8s.io/v1beta1" "Cluster" "fleet" "a").status.infrastructureReady }}`,
		After:  `{{ (lookup "cluster.x-k8s.io/v1beta2" "Cluster" "fleet" "a").status.initialization.infrastructureProvisioned }}`,
	})
)
