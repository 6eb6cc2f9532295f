package kubectl

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
)

const (
	// largestParse bounds the parser's recursion. A longer script is read a statement at a time.
	largestParse = 128 << 10
	// longestStatement is the number of lines that are tried for one statement.
	longestStatement = 40
	// deepestScript is how many scripts inside scripts are read, as in sh -c.
	deepestScript = 3
)

// InScript finds the commands in a shell script. It may be a template, or a file that has shell commands
// among lines of its own, as a Makefile does.
func InScript(text string) []Command {
	r := &reader{variables: map[string]string{}}
	r.script(maskActions(strings.ReplaceAll(text, "\r\n", "\n")), 1)
	return r.commands
}

var action = regexp.MustCompile(`\$?\{\{.*?\}\}|\{%.*?%\}|\$\{\w+[.(][^}\n]*\}`)

// maskActions hides the expressions of Helm, Jinja, just, GitHub Actions and Terraform, and undoes Make's $$.
func maskActions(text string) string {
	lines := strings.Split(action.ReplaceAllStringFunc(text, placeholder.Token), "\n")
	for i, line := range lines {
		if i > 0 && strings.HasSuffix(lines[i-1], `\`) && placeholder.Only(line) {
			lines[i] = `\`
		}
	}
	return strings.NewReplacer("$$(", "$(", "$${", "${").Replace(strings.Join(lines, "\n"))
}

type reader struct {
	commands []Command
	// variables holds the last value that each was given.
	variables map[string]string
	depth     int
}

// script reads a text whose first line has a given number.
func (r *reader) script(text string, line int) {
	if r.depth == deepestScript || !MayBeIn(text) {
		return
	}
	r.depth++
	defer func() { r.depth-- }()
	if r.whole(text, line) == nil {
		return
	}
	lines := strings.SplitAfter(text, "\n")
	for first := 0; first < len(lines); {
		first += r.statement(lines[first:], line+first)
	}
}

// statement reads what begins on the first of some lines, and returns how many of them it took.
func (r *reader) statement(lines []string, line int) int {
	count := 1
	for count < len(lines) && strings.HasSuffix(lines[count-1], "\\\n") {
		count++
	}
	text := strings.Join(lines[:count], "")
	if !MayBeIn(text) || strings.HasPrefix(strings.TrimLeft(text, " \t@"), "#") {
		return count
	}
	for end := count; end <= min(len(lines), count+longestStatement); end++ {
		err := r.whole(strings.Join(lines[:end], ""), line)
		if err == nil {
			return end
		}
		if !syntax.IsIncomplete(err) {
			break
		}
	}
	// What is left is a part of a statement, such as "elif kubectl ...; then".
	for _, at := range programName.FindAllStringIndex(text, mostArguments) {
		var words []string
		rest := text[at[0]:min(len(text), at[0]+largestParse)]
		for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(rest)) {
			if err != nil {
				break
			}
			words = append(words, r.expand(word))
		}
		r.add(InArguments(words), line+strings.Count(text[:at[0]], "\n"))
	}
	return count
}

var programName = regexp.MustCompile(`\bkubectl |\$[({]?KUBECTL\b`)

func (r *reader) whole(text string, line int) error {
	if len(text) > largestParse {
		return syntax.ParseError{}
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return err
	}
	lineOf := func(n syntax.Node) int { return line + int(n.Pos().Line()) - 1 }
	pipes := map[*syntax.CallExpr]pipeline{}
	isCaptured, isMessage := map[*syntax.Stmt]bool{}, map[*syntax.Word]bool{}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.BinaryCmd:
			isCaptured[n.X] = n.Op == syntax.Pipe
			r.notePipe(n, pipes)
		case *syntax.CmdSubst:
			for _, statement := range n.Stmts {
				isCaptured[statement] = true
			}
		case *syntax.Stmt:
			if !isCaptured[n] {
				isMessage[shownText(n)] = true
			}
		case *syntax.Assign:
			if n.Name != nil && n.Value != nil {
				r.assign(n.Name.Value, r.expand(n.Value), lineOf(n))
			} else if n.Name != nil && n.Array != nil {
				r.assignArray(n, lineOf(n))
			}
		case *syntax.CallExpr:
			if len(n.Args) > 0 {
				r.call(n, pipes[n], lineOf)
			}
		case *syntax.Redirect:
			if n.Hdoc != nil && !isMessage[n.Hdoc] {
				r.script(r.expand(n.Hdoc), lineOf(n.Hdoc))
			}
		}
		return true
	})
	return nil
}

// longestValue keeps a script that doubles a variable from filling the memory.
const longestValue = 4096

func (r *reader) assign(name, value string, line int) {
	delete(r.variables, name)
	if len(value) <= longestValue {
		r.variables[name] = value
	}
	if program, _, _ := strings.Cut(value, " "); isProgram(program) {
		r.script(value, line)
	}
}

// assignArray keeps the items with spaces between them.
func (r *reader) assignArray(n *syntax.Assign, line int) {
	var items []string
	if n.Append {
		items = strings.Fields(r.variables[n.Name.Value])
	}
	for _, item := range n.Array.Elems {
		if item.Value != nil {
			items = append(items, r.expand(item.Value))
		}
	}
	r.assign(n.Name.Value, strings.Join(items, " "), line)
}

// shownText returns the heredoc of a cat that writes it to no file.
func shownText(statement *syntax.Stmt) (text *syntax.Word) {
	if call, ok := statement.Cmd.(*syntax.CallExpr); !ok || len(call.Args) != 1 || call.Args[0].Lit() != "cat" {
		return nil
	}
	for _, redirect := range statement.Redirs {
		if redirect.Hdoc != nil {
			text = redirect.Hdoc
		} else if redirect.Op != syntax.DplOut {
			return nil
		}
	}
	return text
}

// pipeline is what a call gets from the others in its pipeline.
type pipeline struct {
	// queries are those of a later jq or yq.
	queries []string
	// resources are those that an earlier kubectl lists for xargs.
	resources []Resource
}

func (r *reader) notePipe(pipe *syntax.BinaryCmd, pipes map[*syntax.CallExpr]pipeline) {
	filter, ok := pipe.Y.Cmd.(*syntax.CallExpr)
	if !ok || pipe.Op != syntax.Pipe || len(filter.Args) == 0 {
		return
	}
	for before, ok := pipe.X.Cmd.(*syntax.BinaryCmd); ok; before, ok = pipe.X.Cmd.(*syntax.BinaryCmd) {
		pipe = before
	}
	first, ok := pipe.X.Cmd.(*syntax.CallExpr)
	if !ok {
		return
	}
	words := r.words(filter)
	switch name := strings.ToLower(placeholder.Restore(words[0])); {
	case strings.Contains(name, "jq") || strings.Contains(name, "yq"):
		pipes[first] = pipeline{queries: append(pipes[first].queries, words[1:]...)}
	case name == "xargs":
		for _, c := range InArguments(r.words(first)) {
			pipes[filter] = pipeline{resources: c.Resources}
		}
	}
}

// speaks matches the first word of a message, and the commands that only print one.
var speaks = regexp.MustCompile(`^[@-]*(?:[A-Z][a-z]+:?|(?i:echo|printf?|log|info|warn|warning|error|die|fail|fatal|` +
	`usage|debug|msg|say)(?:_\w+)?)$`)

// execForms are the instructions of a Dockerfile that may take their words as a JSON list.
var execForms = []string{"CMD", "ENTRYPOINT", "RUN"}

func (r *reader) call(call *syntax.CallExpr, pipe pipeline, lineOf func(syntax.Node) int) {
	words := r.words(call)
	if len(words) > 1 && slices.Contains(execForms, words[0]) && strings.HasPrefix(words[1], "[") {
		words = strings.FieldsFunc(strings.Join(words[1:], ","), func(c rune) bool { return c == ',' })
		for i := range words {
			words[i] = strings.Trim(words[i], "[]")
		}
	}
	if len(words) == 0 || speaks.MatchString(path.Base(words[0])) {
		return
	}
	commands := InArguments(words)
	for i := range commands {
		commands[i].Queries = append(commands[i].Queries, pipe.queries...)
		if named := commands[i].Resources; len(named) == 0 || named[0].Type == "{}" {
			commands[i].Resources = pipe.resources
		}
	}
	r.add(commands, lineOf(call))
	if len(commands) > 0 {
		return
	}
	// An argument may be a script, as for sh -c, ssh and watch.
	for _, word := range call.Args[1:] {
		if text := r.expand(word); strings.Contains(text, " ") {
			r.script(text, lineOf(word))
		}
	}
}

func (r *reader) add(commands []Command, line int) {
	for _, c := range commands {
		c.Line = line
		r.commands = append(r.commands, c)
	}
}

// words splits a variable that is not quoted, as in $K get, where K="kubectl -n fleet", and an array.
func (r *reader) words(call *syntax.CallExpr) (words []string) {
	for _, word := range call.Args {
		text := r.expand(word)
		if isSplit(word) && text != "" {
			words = slices.AppendSeq(words, strings.SplitSeq(text, " "))
		} else {
			words = append(words, text)
		}
	}
	return words
}

func isSplit(word *syntax.Word) bool {
	parts := word.Parts
	quoted, isQuoted := parts[0].(*syntax.DblQuoted)
	if isQuoted && len(parts) == 1 {
		parts = quoted.Parts
	}
	if len(parts) != 1 {
		return false
	}
	variable, ok := parts[0].(*syntax.ParamExp)
	return ok && (!isQuoted || isWholeArray(variable))
}

func isWholeArray(p *syntax.ParamExp) bool {
	index, ok := p.Index.(*syntax.Word)
	return ok && index.Lit() == "@"
}

var (
	escaped       = regexp.MustCompile(`\\(.)`)
	escapedQuoted = regexp.MustCompile("\\\\([$`\"\\\\])")
)

// expand returns a word without its quotes.
func (r *reader) expand(word *syntax.Word) string { return r.expandParts(word.Parts, escaped) }

func (r *reader) expandParts(parts []syntax.WordPart, escapes *regexp.Regexp) string {
	var b strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			b.WriteString(escapes.ReplaceAllString(p.Value, "$1"))
		case *syntax.SglQuoted:
			b.WriteString(p.Value)
		case *syntax.DblQuoted:
			b.WriteString(r.expandParts(p.Parts, escapedQuoted))
		case *syntax.ParamExp:
			b.WriteString(r.variable(p))
		case *syntax.CmdSubst:
			b.WriteString(r.substitution(p))
		default:
			b.WriteString(placeholder.Token("$"))
		}
	}
	return b.String()
}

func (r *reader) variable(p *syntax.ParamExp) string {
	if p.Param == nil {
		return placeholder.Token("$")
	}
	value, isKnown := r.variables[p.Param.Value]
	token := placeholder.Token("${" + p.Param.Value + "}")
	hasDefault := p.Exp != nil && p.Exp.Word != nil && slices.Contains(defaults, p.Exp.Op)
	switch {
	case isProgram(token): // $KUBECTL says more by its name than by a path that it holds.
		return token
	case hasDefault && !isKnown:
		return r.expand(p.Exp.Word)
	case !isKnown || p.Exp != nil && !hasDefault || p.Repl != nil || p.Index != nil && !isWholeArray(p):
		return token
	}
	return value
}

var defaults = []syntax.ParExpOperator{
	syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull,
}

// substitution knows the output of $(cat <<END). A script in such a heredoc is read where it stands instead.
func (r *reader) substitution(p *syntax.CmdSubst) string {
	if len(p.Stmts) == 1 && shownText(p.Stmts[0]) != nil {
		if text := r.expandParts(shownText(p.Stmts[0]).Parts, escapedQuoted); !MayBeIn(text) {
			return text
		}
	}
	return placeholder.Token("$(" + firstWord(p) + ")")
}

// firstWord returns the name in Make's $(NAME), which the shell reads as a command.
func firstWord(substitution *syntax.CmdSubst) string {
	if len(substitution.Stmts) == 1 {
		if call, ok := substitution.Stmts[0].Cmd.(*syntax.CallExpr); ok && len(call.Args) == 1 {
			return call.Args[0].Lit()
		}
	}
	return ""
}
