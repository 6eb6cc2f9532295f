package gotemplate

import "strings"

// MaxSteps limits one run of a template. A step is a branch taken, a loop iteration or a call of a
// named template.
const MaxSteps = 1_000_000

// Instrument returns the text with a function call at the start of each branch, loop body and
// named template, so that a run can be counted and stopped. call gives the pipeline to put after
// an action; it must print nothing. Each line keeps its number.
func (t *Template) Instrument(call func(opener *Action) string) string {
	var b strings.Builder
	done := 0
	for i, a := range t.Actions {
		if a.Role != Open && a.Role != Else {
			continue
		}
		// An empty definition does not override another, and must stay empty.
		next := t.Actions[i+1]
		if a.Keyword == "define" && next.Role == End && strings.TrimSpace(t.Text[a.End:next.Start]) == "" {
			continue
		}
		trim := ""
		if a.TrimRight {
			trim = " -"
		}
		b.WriteString(t.Text[done:a.End] + "{{" + call(a) + trim + "}}")
		done = a.End
	}
	return b.String() + t.Text[done:]
}
