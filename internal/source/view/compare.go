package view

import (
	"errors"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
)

// Compare gives the verifier an object and its conversion, as a source has put them together. Their
// variables are placeholder tokens.
func Compare(m *rules.Migration, old, converted *yaml.Node) ([]verify.Problem, error) {
	before, beforeErr := document(old)
	after, afterErr := document(converted)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return nil, err
	}
	claim, err := verify.NewClaim(before, []verify.Subject{{Migration: m}})
	if err != nil {
		return nil, err
	}
	return claim.Check(after, verify.Options{})[0], nil
}

func document(n *yaml.Node) (verify.Document, error) {
	n = yamledit.Copy(n)
	text, err := yaml.Marshal(n)
	return verify.Document{Text: string(text), Root: n}, err
}
