package changes

// Fallback drops a field where the field that takes precedence is set, as a defaulting webhook or a
// converter did. A rule asks for it with Unless, beside its own change. Package rewrite carries it
// out in YAML, and a chart's helpers with the instruction `fallback FIELD PREFERRED`.
var Fallback = &Change{
	Name: "fallback",
	Chart: &Chart{Statements: `{{- $preferred := $node }}
{{- range last $words | splitList "." }}
  {{- $preferred = get (kindIs "map" $preferred | ternary $preferred dict) . }}
{{- end }}
{{- if or (kindIs "invalid" $preferred) (eq (toString $preferred) "") }}{{ $_ := set $node $key $value }}{{ end }}
{{- $words = slice $words 0 2 }}`},
}
