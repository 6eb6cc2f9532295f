package catalog

import "github.com/capi-migrate/capi-migrate/report"

// Rules about what depends on v1beta1 without being a v1beta1 object.
var (
	HalfMigrated = define(Rule{
		Name: "half-migrated", Severity: report.Error,
		Summary: "Something is labelled v1beta2, but is not written as v1beta2.",
		Detail: "The API server refuses an old or half-renamed field, or silently drops it. The same goes for what " +
			"a ClusterClass patch or a kustomize overlay writes, and a selector or target at the wrong version " +
			"matches nothing.\n\n`convert` finishes an object when the meaning of every such field is certain. A " +
			"field that neither version has, or a value that both refuse, is only a warning.",
		Before: "apiVersion: cluster.x-k8s.io/v1beta2\nkind: Machine\nspec:\n  nodeDrainTimeoutSeconds: 300",
		After: "apiVersion: cluster.x-k8s.io/v1beta2\nkind: Machine\nspec:\n  deletion:\n" +
			"    nodeDrainTimeoutSeconds: 300",
	})
	MigrationFinished = define(Rule{
		Name: "migration-finished", Severity: report.Warning, Rolls: true,
		Summary: "`convert` fixed a half-migrated field.",
		Detail: "Until now the API server refused the object, or dropped the field. If it dropped the field, the " +
			"value takes effect when you next apply the object, and that may roll Machines. Make sure that you still " +
			"want it.",
		Before: "rolloutStrategy:\n  type: RollingUpdate",
		After:  "rollout:\n  strategy:\n    type: RollingUpdate",
	})
	OldReference = define(Rule{
		Name: "old-reference", Severity: report.Error,
		Summary: "Code, or another tool's configuration, names one of Cluster API's kinds at an old version.",
		Detail: "Once the version is not served, a health check or an API call fails, and a policy stops matching " +
			"without an error. `convert` does not change these, since the tool may also read fields that moved. It " +
			"is a warning in a provider's object, whose controller may look the version up by itself.",
		Before: "urlPath: /apis/cluster.x-k8s.io/v1beta1/clusters",
		After:  "urlPath: /apis/cluster.x-k8s.io/v1beta2/clusters",
	})
	EmbeddedObject = define(Rule{
		Name: "embedded-object", Severity: report.Error,
		Summary: "An object at an old version is embedded in another object, or in a string.",
		Detail: "`convert` rewrites those in Crossplane, Ansible and OpenShift Templates, unless the finding gives a " +
			"reason. It skips any other, since the tool that holds it may fill in or patch its fields. Change the " +
			"fields that the finding lists, or pipe YAML through `capi-migrate convert -` and put the result back.",
		Before: "kind: ConfigMap\ndata:\n  cluster.yaml: |\n    apiVersion: cluster.x-k8s.io/v1beta1",
		After:  "kind: ConfigMap\ndata:\n  cluster.yaml: |\n    apiVersion: cluster.x-k8s.io/v1beta2",
	})
	OldFieldPath = define(Rule{
		Name: "old-field-path", Severity: report.Warning,
		Summary: "An expression, a script or a pointer names a field that v1beta2 does not have.",
		Detail: "It finds nothing once the tool reads v1beta2. It is an error where the tool is set to v1beta2 " +
			"already, in kubectl commands, which get the newest version, and in Argo CD's `ignoreDifferences`, which " +
			"follow the version of the manifests.",
		Before: "expression: object.spec.topology.class == 'prod'",
		After:  "expression: object.spec.topology.classRef.name == 'prod'",
	})
	MeaningChanged = define(Rule{
		Name: "meaning-changed", Severity: report.Warning,
		Summary: "A tool relies on a condition or a counter that means something else in v1beta2.",
		Detail: "A Cluster has no Ready condition in v1beta2, so a test that all of its Ready conditions are true " +
			"always passes. Replica counters keep their names, and now count Machines by their conditions. It " +
			"is an error where a wait or a query can no longer succeed.\n\nA Cluster's Available condition needs " +
			"ready Nodes, and so a CNI. If a step that comes after the wait installs the CNI, wait for " +
			"ControlPlaneInitialized instead.",
		Before: "current: status.conditions.filter(e, e.type == 'Ready').all(e, e.status == 'True')",
		After:  "current: status.conditions.exists(e, e.type == 'Available' && e.status == 'True')",
	})
	MetricChanged = define(Rule{
		Name: "metric-changed", Severity: report.Warning,
		Summary: "A kube-state-metrics metric changes its unit or meaning, or reads a field that will be removed.",
		Detail: "Look at the dashboards and alerts that read the metric. `convert` keeps a metric's meaning where " +
			"it can, by reading `status.deprecated.v1beta1`; that struct is removed together with v1beta1. It is an " +
			"error, and the resource stays at its old version, when a path has no v1beta2 form.",
		Before: "path: [status, deprecated, v1beta1, updatedReplicas]",
		After:  "path: [status, upToDateReplicas]",
	})
	OldRelease = define(Rule{
		Name: "old-release", Severity: report.Error,
		Summary: "The repository pins a release of Cluster API that does not serve v1beta2.",
		Detail: "Upgrade Cluster API first: until then the API server refuses converted objects. It is a warning " +
			"where the pin may not be what is installed: in a variable, in clusterctl's own version, or beside " +
			"a newer release.",
		Before: "kind: CoreProvider\nspec:\n  version: v1.10.4",
		After:  "kind: CoreProvider\nspec:\n  version: v1.11.4",
	})
	VendoredCopy = define(Rule{
		Name: "vendored-copy", Severity: report.Error,
		Summary: "The repository holds a copy of an old release of Cluster API or of a provider.",
		Detail: "A copy is upgraded and not edited, so it gets one finding, and `convert` leaves it alone. It is a " +
			"warning if the repository also holds a newer release, or if the copy does not show its age. To see each " +
			"finding in a copy of a provider, or in a folder of source code, name it on the command line.",
		Before: "third_party/cluster-api/v1.9.6/core-components.yaml",
		After:  "third_party/cluster-api/v1.11.4/core-components.yaml",
	})
	IdleIgnore = define(Rule{
		Name: "idle-ignore", Severity: report.Warning,
		Summary: "An ignore comment names no known rule, or is outside any document.",
		Detail:  "The comment silences the document that it is in, so it belongs below that document's `---` line.",
		Before:  "# capi-migrate: ignore\n---\nkind: Cluster",
		After:   "---\n# capi-migrate: ignore\nkind: Cluster",
	})
)

// Rules about a provider's CRDs and metadata.
var (
	ContractMandatory = define(Rule{
		Name: "contract-mandatory", Severity: report.Error,
		Summary: "A provider lacks something that the v1beta2 contract requires.",
		Detail: "Cluster API supports the v1beta1 contract for as long as it serves v1beta1. A provider need not " +
			"have a version named v1beta2: its label says which of its own versions fulfil the contract. In `audit` " +
			"it is a warning for a CRD that claims the contract, and otherwise info.",
		Before: "status:\n  ready: true",
		After:  "status:\n  initialization:\n    provisioned: true",
	})
	ContractOptional = define(Rule{
		Name: "contract-optional", Severity: report.Warning,
		Summary: "A provider has an optional part of the contract in its v1beta1 form.",
		Detail: "The provider works without it, but Cluster API no longer acts on the old form, or will stop " +
			"reading it.",
		Before: "status:\n  failureReason: CreateError",
		After:  "status:\n  conditions:\n  - {type: Ready, status: \"False\", reason: CreateError}",
	})
	ContractAdvice = define(Rule{
		Name: "contract-advice", Severity: report.Info,
		Summary: "A provider's CRD could follow Cluster API's conventions more closely.",
		Detail:  "The conventions are a Paused condition, and print columns that tell desired from current replicas.",
		Before:  "- {name: Replicas, jsonPath: .status.replicas}",
		After:   "- {name: Desired, jsonPath: .spec.replicas}\n- {name: Current, jsonPath: .status.replicas}",
	})
)
