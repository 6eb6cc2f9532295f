package catalog

import "github.com/capi-migrate/capi-migrate/report"

// Rules about what applying files would do to a management cluster.
var (
	PreviewRolls = define(Rule{
		Name: "preview-rolls", Severity: report.Error, Rolls: true,
		Summary: "Applying the files would replace Machines.",
		Detail: "Cluster API's own comparison finds the Machines of a control plane, MachineDeployment or " +
			"MachinePool out of date. The finding names the fields that cause it. If you did not mean to change " +
			"them, give them their live values in the source. The order of arguments counts.",
		Before: "extraArgs: [{name: v, value: \"2\"}, {name: profiling, value: \"false\"}]",
		After:  "extraArgs: [{name: profiling, value: \"false\"}, {name: v, value: \"2\"}]",
	})
	PreviewRefused = define(Rule{
		Name: "preview-refused", Severity: report.Error,
		Summary: "The API server would refuse an object, or a topology would stop reconciling.",
		Detail: "The message is the server's or the reconciler's own, without the values that it quotes. Most " +
			"infrastructure templates are immutable: give a changed one a new name, and refer to that.",
		Before: "kind: DockerMachineTemplate\nmetadata: {name: nodes}\nspec: {template: {spec: {customImage: new}}}",
		After:  "kind: DockerMachineTemplate\nmetadata: {name: nodes-2}\nspec: {template: {spec: {customImage: new}}}",
	})
	PreviewUnknown = define(Rule{
		Name: "preview-unknown", Severity: report.Error,
		Summary: "A part of the preview could not be worked out, so Machines may be replaced.",
		Detail: "The finding gives the cause, such as a variable that is not substituted, a missing right, a webhook " +
			"that is down, an external patch, or a provider that decides on rollouts by itself.",
		Before: "capi-migrate preview cluster-template.yaml",
		After:  "clusterctl generate yaml --from cluster-template.yaml | capi-migrate preview -",
	})
	PreviewNotConverted = define(Rule{
		Name: "preview-not-converted", Severity: report.Warning,
		Summary: "An object is previewed at its old version, because `convert` would not convert it.",
		Detail: "The verdict covers the object as it is written, and says nothing of converting it by hand. Follow " +
			"the fix that `convert` gives, and preview again.",
		Before: "capi-migrate preview clusters/prod",
		After:  "capi-migrate convert --dry-run clusters/prod",
	})
)
