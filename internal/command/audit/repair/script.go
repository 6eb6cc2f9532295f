package repair

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/command/audit/fleet"
	"github.com/capi-migrate/capi-migrate/internal/lib/shell"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/report"
)

// findingsShown is how many findings the comment on a task lists, unless all were asked for.
const findingsShown = 5

// Script is the steps for one cluster.
type Script struct {
	Steps []Step

	connection Connection
	// witness is a CRD by whose UID the script knows the cluster, or nil.
	witness *fleet.Kind
}

// Script plans the steps, as [Planner.Plan] does.
func (p Planner) Script(findings []report.Finding) Script {
	s := Script{Steps: p.Plan(findings), connection: p.Connection}
	if i := slices.IndexFunc(p.Fleet.Kinds, func(k *fleet.Kind) bool { return k.UID != "" }); i >= 0 {
		s.witness = p.Fleet.Kinds[i]
	}
	return s
}

// Write prints the script below a heading. Each task that no step does becomes a comment.
func (s Script) Write(w io.Writer, heading []string, tasks [][]report.Finding, opts output.Options) error {
	b := &scriptBuilder{verbose: opts.Verbose}
	b.WriteString("#!/usr/bin/env bash\n")
	b.comment(heading...)
	b.comment("", "Read it before you run it. It stops at the first failure, and is safe to run twice.",
		"It deletes no object and changes no spec. Audit again afterwards.")
	b.WriteString("set -euo pipefail\n\n")
	if len(s.Steps) == 0 {
		b.comment("There is nothing that a script can fix.")
	} else {
		s.checkCluster(b)
	}

	scripted := map[report.Finding]bool{}
	for i, step := range s.Steps {
		b.WriteString("\n")
		b.comment(fmt.Sprintf("Step %d [%s]: %s.", i+1, step.Findings[0].Rule, step.Advice))
		b.list(step.Findings)
		b.WriteString(step.Command + "\n")
		for _, f := range step.Findings {
			scripted[f] = true
		}
	}
	for _, task := range tasks {
		left := slices.DeleteFunc(slices.Clone(task), func(f report.Finding) bool { return scripted[f] })
		if len(left) > 0 {
			b.leftToAPerson(left)
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// checkCluster compares a UID, since the name of a context can lead to another cluster on another machine.
func (s Script) checkCluster(b *scriptBuilder) {
	if s.witness == nil {
		b.comment("The audit read no CRD with a UID, by which this script would know the cluster.")
		b.WriteString("echo 'stopped: audit the cluster itself, or a dump that has its CRDs.' >&2\nexit 1\n")
		return
	}
	if s.connection == (Connection{}) {
		b.comment("kubectl's current context must be the audited cluster.")
	} else {
		b.comment("The context must still lead to the audited cluster.")
	}
	fmt.Fprintf(b, `uid=$(%s get crd -o jsonpath='{.metadata.uid}' -- %s)
if [ "$uid" != %s ]; then
  echo 'stopped: this is not the cluster that was audited.' >&2
  exit 1
fi
`, s.connection.kubectl(), shell.Quote(s.witness.Name()), shell.Quote(s.witness.UID))
}

type scriptBuilder struct {
	strings.Builder
	verbose bool
}

// comment escapes line breaks, which would end the comment and start a command.
func (b *scriptBuilder) comment(lines ...string) {
	for _, line := range lines {
		b.WriteString(strings.TrimSpace("# "+output.Printable(line)) + "\n")
	}
}

func (b *scriptBuilder) list(findings []report.Finding) {
	for i, f := range findings {
		if i == findingsShown && !b.verbose {
			b.comment(fmt.Sprintf("  and %d more", len(findings)-i))
			return
		}
		b.comment("  " + strings.TrimPrefix(f.Object.String()+": ", ": ") + f.Message)
	}
}

func (b *scriptBuilder) leftToAPerson(findings []report.Finding) {
	first := findings[0]
	title := "Needs a person [" + first.Rule + "]"
	if first.Blocks {
		title += ", and blocks the next upgrade"
	}
	b.WriteString("\n")
	b.comment(title + ":")
	b.list(findings)
	if first.Fix != "" {
		b.comment(strings.Split("Fix: "+first.Fix, "\n")...)
	}
}
