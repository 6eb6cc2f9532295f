package change

import (
	"regexp"
	"strings"
)

// Hidden stands for a value that is not printed.
const Hidden = "(hidden)"

const secretWords = `passw(?:or)?d|passphrase|token|secret|credential|private|api[-_]?key|access[-_]?key|` +
	`certificate[-_]?key|[a-z0-9][-_]?key\b|license`

var (
	// secretName matches the fields, variables and flags that hold a credential or the contents of a file.
	secretName = regexp.MustCompile(`(?i)` + secretWords +
		`|pass$|pwd$|auth$|contents?$|(?:user|custom|key|cert|ca)[-_]?data|additionalConfig|cloud[-_]?(?:init|config)$`)
	// secretInText matches a command or an address that holds a credential.
	secretInText = regexp.MustCompile(`(?i)(?:` + secretWords + `|pass\b|authorization|bearer|content)[\w-]*["']?[=: ]|` +
		`://[^/\s]*:[^/\s]*@|\s(?:-u|--user)[ =]\S+:|\blogin\b.*\s-p|chpasswd|\b[a-z0-9]{6}\.[a-z0-9]{16}\b|` +
		`[A-Za-z0-9+=_]{40,}`)
	// digest is long, but no secret.
	digest = regexp.MustCompile(`sha256:[0-9a-f]{64}`)
)

// holdsSecret reports whether a field of a mapping is hidden: by its own name, by the name of the
// variable or argument that the mapping is, or because it is what a JSON patch writes.
func holdsSecret(fields map[string]any, field string) bool {
	if field == "name" {
		return false
	}
	name, _ := fields["name"].(string)
	target, _ := fields["path"].(string)
	isPatchValue := fields["op"] != nil && strings.HasPrefix(field, "value")
	return secretName.MatchString(field) || secretName.MatchString(name) ||
		isPatchValue && (secretName.MatchString(target) || strings.Contains(target, "/files") ||
			strings.HasSuffix(target, "/value"))
}

func followsSecretFlag(items []any, i int) bool {
	if i == 0 {
		return false
	}
	flag, _ := items[i-1].(string)
	return strings.HasPrefix(flag, "-") && secretName.MatchString(flag)
}

// hide copies a value without its secrets. A text of several lines counts as the contents of a file.
func hide(value any, isSecret bool) any {
	switch value := value.(type) {
	case map[string]any:
		shown := make(map[string]any, len(value))
		for name, child := range value {
			shown[name] = hide(child, isSecret || holdsSecret(value, name))
		}
		return shown
	case []any:
		return hideItems(value, isSecret)
	case string:
		if isSecret || isSecretText(value) {
			return Hidden
		}
	case int64, float64:
		if isSecret {
			return Hidden
		}
	}
	return value
}

func hideItems(items []any, isSecret bool) []any {
	shown := make([]any, len(items))
	for i, item := range items {
		shown[i] = hide(item, isSecret || followsSecretFlag(items, i))
	}
	return shown
}

func isSecretText(text string) bool {
	hasLines := strings.Contains(strings.TrimSpace(text), "\n")
	return hasLines || secretInText.MatchString(digest.ReplaceAllString(text, ""))
}

var (
	// quotedValue matches the places at which an error quotes a field's value.
	quotedValue = regexp.MustCompile(`(?:Invalid|Unsupported|Duplicate) value: |, got |rendered template: `)
	// quotedDiff matches the start of the difference that a webhook for an immutable kind may append.
	quotedDiff = regexp.MustCompile(`(?i)\bdiff:`)
)

// HideInMessage removes the values that a server's or a reconciler's error quotes. One of them can be a
// whole spec.
func HideInMessage(message string) string {
	if at := quotedDiff.FindStringIndex(message); at != nil {
		message = message[:at[0]]
	}
	var b strings.Builder
	for at := quotedValue.FindStringIndex(message); at != nil; at = quotedValue.FindStringIndex(message) {
		b.WriteString(message[:at[1]])
		message = message[at[1]:]
		if length := valueLength(message); length > 0 {
			b.WriteString(Hidden)
			message = message[length:]
		}
	}
	return strings.Join(strings.Fields(b.String()+message), " ")
}

// valueStart matches a quoted string, JSON, or a Go value such as &v1.Spec{...} or []string{...}.
var valueStart = regexp.MustCompile(`^(?:"|[&*]?(?:[\w.*]|\[\w*\]|interface \{\}| \{\})*\{|\[)`)

// valueLength measures the string or the bracketed value that a text begins with.
func valueLength(text string) int {
	start := valueStart.FindString(text)
	if start == "" {
		return 0
	}
	depth, inString := 0, false
	for i := len(start) - 1; i < len(text); i++ {
		switch c := text[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case !inString && (c == '{' || c == '['):
			depth++
		case !inString && (c == '}' || c == ']'):
			depth--
		}
		if depth == 0 && !inString {
			return i + 1
		}
	}
	return len(text)
}
