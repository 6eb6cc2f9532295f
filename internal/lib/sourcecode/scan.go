package sourcecode

import (
	"slices"
	"sort"
	"strings"
)

// Code is a program without its comments.
type Code struct {
	// Text has blanks in their place, so its offsets and lines are those of the file.
	Text string
	// Strings are in the order of the text.
	Strings []String
}

// String is a string literal.
type String struct {
	// Start and End are the offsets of all of it, with its quotes. Line is that of Start, from 1.
	Start, End, Line int
	// Value has its quotes and backslashes unescaped. Other escapes stay, so that lines do.
	Value string
}

// Scan knows only what most languages share. Where it is unsure it takes text for code, so that a
// search of the code misses nothing.
func Scan(name, text string) Code {
	s := scanner{text: text, code: []byte(text), comments: languageOf(name, text).comments, unclosed: map[string]int{}}
	s.hasDocstrings = strings.HasSuffix(name, ".py")
	var literals []String
	for at, line := 0, 1; at < len(text); {
		end := at + 1
		if comment := s.comment(at); comment > 0 {
			end = comment
			s.blank(at, end)
		} else if literal, ok := s.literal(at); ok && s.isDocstring(literal) {
			end = literal.End
			s.blank(at, end)
		} else if ok {
			end, literal.Line = literal.End, line
			literals = append(literals, literal)
		}
		line += strings.Count(text[at:end], "\n")
		at = end
	}
	return Code{string(s.code), literals}
}

// StringAt returns the literal around an offset.
func (c Code) StringAt(offset int) (String, bool) {
	i := sort.Search(len(c.Strings), func(i int) bool { return c.Strings[i].End > offset })
	if i < len(c.Strings) && c.Strings[i].Start <= offset {
		return c.Strings[i], true
	}
	return String{}, false
}

type scanner struct {
	text          string
	code          []byte
	comments      []string
	hasDocstrings bool
	// unclosed holds, for each closer, the offset up to which a search for it has failed.
	unclosed map[string]int
}

func (s *scanner) blank(start, end int) {
	for i := start; i < end; i++ {
		if s.code[i] != '\n' {
			s.code[i] = ' '
		}
	}
}

// comment returns the end of the comment that begins at an offset, or 0. Only white space may come
// before it, which keeps URLs, globs and $# whole.
func (s *scanner) comment(at int) int {
	if at > 0 && s.text[at-1] > ' ' {
		return 0
	}
	rest := s.text[at:]
	if strings.HasPrefix(rest, "/*") && slices.Contains(s.comments, "//") {
		return s.close(at+2, "*/", true)
	}
	if !slices.ContainsFunc(s.comments, func(opener string) bool { return strings.HasPrefix(rest, opener) }) {
		return 0
	}
	line, _, _ := strings.Cut(rest, "\n")
	return at + len(line)
}

var (
	quotes   = []string{`"""`, `'''`, "`", `"`, `'`}
	unescape = strings.NewReplacer(`\"`, `"`, `\'`, `'`, `\\`, `\`)
)

func (s *scanner) literal(at int) (String, bool) {
	if c := s.text[at]; c != '"' && c != '\'' && c != '`' {
		return String{}, false
	}
	for _, quote := range quotes {
		if !strings.HasPrefix(s.text[at:], quote) {
			continue
		}
		if end := s.close(at+len(quote), quote, quote != `"` && quote != `'`); end > 0 {
			return String{Start: at, End: end, Value: unescape.Replace(s.text[at+len(quote) : end-len(quote)])}, true
		}
	}
	return String{}, false
}

// close returns the offset after a closer, or 0 if there is none.
func (s *scanner) close(from int, closer string, spansLines bool) int {
	if from < s.unclosed[closer] {
		return 0
	}
	i := from
	for ; i < len(s.text) && (spansLines || s.text[i] != '\n'); i++ {
		if strings.HasPrefix(s.text[i:], closer) {
			return i + len(closer)
		}
		if s.text[i] == '\\' && closer != "`" && closer != "*/" {
			i++
		}
	}
	s.unclosed[closer] = i
	return 0
}

// isDocstring is true of a string in triple quotes that opens a Python file or block.
func (s *scanner) isDocstring(literal String) bool {
	if !s.hasDocstrings || !slices.Contains(quotes[:2], s.text[literal.Start:min(literal.Start+3, literal.End)]) {
		return false
	}
	opensLine := false
	for _, c := range slices.Backward(s.code[:literal.Start]) {
		if c > ' ' {
			return opensLine && c == ':'
		}
		opensLine = opensLine || c == '\n'
	}
	return true
}
