package catalog

import "github.com/capi-migrate/capi-migrate/report"

// Rules about kustomize trees.
var (
	OverlayNotConverted = define(Rule{
		Name: "overlay-not-converted", Severity: report.Error,
		Summary: "A kustomize patch, replacement or field path could not be converted.",
		Detail: "It stays as it is, and so do the objects that it changes, since it would fail or silently stop " +
			"applying on their v1beta2 form. The finding says what blocks it. Fix that, and convert again.",
		Before: "resources:\n- https://example.com/fleet//base?ref=v1",
		After:  "resources:\n- ../base",
	})
	GroupLeft = define(Rule{
		Name: "group-left", Severity: report.Error,
		Summary: "The object would convert, but must move together with something that is not converted.",
		Detail: "A kustomize patch is written for one version, so it and all the objects that it applies to are " +
			"converted together or not at all. The same holds for writing a chart, or a class and its templates. The " +
			"finding names the place that blocks the group.",
		Before: "nodeDrainTimeout: ${DRAIN} # in a patch of this object",
		After:  "nodeDrainTimeout: ${DRAIN_SECONDS}s",
	})
	SourceAssumed = define(Rule{
		Name: "source-assumed", Severity: report.Warning,
		Summary: "A Flux or Argo CD patch was converted with a local folder, though its source could not be checked.",
		Detail: "Its path is a folder here, and nothing says that its source is another repository or a pinned " +
			"revision. If it is, the new patch no longer matches: undo that change. The finding says what was " +
			"missing, such as a Git remote or the GitRepository. It is only a note for a source named `flux-system`.",
		Before: "capi-migrate convert . # in a copy without Git remotes",
		After:  "git remote add origin https://git.example.com/team/fleet.git && capi-migrate convert .",
	})
	SourceUnclear = define(Rule{
		Name: "source-unclear", Severity: report.Error,
		Summary: "It is not clear whether a Flux or Argo CD patch is for a folder of this repository.",
		Detail: "Its source has the name of a Git remote under another owner or host, as a fork or mirror has. Or " +
			"its GitRepository is local in one place and remote in another. The patch and the objects that it would " +
			"apply to stay as they are. Silencing this rule declares the source to be remote.",
		Before: "capi-migrate convert . # in a fork",
		After:  "git remote add upstream https://git.example.com/team/fleet.git && capi-migrate convert .",
	})
	OverlayCycle = define(Rule{
		Name: "overlay-cycle", Severity: report.Error,
		Summary: "A kustomization includes itself, directly or through others.",
		Detail:  "kustomize refuses to build it, so nothing can be proved, and its objects stay as they are.",
		Before:  "# base/kustomization.yaml\nresources: [cluster.yaml, ../prod]",
		After:   "# base/kustomization.yaml\nresources: [cluster.yaml]",
	})
	StalePatch = define(Rule{
		Name: "stale-patch", Severity: report.Error,
		Summary: "A kustomize patch is for v1beta1, but its object is at v1beta2.",
		Detail: "The patch does not apply, and kustomize says nothing when a target matches no object. Converting " +
			"the patch alone would change what is built, so you have to do that by hand.",
		Before: "target: {kind: KubeadmControlPlane, version: v1beta1}",
		After:  "target: {kind: KubeadmControlPlane, version: v1beta2}",
	})
	BrokenKustomization = define(Rule{
		Name: "broken-kustomization", Severity: report.Warning,
		Summary: "A kustomization did not build before it was converted.",
		Detail: "Its patches were converted with its bases, and each was tried on the objects that it applies to. " +
			"The build as a whole is not proved.",
		Before: "patches:\n- path: renamed-long-ago.yaml",
		After:  "patches:\n- path: replicas.yaml",
	})
	OverlayReorders = define(Rule{
		Name: "overlay-reorders", Severity: report.Warning, Rolls: true,
		Summary: "A kustomization now builds its arguments in another order, which rolls Machines.",
		Detail: "Stored arguments are sorted by name, and the control plane compares them in order. No patch " +
			"could be placed to sort them here, as after a transformer that serves bases with different arguments. " +
			"Applying the result replaces Machines, or is refused on an immutable template.",
		Before: "extraArgs:\n- {name: v, value: \"2\"}\n- {name: profiling, value: \"false\"}",
		After:  "extraArgs:\n- {name: profiling, value: \"false\"}\n- {name: v, value: \"2\"}",
	})
	ArgumentsRepeated = define(Rule{
		Name: "arguments-repeated", Severity: report.Info,
		Summary: "A merge patch now repeats the arguments of its base.",
		Detail: "kustomize merges a map but replaces a list, so the patch has to hold every argument. Those from " +
			"the base carry a comment. An argument that is later added to the base must be added to the patch too.",
		Before: "extraArgs:\n  v: \"4\"",
		After:  "extraArgs:\n- name: profiling # from the base\n  value: \"false\"\n- name: v\n  value: \"4\"",
	})
)
