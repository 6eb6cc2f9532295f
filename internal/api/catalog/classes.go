package catalog

import "github.com/capi-migrate/capi-migrate/report"

// Rules about a ClusterClass's template references and patches.
var (
	ClassPatchLeft = define(Rule{
		Name: "class-patch-left", Severity: report.Error,
		Summary: "A ClusterClass patch could not be moved to v1beta2, so its template is still referred to as v1beta1.",
		Detail: "A patch selects a template by its exact apiVersion, so the reference, the selectors and their " +
			"operations move together or not at all. The class works as it is until v1.16. Change the operation that " +
			"the finding names, in its v1beta1 form, and convert again.",
		Before: "- op: add\n  path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs\n" +
			"  valueFrom:\n    template: '{{ .flags }}'",
		After: "- op: add\n  path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs\n" +
			"  valueFrom:\n    template: 'max-pods: \"{{ .maxPods }}\"'",
	})
	ClassTemplateUnseen = define(Rule{
		Name: "class-template-unseen", Severity: report.Warning,
		Summary: "A template that a ClusterClass patches is not among the input.",
		Detail: "How a patch is written for v1beta2 depends on which fields and arguments the template sets. It is " +
			"a warning when the patches could be moved without knowing, and an error when the reference had to stay " +
			"at v1beta1.",
		Before: "capi-migrate convert class.yaml",
		After:  "capi-migrate convert class.yaml templates/",
	})
	ClassTemplateDiffers = define(Rule{
		Name: "class-template-differs", Severity: report.Warning, Rolls: true,
		Summary: "A template holds something that its ClusterClass could not see through a v1beta1 reference.",
		Detail: "The template has a field that only v1beta2 knows, or arguments that are not sorted by name. " +
			"That takes effect with the new reference, and Machines will roll.",
		Before: "kubeletExtraArgs:\n- {name: v, value: \"2\"}\n- {name: max-pods, value: \"200\"}",
		After:  "kubeletExtraArgs:\n- {name: max-pods, value: \"200\"}\n- {name: v, value: \"2\"}",
	})
	ClassValueAssumed = define(Rule{
		Name: "class-value-assumed", Severity: report.Warning,
		Summary: "A converted ClusterClass is right only for Clusters that do not use certain variable values.",
		Detail: "With the values that the finding names, the converted patches give another template than the " +
			"original ones: Machines would roll, or v1beta2 would refuse the template. No default and no Cluster in " +
			"the input uses them. Check your other Clusters, then rule the values out in the variable's schema or " +
			"make the patch skip them. The finding also names a branch of a template that no sampled value reached.",
		Before: "openAPIV3Schema: {type: string}",
		After:  "openAPIV3Schema: {type: string, minLength: 1}",
	})
	ClassClustersUnseen = define(Rule{
		Name: "class-clusters-unseen", Severity: report.Info,
		Summary: "No Cluster that uses a ClusterClass is among the input.",
		Detail: "The class's patches were proved with its default variables and with values sampled from their " +
			"schemas. To prove them with the names and variables of your Clusters too, convert the class together " +
			"with their files.",
		Before: "capi-migrate convert classes/",
		After:  "capi-migrate convert classes/ clusters/",
	})
	ClassExternalPatch = define(Rule{
		Name: "class-external-patch", Severity: report.Error,
		Summary: "A Runtime Extension patches or validates a ClusterClass's templates.",
		Detail: "The extension receives each template at the version that the class names, and may skip one that it " +
			"does not know without an error. The references stay at v1beta1. Once the extension handles v1beta2, " +
			"take the patch out, convert, and put it back. It is a warning, and the references move, for an " +
			"extension that only validates.",
		Before: "patches:\n- name: tuning\n  external: {generatePatchesExtension: generate.tuning}",
		After:  "# patches:\n# - name: tuning\n#   external: {generatePatchesExtension: generate.tuning}",
	})
	ClassArgumentOrder = define(Rule{
		Name: "class-argument-order", Severity: report.Warning, Rolls: true,
		Summary: "A ClusterClass's patches give the same arguments in another order, so Machines will roll.",
		Detail: "Cluster API sorted v1beta1 arguments by name, and compares v1beta2 arguments in their order. The " +
			"finding names the variables under which the order differs. Sort the list in the patch, or apply the " +
			"class when a rollout suits you.",
		Before: "- name: v\n  value: \"2\"\n- name: profiling\n  value: \"false\"",
		After:  "- name: profiling\n  value: \"false\"\n- name: v\n  value: \"2\"",
	})
	ClassArgumentsRestated = define(Rule{
		Name: "class-arguments-restated", Severity: report.Warning,
		Summary: "A ClusterClass patch now writes a whole argument list, the template's arguments included.",
		Detail: "A patch can only add to either end of a list. To override or remove an argument, or to put one in " +
			"its sorted place, it must write the list again. From now on, change such an argument in the template " +
			"and in the patch.",
		Before: "- op: add\n  path: …/extraArgs/v\n  value: \"4\"",
		After: "- op: add\n  path: …/extraArgs\n  value:\n  - {name: profiling, value: \"false\"}\n" +
			"  - {name: v, value: \"4\"}",
	})
	ClassArgumentClash = define(Rule{
		Name: "class-argument-clash", Severity: report.Warning,
		Summary: "A ClusterClass patch appends an argument to a list whose names come from a variable.",
		Detail: "In v1beta1 the later patch overrode an argument of the same name. In v1beta2 the name would appear " +
			"twice, and the API server refuses that. Make the earlier template skip the name, or make sure that no " +
			"Cluster sets it.",
		Before: "{{- range $name, $value := .flags }}",
		After:  "{{- range $name, $value := omit .flags \"v\" }}",
	})
	ClassOperationDropped = define(Rule{
		Name: "class-operation-dropped", Severity: report.Info,
		Summary: "An operation of a ClusterClass patch was dropped, because it would change nothing in v1beta2.",
		Detail: "It wrote an empty value, which v1beta2 refuses, or removed something that is not there. " +
			"A patch that you add later must create the list or mapping that it writes into.",
		Before: "- {op: add, path: /spec/template/spec/files, value: []}",
		After:  "# nothing",
	})
	ClassBuiltinVariable = define(Rule{
		Name: "class-builtin-variable", Severity: report.Error,
		Summary: "A ClusterClass patch reads a built-in variable that was removed or is deprecated.",
		Detail: "builtin.cluster.network.ipFamily has no value from v1.11, whatever the class's version. It is info " +
			"for builtin.cluster.topology.class and classNamespace, which still work and are replaced by classRef.",
		Before: "enabledIf: '{{ eq .builtin.cluster.network.ipFamily \"IPv6\" }}'",
		After:  "enabledIf: '{{ contains \":\" (first .builtin.cluster.network.pods) }}'",
	})
)
