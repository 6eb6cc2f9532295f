// Package translate rewrites a ClusterClass's patches for a new version of the templates that they select.
//
// It never runs a patch. The result must be right for every Cluster, and the Clusters' variables are not
// known, so it reasons with conditions: "this field is there when .oidc is set". Package patching
// checks the result afterwards, with concrete values.
//
// There are four steps. [Editor.Convert] takes the first two together, for one operation at a time.
//
//  1. Translate each operation on its own (change.go). The migration's rules give its new path, and its
//     new value: a literal is converted as in a plain file, and a variable or a Go template becomes a
//     template that converts the value as it runs (variable.go, template.go, script*.go).
//  2. Guard each value that may be empty (guard*.go). The old version dropped "", 0, false, [] and {},
//     and the new one stores or refuses them. So such a value gets a condition under which it is written.
//  3. Plan, once for each selected template (planner.go). Walk through the changes in the order in which
//     they run, and keep track of the condition under which each field is there (field.go). That decides
//     which operations can make a change: whether a parent must be added first or removed afterwards
//     (parents.go), and where an argument goes in its sorted list (arguments.go). Only a whole patch
//     can have an enabledIf, so a guarded write may need a patch of its own (stages.go).
//  4. Emit the plans into the class's YAML (emit*.go). A definition is split where the templates that
//     it selects need different operations.
//
// A step that finds no safe rewrite reports an error with the edit to make by hand.
//
// # Example
//
// Paths here begin below clusterConfiguration. The template has only apiServer.extraArgs: {profiling:
// "false"}, the variable tag is a string that may be "", and the patch "tune" has two operations:
//
//	{op: add, path: /apiServer/extraArgs/audit-log-path, value: /log}
//	{op: add, path: /dns/imageTag, valueFrom: {variable: tag}}
//
// Step 1 finds that the first sets one argument of what is now a list, and that the second keeps its path.
// Step 2 gives the second the condition ".tag". In step 3, audit-log-path sorts before profiling, so it
// is added at index 0. The guarded write cannot stay in "tune", which always runs. And dns, which the
// old version always returned as {}, is now absent, so it is added under the same condition. Step 4 writes:
//
//	name: tune
//	  {op: add, path: /apiServer/extraArgs/0, value: {name: audit-log-path, value: /log}}
//	name: tuneIfSet, enabledIf: '{{ if .tag }}true{{ end }}'
//	  {op: add, path: /dns, value: {}}
//	  {op: add, path: /dns/imageTag, valueFrom: {variable: tag}}
package translate
