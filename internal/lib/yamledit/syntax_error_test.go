package yamledit

import "testing"

func TestSyntaxErrorsNameTheirCause(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\nb: 2\nc: 3\nd: caf\xe9\n": "line 4: the line is not UTF-8",
		"a: 1\r---\rb: 2\r":              "line 1: a line ends in a carriage return alone",
		"a:\n\tb: 1\n":                   "line 2: the line is indented with a tab",
		"a:\u00a01\nb: 2\n":              "line 1: the line holds a no-break space",
		"```yaml\na: 1\n```\n":           "line 1: the line is a Markdown code fence",
		"a: 1\n<<<<<<< ours\nb: 2\n":     "line 2: the file holds a merge conflict",
		"a: 1\n b: 2\n":                  "line 2: mapping values are not allowed in this context",
	} {
		if _, err := Read(text); err == nil || err.Error() != want {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
