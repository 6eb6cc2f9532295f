package catalog

import "github.com/capi-migrate/capi-migrate/report"

// Rules about how a management cluster stores its objects.
var (
	NotChecked = define(Rule{
		Name: "not-checked", Severity: report.Error,
		Summary: "A part of the audit did not run.",
		Detail: "The finding says which part and why. An audit with such a finding never calls the next step safe. " +
			"It is info when you chose to leave the part out, as with `-n` or `--from-file`.",
		Before: "capi-migrate audit --as viewer",
		After:  "kubectl apply -f deploy/rbac.yaml\ncapi-migrate audit --as system:serviceaccount:capi-migrate:audit",
	})
	StoredVersion = define(Rule{
		Name: "stored-version", Severity: report.Error,
		Summary: "A CRD may still have objects stored at an old version.",
		Detail: "Its `status.storedVersions` holds a version other than the storage version, or it is one of Cluster " +
			"API's own and has not moved to v1beta2 with the others. " +

			"The API server refuses a CRD that drops a stored version, so this blocks a later upgrade even when " +
			"the kind has no objects. Cluster API's migrator trims the list after it has rewritten every object. It " +
			"skips ClusterClass, MachinePool and ExtensionConfig while their feature gate is off, and providers " +
			"migrate their own CRDs.",
		Before: "storedVersions: [v1beta1, v1beta2]",
		After:  "storedVersions: [v1beta2]",
	})
	MigratorBehind = define(Rule{
		Name: "migrator-behind", Severity: report.Warning,
		Summary: "Cluster API's migrator has not finished with the current generation of a CRD.",
		Detail: "The objects are stored at the right version, but the clean-up of their managedFields is still to " +
			"come or keeps failing. Look for `dry-run-failed` findings, then at the controller's log.",
		Before: "generation: 3\nannotations: {crd-migration.cluster.x-k8s.io/observed-generation: \"2\"}",
		After:  "generation: 3\nannotations: {crd-migration.cluster.x-k8s.io/observed-generation: \"3\"}",
	})
	DryRunFailed = define(Rule{
		Name: "dry-run-failed", Severity: report.Error,
		Summary: "The API server refused a dry run of one of the migrator's patches, or its reply lost the " +
			"managedFields.",
		Detail: "The migrator sends each object an empty patch to rewrite it, and later a patch that cleans its " +
			"managedFields. One refused object blocks the migration of its whole CRD. A reply without managedFields " +
			"means that the server could not convert the object to a version that one of its managers used, usually " +
			"because it refers to a kind that has no CRD.",
		Before: "infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: UninstalledCluster, name: demo}",
		After:  "infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DockerCluster, name: demo}",
	})
	DryRunChanged = define(Rule{
		Name: "dry-run-changed", Severity: report.Warning,
		Summary: "A patch that asks for no change would change the object's spec.",
		Detail: "A mutating webhook sets the fields that the finding names on any write, the migrator's included. " +
			"On a control plane or a Machine template that can replace Machines. Set the values yourself, at a time " +
			"that you choose.",
		Before: "spec:\n  version: 1.33.0",
		After:  "spec:\n  version: v1.33.0",
	})
	Unconvertible = define(Rule{
		Name: "unconvertible", Severity: report.Error,
		Summary: "The conversion webhook fails on a stored object.",
		Detail: "One such object fails every list of its kind, which stops the controllers and the migrator. Fix or " +
			"delete it before the upgrade: afterwards every write to it needs the conversion too.",
		Before: "infrastructureRef: {apiVersion: a/b/c, kind: DockerCluster, name: demo}",
		After: "infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: DockerCluster, " +
			"name: demo}",
	})
	InvalidStored = define(Rule{
		Name: "invalid-stored", Severity: report.Error,
		Summary: "A stored object is not valid as v1beta2.",
		Detail: "The API server lets an invalid value stay while it does not change, so the migration passes. " +
			"A restore from backup or `clusterctl move` creates the object anew, and is refused.",
		Before: "clusterNetwork:\n  pods: {cidrBlocks: []}",
		After:  "clusterNetwork:\n  pods: {cidrBlocks: [192.168.0.0/16]}",
	})
	ValueDropped = define(Rule{
		Name: "value-dropped", Severity: report.Warning,
		Summary: "The storage migration will permanently drop a value.",
		Detail: "v1beta2 has no place for the value, and the migration gives no warning. Move it to where it still " +
			"has its effect, or take it out. It is info when the value has no effect.",
		Before: "replicas: 3\nrevisionHistoryLimit: 5",
		After:  "replicas: 3",
	})
	ClassWillFail = define(Rule{
		Name: "class-will-fail", Severity: report.Error,
		Summary: "A ClusterClass's patches will fail for one of its Clusters after the upgrade.",
		Detail: "The migration drops empty maps and lists, and fields that v1beta2 lacks, from the class's " +
			"templates, and some built-in variables go. A patch that needs one then fails, and no change reaches the " +
			"Cluster. The audit runs the inline patches for each Cluster with Cluster API's engine.",
		Before: "- {op: add, path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/v, " +
			"value: \"2\"}",
		After: "- {op: add, path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs, " +
			"value: {v: \"2\"}}",
	})
	JoinWithoutControlPlane = define(Rule{
		Name: "join-without-control-plane", Severity: report.Warning, Rolls: true,
		Summary: "The KubeadmConfig of a Machine that joined a control plane has no joinConfiguration.controlPlane.",
		Detail: "Cluster API v1.11 could fail to write the field. From v1.12 the control plane's controller then " +
			"takes the Machine for the first one, finds a difference, and replaces it. Setting the field changes " +
			"nothing on the Machine.",
		Before: "joinConfiguration:\n  discovery: {bootstrapToken: {apiServerEndpoint: \"192.0.2.1:6443\"}}",
		After: "joinConfiguration:\n  controlPlane: {}\n" +
			"  discovery: {bootstrapToken: {apiServerEndpoint: \"192.0.2.1:6443\"}}",
	})
)

// Rules about what breaks in a management cluster when v1beta1 is removed.
var (
	OldWriter = define(Rule{
		Name: "old-writer", Severity: report.Warning,
		Summary: "A tool last applied an object at an old version.",
		Detail: "Its next apply fails once that version is not served, and from then on the finding is an error. " +
			"Client-side appliers are known by their managers' names: kubectl, Argo CD and kapp. Terraform " +
			"destroys an object whose apiVersion changes, so it has to import the object again.",
		Before: "capi-migrate audit",
		After:  "capi-migrate convert clusters/ && git commit -a && git push",
	})
	OldManagedFields = define(Rule{
		Name: "old-managed-fields", Severity: report.Info,
		Summary: "Objects have managedFields entries at an old version.",
		Detail: "The migrator drops them once the version is not served; until it has, the finding is a warning. It " +
			"is an error when the version has been removed from the CRD: server-side apply then fails, and a merge " +
			"patch wipes all managedFields.",
		Before: "managedFields:\n- {manager: manager, operation: Update, apiVersion: cluster.x-k8s.io/v1beta1}",
		After:  "managedFields:\n- {manager: manager, operation: Update, apiVersion: cluster.x-k8s.io/v1beta2}",
	})
	OldOwnerReference = define(Rule{
		Name: "old-owner-reference", Severity: report.Warning,
		Summary: "An ownerReference names an old version.",
		Detail: "Once that version is not served, deleting the owner leaves the object behind, and the finding is " +
			"an error. Controllers update most references, but not in paused or deleting clusters, nor on standalone " +
			"Machines.",
		Before: "ownerReferences:\n- {apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, name: demo}",
		After:  "ownerReferences:\n- {apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: demo}",
	})
	OldClassReference = define(Rule{
		Name: "old-class-reference", Severity: report.Warning,
		Summary: "A ClusterClass in the cluster refers to a template at an old version.",
		Detail: "Its Clusters stop being reconciled once that version is not served, and the finding is then an " +
			"error. The class's patches must change with the reference, so convert its source with `capi-migrate " +
			"convert`.",
		Before: "templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: " +
			"worker}",
		After: "templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: " +
			"worker}",
	})
	OldProviderReference = define(Rule{
		Name: "old-provider-reference", Severity: report.Warning,
		Summary: "A ClusterClass in the cluster refers to a provider's template at a version that has a successor.",
		Detail: "The provider still serves that version, so Cluster API can be upgraded. Convert the class's source " +
			"with `capi-migrate convert --crds` before a release of the provider drops the version. The finding " +
			"then becomes `old-class-reference`, and the class's Clusters stop being reconciled.",
		Before: "templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: Metal3MachineTemplate}",
		After:  "templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: Metal3MachineTemplate}",
	})
	OldProviderContract = define(Rule{
		Name: "old-provider-contract", Severity: report.Warning,
		Summary: "A provider's CRDs are not labelled for the v1beta2 contract.",
		Detail: "Cluster API accepts the v1beta1 contract for as long as it serves v1beta1. Upgrade the provider " +
			"before then.",
		Before: "labels:\n  cluster.x-k8s.io/v1beta1: v1beta1",
		After:  "labels:\n  cluster.x-k8s.io/v1beta1: v1beta1\n  cluster.x-k8s.io/v1beta2: v1beta2",
	})
	ArgumentOwnership = define(Rule{
		Name: "argument-ownership", Severity: report.Warning,
		Summary: "A kubeadm argument has no field manager, or more than one.",
		Detail: "v1beta2 keys an argument by its name and its value. An apply that changes the value adds a second " +
			"entry unless the applier alone owned the first, and fails with \"name must be unique\", even when " +
			"forced. The problem shows only once the object has no managedFields at v1beta1. An apply with the " +
			"values unchanged takes back a lost argument; a shared one must be given up by all managers but one.",
		Before: "kubectl apply --server-side -f changed.yaml",
		After:  "kubectl apply --server-side -f unchanged.yaml\nkubectl apply --server-side -f changed.yaml",
	})
)

// Rules about the conditions of objects in a management cluster.
var (
	ConditionMissing = define(Rule{
		Name: "condition-missing", Severity: report.Error,
		Summary: "An object has no conditions, or lacks one that its kind always has.",
		Detail: "No controller has reconciled it to the end. Its Cluster or its owner may not exist, or the " +
			"controller may not be running. It is info for an object that is new or being deleted.",
		Before: "spec:\n  clusterName: no-such-cluster",
		After:  "spec:\n  clusterName: demo",
	})
	ConditionUnknown = define(Rule{
		Name: "condition-unknown", Severity: report.Warning,
		Summary: "A controller cannot tell whether a condition holds.",
		Detail: "It is an error when the reason points to a failure. An Unknown that is expected, as while a " +
			"cluster is provisioning, is info until it outlasts `--grace`. One that is inherited from another, or " +
			"frozen by a pause, stays info.",
		Before: "- {type: NodeReady, status: Unknown, reason: ConnectionDown}",
		After:  "- {type: NodeReady, status: \"True\", reason: NodeReady}",
	})
	ConditionStale = define(Rule{
		Name: "condition-stale", Severity: report.Warning,
		Summary: "An object's status describes an earlier generation of its spec.",
		Detail: "The controller has not finished a reconcile since the spec changed, so the conditions may be out " +
			"of date. Read its log.",
		Before: "metadata: {generation: 4}\nstatus: {observedGeneration: 3}",
		After:  "metadata: {generation: 4}\nstatus: {observedGeneration: 4}",
	})
	ConditionMalformed = define(Rule{
		Name: "condition-malformed", Severity: report.Error,
		Summary: "A condition breaks Kubernetes' conventions.",
		Detail: "A condition needs a unique CamelCase type, a status of True, False or Unknown, a reason and a " +
			"lastTransitionTime. The usual cause is a controller that writes v1beta1 conditions into a v1beta2 " +
			"object.",
		Before: "- {type: Ready, status: \"True\"}",
		After: "- {type: Ready, status: \"True\", reason: Ready, message: \"\", lastTransitionTime: " +
			"\"2026-01-01T00:00:00Z\"}",
	})
	TopologyFailing = define(Rule{
		Name: "topology-failing", Severity: report.Error,
		Summary: "The topology controller fails to reconcile a Cluster.",
		Detail: "The Cluster may be available, but no change reaches its objects, and their references and " +
			"managedFields stay at the old version. A topology that only waits, for an upgrade or a hook, is no " +
			"finding.",
		Before: "- {type: TopologyReconciled, status: \"False\", reason: ReconcileFailed}",
		After:  "- {type: TopologyReconciled, status: \"True\", reason: ReconcileSucceeded}",
	})
	ProvisioningStalled = define(Rule{
		Name: "provisioning-stalled", Severity: report.Warning,
		Summary: "A Cluster is older than `--grace`, and its control plane has never been initialized.",
		Detail:  "The finding names the condition that it waits for, and the object whose controller owes it.",
		Before:  "- {type: InfrastructureReady, status: \"False\", reason: NotReady}",
		After:   "- {type: InfrastructureReady, status: \"True\", reason: Ready}",
	})
	FailureIgnored = define(Rule{
		Name: "failure-ignored", Severity: report.Warning,
		Summary: "An object has a failureReason or failureMessage, on which v1beta2 does not act.",
		Detail: "From v1.11 such a failure is not terminal, and a MachineHealthCheck does not remediate it. Replace " +
			"the Machine, or fix the cause, yourself.",
		Before: "kubectl get machine demo -o jsonpath={.status.deprecated.v1beta1.failureReason}",
		After:  "kubectl delete machine demo",
	})
	Paused = define(Rule{
		Name: "paused", Severity: report.Info,
		Summary: "The object is paused, so its conditions are frozen.",
		Detail: "Paused is neither healthy nor unhealthy. A paused object keeps its v1beta1 ownerReferences until " +
			"it is resumed.",
		Before: "spec:\n  paused: true",
		After:  "spec:\n  paused: false",
	})
)
