// Package source rewrites the objects in one template of a Helm chart, without rendering it.
//
// A template is not YAML, and the result must be right for values that nobody has shown us. So each field
// is converted in the first of these ways that fits it, under the assumptions in "Checking the result":
//
//   - In place, if the template writes out all that the rules look at. Actions move with their field.
//   - Piped, if an action gives a scalar that changes form. The action gets one more pipeline stage.
//   - At render time, if actions decide which fields there are. The fields keep their old form, and their
//     output goes through a generated template, a "helper", that converts it each time the chart renders.
//
// # Example
//
// This template, in a chart named demo, needs all three:
//
//	apiVersion: controlplane.cluster.x-k8s.io/v1beta1
//	kind: KubeadmControlPlane
//	spec:
//	  {{- if .Values.date }}
//	  rolloutAfter: {{ .Values.date }}
//	  {{- end }}
//	  remediationStrategy:
//	    maxRetry: 3
//	    minHealthyPeriod: {{ .Values.period }}
//	  kubeadmConfigSpec:
//	    {{- toYaml .Values.kubeadm | nindent 4 }}
//
// Step 1, outline ([Open]; line.go, outline.go). Go's template parser finds the actions, and each is masked
// by a token that is a plain YAML scalar. The lines are grouped into a tree of nodes, by if and end and by
// indentation. Here spec has three children: a block (the if) whose one branch holds the entry rolloutAfter,
// and the entries remediationStrategy and kubeadmConfigSpec. The toYaml is a node of printed lines.
//
// Step 2, plan (plan.go, entry.go). The tree is walked beside the migration's rules, and each node gets a
// decision. Each also tells its parent its effect: which new paths it writes, and whether it may write nothing.
//
//   - rolloutAfter only moves, to rollout.after. It is converted in place, inside its if.
//   - minHealthyPeriod becomes a number of seconds, and an action gives it. It is piped.
//   - The toYaml may print any field of kubeadmConfigSpec, and some of those change, so it needs a helper.
//
// The effects let a parent see when its children cannot be converted each by itself. It then does more:
//
//   - If a field would move out of a branch or of a helper's part, the helper gets the enclosing mapping.
//   - If a mapping may end up with only null fields, which the new version refuses, it gets a guard (guard.go): an
//     if on the conditions under which its fields are written. Where those are not known, a helper gets the mapping
//     and its key, and can leave both out.
//   - If a block or a helper writes a new key that a sibling writes too, the block moves below that key, or else one
//     helper gets both. Had spec also had rolloutStrategy, which becomes rollout.strategy, the if would have gone
//     inside "rollout:", since YAML allows that key only once.
//
// Maps of arguments become lists in place where their order is known (arguments.go).
//
// Step 3, rewrite (fragment.go). The nodes are written out as masked YAML. A block, or a part for a helper
// (rendertime.go), is not YAML, so it is finished first and a one-line stand-in (standin.go) takes its place:
//
//	spec:
//	  STANDIN0: x
//	  remediationStrategy:
//	    maxRetry: 3
//	    minHealthyPeriod: TOKEN
//	  kubeadmConfigSpec:
//	    STANDIN1: x
//
// This is parsed, converted and printed by the same code as any manifest, which hands TOKEN to pipe.go. A block
// is finished by running this step on each of its branches alone. Last, each stand-in is replaced by its text,
// re-indented if it has moved, and each token by its action:
//
//	apiVersion: controlplane.cluster.x-k8s.io/v1beta2
//	kind: KubeadmControlPlane
//	spec:
//	  {{- if .Values.date }}
//	  rollout:
//	    after: {{ .Values.date }}
//	  {{- end }}
//	  remediation:
//	    maxRetry: 3
//	    minHealthyPeriodSeconds: {{ .Values.period | include "demo.v1beta2.seconds" }}
//	  kubeadmConfigSpec:
//	    {{- toYaml .Values.kubeadm | include "demo.v1beta2.kubeadmConfigSpec" | nindent 4 }}
//
// Package helpers generates the included templates. Here the helper's input is one action. Where it is several
// lines, they move unchanged into a new named template at the end of the file, whose output goes to the helper.
//
// # Checking the result
//
// The plan assumes a few things, such as that a bare {{ .Values.x }} has a value (assume.go), so the caller
// renders the chart before and after and compares the objects. If a field comes out wrong it calls
// [Document.Remedy], and steps 2 and 3 run again with a guard, or with more given to helpers, up to the whole
// spec. If that fails too, the object is not converted.
package source
