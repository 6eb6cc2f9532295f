package catalog

import "github.com/capi-migrate/capi-migrate/report"

// Rules about one object's conversion.
var (
	NotConverted = define(Rule{
		Name: "not-converted", Severity: report.Error,
		Summary: "The object is still at an old version, and `convert` can rewrite it.",
		Detail:  "Cluster API stops serving v1beta1 in v1.16, planned for April 2027. Run `capi-migrate convert`.",
		Before:  "apiVersion: cluster.x-k8s.io/v1beta1",
		After:   "apiVersion: cluster.x-k8s.io/v1beta2",
	})
	UnsupportedVersion = define(Rule{
		Name: "unsupported-version", Severity: report.Error,
		Summary: "The object is at a version that cannot be converted.",
		Detail: "Cluster API no longer serves v1alpha3 or v1alpha4 and has no converter for them. Bring the object " +
			"to v1beta1 first. A version that is itself a variable hides which fields the object should have, so " +
			"write it out.",
		Before: "apiVersion: cluster.x-k8s.io/${VERSION}",
		After:  "apiVersion: cluster.x-k8s.io/v1beta1",
	})
	VariableValue = define(Rule{
		Name: "variable-value", Severity: report.Error,
		Summary: "A variable is used where v1beta2 needs a value of another form.",
		Detail: "Substitution cannot do arithmetic or loops, and changing what a variable means would break whoever " +
			"sets it. The object stays as it is. Give the variable a new name and the new form, then convert again.",
		Before: "nodeDrainTimeout: ${DRAIN_TIMEOUT:=5m}",
		After:  "nodeDrainTimeout: ${DRAIN_TIMEOUT_SECONDS:=300}s",
	})
	SplicedText = define(Rule{
		Name: "spliced-text", Severity: report.Warning,
		Summary: "A variable alone on a line adds YAML to a converted object.",
		Detail: "What the variable holds is not in the file, so it was not converted. Whoever sets it must now use " +
			"v1beta2 fields. It is an error, and the object stays, when converting would change which field that " +
			"YAML belongs to.",
		Before: "KUBEADM_EXTRA='    useExperimentalRetryJoin: true'",
		After:  "KUBEADM_EXTRA=''",
	})
	DuplicateArgument = define(Rule{
		Name: "duplicate-argument", Severity: report.Error,
		Summary: "An argument is set twice in one map.",
		Detail:  "Names must be unique in a v1beta2 argument list. kubectl used the last value; keep the one you mean.",
		Before:  "extraArgs:\n  v: \"2\"\n  v: \"4\"",
		After:   "extraArgs:\n  v: \"4\"",
	})
	InvalidValue = define(Rule{
		Name: "invalid-value", Severity: report.Error,
		Summary: "A value has no certain meaning, so the object stays as it is.",
		Detail: "Examples are a duration without a unit, an argument without a value, and an argument such as 1.10 " +
			"or yes that YAML reads as something other than its text.",
		Before: "nodeDrainTimeout: 300",
		After:  "nodeDrainTimeout: 300s",
	})
	FieldRemoved = define(Rule{
		Name: "field-removed", Severity: report.Info,
		Summary: "A field that v1beta2 does not have was dropped.",
		Detail: "It is a warning when the value had an effect, or may have had one. Cluster API's own conversion " +
			"drops the same fields, so a cluster that runs v1.11 or later already ignores them.",
		Before: "replicas: 3\nprogressDeadlineSeconds: 600",
		After:  "replicas: 3",
	})
	DurationTruncated = define(Rule{
		Name: "duration-truncated", Severity: report.Warning,
		Summary: "A duration was cut to whole seconds.",
		Detail:  "v1beta2 counts in whole seconds, up to 2147483647. For several timeouts 0 means no limit.",
		Before:  "nodeDrainTimeout: 1500ms",
		After:   "deletion:\n  nodeDrainTimeoutSeconds: 1",
	})
	UnknownField = define(Rule{
		Name: "unknown-field", Severity: report.Warning,
		Summary: "A field is unknown to both versions, and was kept.",
		Detail:  "The API server ignores or refuses such a field. It is usually misspelled or indented wrongly.",
		Before:  "preKubeadmCommand: [sync]",
		After:   "preKubeadmCommands: [sync]",
	})
	InvalidOriginal = define(Rule{
		Name: "invalid-original", Severity: report.Warning,
		Summary: "The object was already invalid before it was converted.",
		Detail: "The converted object has the same problem. That is harmless where an admission webhook fills the " +
			"field in, or where another tool completes the object before it is applied.",
		Before: "spec:\n  replicas: 3",
		After:  "spec:\n  clusterName: demo\n  replicas: 3",
	})
	InvalidResult = define(Rule{
		Name: "invalid-result", Severity: report.Error,
		Summary: "The API server would refuse the converted object.",
		Detail: "v1beta2 validates more strictly than v1beta1. The object stays as it is: fix the value that the " +
			"finding names, then convert again.",
		Before: "infrastructureRef: {kind: AWSCluster, name: demo}",
		After: "infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSCluster, name: " +
			"demo}",
	})
	NotProved = define(Rule{
		Name: "not-proved", Severity: report.Error,
		Summary: "The conversion could not be shown to match Cluster API's own.",
		Detail: "Nothing is written unless it means what the conversion webhooks make of the original. The finding " +
			"names the first field where the two differ, or why they could not be compared. A common cause is a " +
			"v1beta2 field in a v1beta1 object: it is ignored today, and would take effect.",
		Before: "apiVersion: cluster.x-k8s.io/v1beta1\nspec:\n  deletion: {nodeDrainTimeoutSeconds: 60}",
		After:  "apiVersion: cluster.x-k8s.io/v1beta1\nspec:\n  nodeDrainTimeout: 60s",
	})
	DependsOnRelease = define(Rule{
		Name: "depends-on-release", Severity: report.Warning,
		Summary: "What applying the converted object does depends on the release of Cluster API.",
		Detail: "The proof uses v1.14's converters. Some fields came to v1beta1 later than to v1beta2, so an " +
			"earlier release has been dropping them, and they take effect once converted. And v1.11.0 to v1.11.3 " +
			"roll a control plane that has `timeoutForControlPlane`. Some releases refuse a ClusterClass with a " +
			"patch on `/spec` itself. The finding names the release from which nothing changes.",
	})
	DurationSpelling = define(Rule{
		Name: "duration-spelling", Severity: report.Warning, Rolls: true,
		Summary: "A template's duration is stored in another spelling, which a ClusterClass treats as a change.",
		Detail: "The v1beta1 webhook stored `10m` as `10m0s`, and v1beta2 stores what you write. The topology " +
			"controller compares templates as text, and replaces the Machines. Nothing rolls if no ClusterClass uses " +
			"the template.",
		Before: "bootstrapTimeout: 10m",
		After:  "bootstrapTimeout: 10m0s",
	})
	VariableNotEmpty = define(Rule{
		Name: "variable-not-empty", Severity: report.Warning,
		Summary: "A variable could be empty at v1beta1, and no longer may be.",
		Detail: "The v1beta1 webhook dropped an empty value. v1beta2 refuses it, or stores it as a change. " +
			"Substitution cannot leave a field out, so the result is right only while the variable has a value. " +
			"Where it has none, take the field out.",
		Before: "PRE_KUBEADM_COMMANDS=",
		After:  "PRE_KUBEADM_COMMANDS=sync",
	})
	SetterComment = define(Rule{
		Name: "setter-comment", Severity: report.Error,
		Summary: "A kpt or Flux setter writes a value whose form changes.",
		Detail: "The setter would put the old form into the new field on its next run. Remove the comment, convert, " +
			"and put it back with a setter that holds the new form.",
		Before: "nodeDrainTimeout: 5m # kpt-set: ${drain}",
		After:  "deletion:\n  nodeDrainTimeoutSeconds: 300 # kpt-set: ${drain-seconds}",
	})
)
