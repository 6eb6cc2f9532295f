package patching

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"github.com/capi-migrate/capi-migrate/internal/lib/expr"
	"github.com/capi-migrate/capi-migrate/internal/lib/fieldpath"
	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
)

// errLimit is wrapped in the error for a template that does not finish within the limits.
var errLimit = errors.New("the template was stopped")

const (
	stepFunction = "capiMigrateStep"
	// sizeOfStep is how many bytes or items a function may return for one step.
	sizeOfStep = 16
	// maxOutput is more than the API server stores of one object.
	maxOutput = 4 << 20
)

// source is where an enabledIf or an operation's value comes from.
type source struct {
	template, variable string
	isCondition        bool
}

// program runs a source ahead of Cluster API's engine, which can neither be stopped nor say which
// branches it took. What it prints only guides the search for samples.
type program struct {
	source
	usage
	// branches are by the offset of the action that opens them.
	branches map[int]*branch
	parsed   *template.Template
	parseErr error
	// outcomes are by the values of the variables that it reads.
	outcomes map[string]*outcome
	// onBase is the outcome for the variables of lastBase.
	lastBase *base
	onBase   *outcome
	cache    *Cache

	// The state of the current run.
	steps   int
	reached []*branch
	output  strings.Builder
	stopped error
}

// branch is one arm of an if, with or range.
type branch struct {
	*gotemplate.Action
	// parent holds the whole structure, and previous is the arm before this one. Either may be nil.
	parent, previous *branch
	// implicit is set for an else that the template does not spell out.
	implicit bool
	// fails is set if it calls fail, and wasFound once the search for samples has taken it.
	fails, wasFound bool
}

func (b *branch) String() string {
	text := "{{ " + strings.Join(strings.Fields(b.Keyword+" "+b.Body), " ") + " }}"
	if b.previous != nil && b.Body == "" {
		return "the " + text + " after " + b.previous.String()
	}
	return text
}

// outcome is what a program gives for some variables.
type outcome struct {
	output  string
	reached []*branch
	err     error
	// value asks the engine, once.
	value func() (string, error)
}

var sprigFunctions = sync.OnceValue(func() template.FuncMap {
	all := sprig.HermeticTxtFuncMap()
	all["print"], all["printf"], all["println"] = fmt.Sprint, fmt.Sprintf, fmt.Sprintln
	return all
})

func newProgram(s source, cache *Cache) *program {
	p := &program{source: s, cache: cache, branches: map[int]*branch{}, outcomes: map[string]*outcome{}}
	text := s.template
	if s.variable != "" {
		text = "{{ " + expr.Lookup(fieldpath.Parse(s.variable)) + " | toJson }}"
	}
	parsed, err := gotemplate.Parse(text)
	if err == nil {
		parsed, err = gotemplate.Parse(withElse(parsed))
	}
	if err != nil {
		p.parseErr = err
		return p
	}
	p.usage = usageOf(parsed)
	p.findBranches(parsed)
	functions := template.FuncMap{stepFunction: p.enter}
	for _, name := range p.functions {
		if function := sprigFunctions()[name]; function != nil {
			functions[name] = p.metered(name, function)
		}
	}
	text = parsed.Instrument(func(opener *gotemplate.Action) string {
		return fmt.Sprint(stepFunction, " ", opener.Start)
	})
	p.parsed, p.parseErr = template.New("template").Funcs(functions).Parse(text)
	return p
}

// implicitElse is spelled so as to be told from an else of the template's own.
const implicitElse = "{{else\t}}"

// withElse gives each structure an else, so that skipping its body counts as a branch too.
func withElse(t *gotemplate.Template) string {
	var b strings.Builder
	var lacksElse []bool
	done := 0
	for _, a := range t.Actions {
		last := len(lacksElse) - 1
		switch a.Role {
		case gotemplate.Open:
			lacksElse = append(lacksElse, a.Keyword != "define" && a.Keyword != "block")
		case gotemplate.Else:
			lacksElse[last] = a.Body != ""
		case gotemplate.End:
			if lacksElse[last] {
				before := t.Text[done:a.Start]
				if a.TrimLeft {
					before = strings.TrimRight(before, " \t\r\n")
				}
				b.WriteString(before + implicitElse)
				done = a.Start
			}
			lacksElse = lacksElse[:last]
		}
	}
	return b.String() + t.Text[done:]
}

func (p *program) findBranches(t *gotemplate.Template) {
	var current *branch
	for _, a := range t.Actions {
		switch a.Role {
		case gotemplate.Open:
			current = &branch{Action: a, parent: current}
			p.branches[a.Start] = current
		case gotemplate.Else:
			current = &branch{Action: a, parent: current.parent, previous: current}
			current.implicit = t.Source(a) == implicitElse
			p.branches[a.Start] = current
		case gotemplate.End:
			current = current.parent
		case gotemplate.Output:
			if current != nil && a.Pipe != nil {
				_, functions := readPipe(a.Pipe)
				current.fails = current.fails || slices.Contains(functions, "fail")
			}
		}
	}
}

// runIn is quick where a scenario changes none of the variables that the program reads, as most do.
func (p *program) runIn(s *scenario) *outcome {
	isChanged := func(name string) bool { _, found := s.changed[name]; return found }
	if p.readsAll || slices.ContainsFunc(p.names, isChanged) {
		return p.run(s.variables)
	}
	if p.lastBase != s.base {
		p.lastBase, p.onBase = s.base, p.run(s.variables)
	}
	return p.onBase
}

// run remembers its outcomes.
func (p *program) run(all variables) *outcome {
	read := map[string]string{}
	var key strings.Builder
	for _, name := range p.reads(all) {
		if value := all.get(name); value != "" {
			read[name] = value
			key.WriteString(name + "=" + value + "\n")
		}
	}
	if known := p.outcomes[key.String()]; known != nil {
		return known
	}
	o := &outcome{err: p.execute(read)}
	o.output, o.reached = p.output.String(), p.reached
	stopped := p.stopped
	if stopped != nil {
		o.output, o.err = "", stopped
	}
	o.value = sync.OnceValues(func() (string, error) {
		if stopped != nil {
			return "", stopped
		}
		return p.cache.values.Get(digestOf(toJSON([]any{p.template, p.variable, p.isCondition, read})),
			func() (string, error) { return evaluate(p.source, read) })
	})
	p.outcomes[key.String()] = o
	return o
}

func (p *program) execute(variables map[string]string) error {
	p.steps, p.reached, p.stopped = 0, nil, nil
	p.output.Reset()
	if p.parseErr != nil {
		return p.parseErr
	}
	data := map[string]any{}
	for name, text := range variables {
		var value any
		if err := json.Unmarshal([]byte(text), &value); err != nil {
			return err
		}
		data[name] = value
	}
	return p.parsed.Execute(p, data)
}

func (p *program) count(steps int) error {
	p.steps += steps
	if p.steps > gotemplate.MaxSteps {
		p.stopped = fmt.Errorf("%w after %d steps", errLimit, gotemplate.MaxSteps)
	}
	return p.stopped
}

// Write takes the output of the current run.
func (p *program) Write(text []byte) (int, error) {
	if p.output.Len()+len(text) > maxOutput {
		p.stopped = fmt.Errorf("%w after %d MiB of output", errLimit, maxOutput>>20)
		return 0, p.stopped
	}
	return p.output.Write(text)
}

func (p *program) enter(offset int) (string, error) {
	if b := p.branches[offset]; !slices.Contains(p.reached, b) {
		p.reached = append(p.reached, b)
	}
	return "", p.count(1)
}

// generators are the functions whose result grows with a number that they are given.
var generators = []string{"until", "untilStep", "seq", "repeat", "indent", "nindent"}

// metered makes a function count the size of its result as steps. The template package turns its
// panic into an error.
func (p *program) metered(name string, function any) any {
	original := reflect.ValueOf(function)
	call := original.Call
	if original.Type().IsVariadic() {
		call = original.CallSlice
	}
	count := func(size int) {
		if err := p.count(size / sizeOfStep); err != nil {
			panic(err)
		}
	}
	return reflect.MakeFunc(original.Type(), func(arguments []reflect.Value) []reflect.Value {
		if slices.Contains(generators, name) {
			count(requestedSize(arguments))
		}
		results := call(arguments)
		if kind := results[0].Kind(); kind == reflect.String || kind == reflect.Slice {
			count(results[0].Len())
		}
		return results
	}).Interface()
}

// requestedSize estimates the size of what a generator would return, before it is allocated.
func requestedSize(arguments []reflect.Value) int {
	const tooLarge = 2 * sizeOfStep * gotemplate.MaxSteps
	largest, length := 0, 1
	for _, argument := range arguments {
		var numbers []int
		switch value := argument.Interface().(type) {
		case int:
			numbers = []int{value}
		case []int:
			numbers = value
		case string:
			length = len(value)
		}
		for _, n := range numbers {
			largest = max(largest, n, -n)
		}
	}
	return min(largest, tooLarge) * length
}
