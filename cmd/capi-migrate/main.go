// Command capi-migrate moves Cluster API users from v1beta1 to v1beta2.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/capi-migrate/capi-migrate/internal/output"
)

const programName = "capi-migrate"

const (
	exitClean    = 0
	exitFindings = 1
	exitFailure  = 2
)

// errFindings ends a command whose report, already printed, holds an error.
var errFindings = errors.New("something needs a person")

// gcPercent trades about a tenth of the speed for a fifth of the heap, most of which is files' text.
const gcPercent = 65

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	os.Exit(run())
}

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once

	slog.SetDefault(slog.New(slog.DiscardHandler)) // Helm's loader logs each symbolic link.

	root := newRootCommand()
	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return exitClean
	case errors.Is(err, errFindings):
		return exitFindings
	default:
		fmt.Fprintf(os.Stderr, "%s: %s\n", root.DisplayName(), output.Printable(err.Error()))
		return exitFailure
	}
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           programName,
		Annotations:   map[string]string{cobra.CommandDisplayNameAnnotation: displayName(os.Args[0])},
		Version:       buildVersion(),
		Short:         "Move Cluster API manifests and clusters from v1beta1 to v1beta2",
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE:          runBare,
	}
	root.AddCommand(newConvertCommand())
	root.AddCommand(newCheckCommand())
	root.AddCommand(newExplainCommand())
	root.AddCommand(newFnCommand())
	root.AddCommand(newAuditCommand())
	for _, cmd := range root.Commands() {
		cmd.Example = strings.ReplaceAll(cmd.Example, programName+" ", root.DisplayName()+" ")
	}
	return root
}
