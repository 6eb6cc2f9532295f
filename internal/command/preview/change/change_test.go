package change

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
)

func describe(t *testing.T, before, after string) string {
	t.Helper()
	var objects [2]capi.Object
	for i, text := range []string{before, after} {
		if err := yaml.Unmarshal([]byte(text), &objects[i]); err != nil {
			t.Fatal(err)
		}
	}
	var lines []string
	for _, c := range Between(objects[0], objects[1]) {
		values, err := json.Marshal([]any{c.Old, c.New})
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, fmt.Sprintf("%s %s", c.Path, values))
	}
	return strings.Join(lines, "; ")
}

func TestBetween(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"{status: {a: 1}, metadata: {generation: 1}}", "{status: {a: 2}, metadata: {generation: 2, labels: {}}}", ""},
		{"{}", "metadata: {labels: {a: b}}", `metadata.labels.a [null,"b"]`},
		{"spec: {}", "spec: {spot: {}}", "spec.spot [null,{}]"},
		{"spec: {a: {b: false}}", "spec: {}", "spec.a.b [false,null]"},
		{"l: [a, b, c]", "l: [a, x, b, c]", `l[1] [null,["x"]]`},
		{"l: [a, a]", "l: [a]", `l[1] [["a"],null]`},
		{"l: [a, a, b]", "l: [a, b, b]", `l[1] ["a","b"]`},
		{"l: [{name: a}, {name: b}]", "l: [{name: b}, {name: a}]", `l [["a","b"],["b","a"]]`},
		{"l: [{name: a, v: 1}]", "l: [{name: x}, {name: a, v: 2}]", `l[0] [null,{"name":"x"}]; l[1].v [1,2]`},
		{"l: [{name: a}, {name: b}]", "l: [{name: b}, {name: a, v: 1}]",
			`l[0].name ["a","b"]; l[1].name ["b","a"]; l[1].v [null,1]`},
	} {
		if got := describe(t, c.before, c.after); got != c.want {
			t.Errorf("%s to %s: got %s, want %s", c.before, c.after, got, c.want)
		}
	}
}

func TestSecretsAreHidden(t *testing.T) {
	for _, template := range []string{
		"files: [{path: /a, content: %s}]",
		"users: [{name: a, passwd: %s}]",
		"discovery: {bootstrapToken: {token: %s}}",
		"variables: [{name: vcenterPassword, value: %s}]",
		"variables: [{name: credentials, value: {user: a, list: [%s]}}]",
		"variables: [{name: encryptionKey, value: %s}]",
		"commands: ['vpn up --authkey=%s']",
		"commands: ['export DB_PASS=%s']",
		"commands: ['export AWS_ACCESS_KEY_ID=%s']",
		"args: [--token, %s]",
		"commands: ['curl https://me:%s@example.com']",
		"commands: ['export API_KEY=%s']",
		"commands: ['docker login -u me -p %s']",
		`script: "one\n%s\nthree"`,
		"jsonPatches: [{op: add, path: /spec/files/0/content, value: %s}]",
		"jsonPatches: [{op: add, path: /spec/files/-, valueFrom: {template: '%s'}}]",
	} {
		before, after := fmt.Sprintf(template, "hunter1"), fmt.Sprintf(template, "hunter2")
		for _, got := range []string{describe(t, before, after), describe(t, "{}", after), describe(t, before, "{}")} {
			if !strings.Contains(got, Hidden) || strings.Contains(got, "hunter") {
				t.Errorf("%s: got %s", template, got)
			}
		}
	}
}

func TestHideInMessage(t *testing.T) {
	for _, c := range [][2]string{
		{`spec: Invalid value: {"a":"}\"","b":[1]}: is immutable`, "spec: Invalid value: (hidden): is immutable"},
		{`a: Invalid value: v1.Spec{A:map[string]string{"a":"b"}}: no`, "a: Invalid value: (hidden): no"},
		{`Invalid value: []string{"x"}, Duplicate value: "y"`, "Invalid value: (hidden), Duplicate value: (hidden)"},
		{`a: Invalid value: 0: too few`, "a: Invalid value: 0: too few"},
		{`a: Invalid value: "cut sho`, "a: Invalid value: (hidden)"},
		{"it is immutable. Diff: -a\n+b", "it is immutable."},
	} {
		message, want := c[0], c[1]
		if got := HideInMessage(message); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
