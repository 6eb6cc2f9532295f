// Package kubectl finds the kubectl commands that read or patch objects, in scripts and in programs.
// What only running would tell, such as a variable's value, is a token of package placeholder.
package kubectl

import (
	"io"
	"path"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
)

// Hints are words of which every text with a command has one.
var Hints = []string{"ubectl", "UBECTL", "--for", "jsonpath"}

// MayBeIn is a cheap test of whether a text holds a command.
func MayBeIn(text string) bool {
	return slices.ContainsFunc(Hints, func(hint string) bool { return strings.Contains(text, hint) })
}

// Command is one call of get, wait or patch.
type Command struct {
	// Line is the one on which the call begins, from 1.
	Line      int
	Namespace string
	Resources []Resource
	// Files are the arguments of -f.
	Files []string
	// Conditions are the types that it waits for.
	Conditions []string
	// Queries are in JSONPath, Go templates and jq: its own, and those of the programs that it is piped to.
	Queries []string
	Patch   string
}

// Resource is what a command names, as in machines.cluster.x-k8s.io/a. Name may be empty.
type Resource struct{ Type, Name string }

var (
	verbs = []string{"get", "wait", "patch"}
	// switches are the flags that take no value. Every other flag is taken to have one.
	switches = strings.Fields(`all no-headers ignore-not-found show-labels show-kind show-managed-fields watch-only
		local dry-run insecure-skip-tls-verify output-watch-events allow-missing-template-keys warnings-as-errors`)
)

// isProgram is also true of $KUBECTL, $(KUBECTL) and {{ kubectl_bin }}.
func isProgram(word string) bool {
	name := strings.ToLower(path.Base(placeholder.Restore(placeholder.Restore(word))))
	return !strings.HasPrefix(word, "--") && !strings.Contains(word, " ") && strings.Contains(name, "kubectl")
}

// InArguments finds the commands among the words of a call. They may follow a wrapper, such as sudo or timeout.
func InArguments(words []string) []Command {
	var commands []Command
	end := len(words)
	for i, word := range slices.Backward(words) {
		if !isProgram(word) {
			continue
		}
		if c, ok := parse(words[i+1 : end]); ok {
			commands, end = append(commands, c), i
		}
	}
	if len(commands) > 0 {
		return commands
	}
	// Under another name, such as k or a function's, kubectl is known by its flags.
	verb := slices.IndexFunc(words, func(word string) bool { return slices.Contains(verbs, word) })
	isOwnFlag := func(word string) bool {
		return strings.HasPrefix(word, "--for") || strings.Contains(word, "jsonpath")
	}
	if verb >= 0 && slices.ContainsFunc(words, isOwnFlag) {
		if c, ok := parse(words[verb:]); ok {
			return []Command{c}
		}
	}
	return nil
}

// mostArguments is how many words of one call are read.
const mostArguments = 200

func parse(arguments []string) (Command, bool) {
	c := Command{Line: 1}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	for _, name := range switches {
		flags.String(name, "", "")
		flags.Lookup(name).NoOptDefVal = "true"
	}
	flags.BoolP("all-namespaces", "A", false, "")
	flags.BoolP("watch", "w", false, "")
	flags.StringP("selector", "l", "", "")
	flags.StringVarP(&c.Namespace, "namespace", "n", "", "")
	flags.StringVarP(&c.Patch, "patch", "p", "", "")
	flags.StringArrayVarP(&c.Files, "filename", "f", nil, "")
	waits := flags.StringArray("for", nil, "")
	queries := []*string{
		flags.StringP("output", "o", "", ""), flags.String("template", "", ""), flags.String("sort-by", "", ""),
	}
	_ = flags.Parse(arguments[:min(len(arguments), mostArguments)]) // What came before a fault still counts.

	// A variable may hold flags.
	words := slices.DeleteFunc(slices.Clone(flags.Args()), placeholder.Only)
	if len(words) == 0 || !slices.Contains(verbs, words[0]) {
		return c, false
	}
	if len(words) == 1 {
		words = flags.Args()[slices.Index(flags.Args(), words[0]):] // Then one holds the type.
	}
	c.Resources = resources(words[1:])
	for _, wait := range *waits {
		if how, what, _ := strings.Cut(wait, "="); strings.EqualFold(how, "condition") {
			condition, _, _ := strings.Cut(what, "=")
			c.Conditions = append(c.Conditions, condition)
		} else {
			queries = append(queries, &what)
		}
	}
	for _, query := range queries {
		if *query != "" {
			c.Queries = append(c.Queries, *query)
		}
	}
	return c, true
}

// resources reads "TYPE[,TYPE] [NAME...]" and "TYPE/NAME...".
func resources(words []string) (all []Resource) {
	if len(words) > 0 && !strings.Contains(words[0], "/") {
		for kind := range strings.SplitSeq(words[0], ",") {
			all = append(all, Resource{Type: kind})
			if len(words) > 1 {
				all[len(all)-1].Name = words[1]
			}
		}
		return all
	}
	for _, word := range words {
		if kind, name, ok := strings.Cut(word, "/"); ok {
			all = append(all, Resource{kind, name})
		}
	}
	return all
}
