// Package manifest converts the objects in the text of one YAML or JSON file, each whole or not
// at all.
//
// For each document it masks ${VARIABLES}, parses, lets package rewrite edit the nodes, prints them, and
// gives the original and the printed text to package verify. An object that fails any step keeps its text.
package manifest

import (
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
	"github.com/capi-migrate/capi-migrate/report"
)

// Options adapt the conversion to a caller that knows more than one file shows.
type Options struct {
	// Cache, if set, keeps the parsed documents for later stages.
	Cache *yamledit.Cache
	// SkipProof is for objects that are proved through what they build.
	SkipProof bool
	// Hold picks objects to skip, without a finding. It may be called from several goroutines.
	Hold func(Object) bool
	// Rewrite gives the options for an object. It may be called from several goroutines.
	Rewrite func(Object) rewrite.Options
}

// State is what became of an object of a known kind.
type State int

// The states of an object.
const (
	// Current was at the new version already.
	Current State = iota
	Converted
	// NotConverted stays at an old version.
	NotConverted
)

// Outcome is an object of a known kind, named as it was before the run.
type Outcome struct {
	report.Object
	Line, Column int
	State        State
	// Unverified is set on a converted object whose result the verifier never saw.
	Unverified bool
	// IsEmbedded is set on one that is a node in another object.
	IsEmbedded bool
}

// Result is a converted file.
type Result struct {
	Text     string
	Findings []report.Finding
	Objects  []Outcome
}

// fileConverter holds what all documents of a file are converted with.
type fileConverter struct {
	Options
	migrations *rules.Set
	name       string
	layout     yamledit.Layout
}

// Convert converts a stream of documents. The file's name goes into findings, and tells
// templates in other languages apart.
func Convert(migrations *rules.Set, file, text string, opts Options) Result {
	if !migrations.Mentions(text) || IsScript(file, text) {
		return Result{Text: text}
	}
	c := fileConverter{Options: opts, migrations: migrations, name: file, layout: yamledit.GuessLayout(text)}
	if language := templateLanguage(file, text); language != "" {
		return c.refuseTemplate(text, language)
	}
	parts := yamledit.Split(text)
	whole, failedAt := convertInOrder("", parts, "", c.convertPart)
	if failedAt >= 0 {
		return c.refuseUnreadable(text, *whole.unreadable)
	}
	clusters := indexClusters(whole.clusters)
	for _, dropped := range whole.fromCluster {
		whole.Findings = append(whole.Findings, dropped.finding(clusters))
	}
	return whole.Result
}
