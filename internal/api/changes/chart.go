package changes

// Chart is how a Helm chart makes a change while it renders, to a value that a template action gives.
// Only Statements is required. The texts may use what Helm 3 and Helm 4 both have. In them, PREFIX
// stands for the prefix of the generated templates' names, and OLDVERSION for the old version.
type Chart struct {
	// Statements are template actions that set $value, which is never null, to its new form. They
	// become part of the chart's generated helpers, where $key is the field's name and $change the
	// change's. $node is the mapping that held the field, and $words the instruction, whose words from the third
	// on are the paths that get $value. Those helpers reserve the names keep, map, opaque and tidy.
	Statements string
	// Define is a named template that Statements or Pipe include.
	Define string

	// Pipe is a shorter way for a scalar on its key's line: `key: {{ .Values.x | PIPE }}`. Unlike
	// Statements it also receives nil, and strings that YAML has not parsed yet. Omit it if unsure.
	Pipe string
	// PipeKeepsEmpty is set if Pipe prints nothing for an empty value, which leaves the field null. A
	// new parent is then put under `{{ if VALUE }}`, so do not set it if false or 0 mean something.
	PipeKeepsEmpty bool
	// NodeSuffices reports whether [Change.Node] can convert a scalar whatever its actions print.
	// Each action is a placeholder token.
	NodeSuffices func(scalar string) bool
}
