package render

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"
	"text/template"
	"time"
)

type certificate struct{ Cert, Key string }

// deterministicFunctions replaces each function whose result is random, or depends on the time or on the
// order of a map.
func deterministicFunctions() template.FuncMap {
	filler := func(letter string) func(int) string {
		return func(count int) string { return strings.Repeat(letter, max(count, 0)) }
	}
	functions := template.FuncMap{
		"now":          func() time.Time { return time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC) },
		"uuidv4":       func() string { return "00000000-0000-4000-8000-000000000000" },
		"randInt":      func(least, _ int) int { return least },
		"randAlpha":    filler("a"),
		"randAlphaNum": filler("a"),
		"randAscii":    filler("a"),
		"randNumeric":  filler("1"),
		"randBytes":    func(count int) string { return base64.StdEncoding.EncodeToString([]byte(filler("a")(count))) },
		"shuffle":      func(text string) string { return text },
		"keys":         sortedKeys,
		"values": func(dict map[string]any) []any {
			values := []any{}
			for _, key := range sortedKeys(dict) {
				values = append(values, dict[key])
			}
			return values
		},
	}
	for _, name := range []string{"ago", "bcrypt", "htpasswd", "encryptAES", "genPrivateKey"} {
		functions[name] = func(...any) string { return name }
	}
	for _, name := range []string{"genCA", "genSelfSignedCert", "genSignedCert"} {
		functions[name] = func(...any) certificate { return certificate{"certificate", "key"} }
		functions[name+"WithKey"] = functions[name]
	}
	return functions
}

func sortedKeys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}
