// Command capi-migrate moves Cluster API users from v1beta1 to v1beta2.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/internal/source/helm"
)

const programName = "capi-migrate"

const (
	exitClean    = 0
	exitFindings = 1
	exitFailure  = 2
)

// errFindings ends a command whose report, already printed, holds an error.
var errFindings = errors.New("the report has errors")

var stopSignals = []os.Signal{os.Interrupt, syscall.SIGTERM}

func main() {
	helm.ServeIfWorker()
	if os.Getenv("GOGC") == "" {
		paceCollector()
	}
	os.Exit(run())
}

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals...)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once

	slog.SetDefault(slog.New(slog.DiscardHandler)) // Helm's loader logs each symbolic link.

	root := newRootCommand()
	switch err := untilSignal(ctx, root.ExecuteContext); {
	case err == nil:
		return exitClean
	case errors.Is(err, errFindings):
		return exitFindings
	default:
		fmt.Fprintf(os.Stderr, "%s: %s\n", root.DisplayName(), describe(err))
		return exitFailure
	}
}

// describe keeps an error's lines, and escapes whatever else a terminal would act on.
func describe(err error) string {
	text := strings.NewReplacer(context.Canceled.Error(), "interrupted", "\n\t", "\n  ").Replace(err.Error())
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for i, line := range lines {
		lines[i] = output.Printable(line)
	}
	return strings.Join(lines, "\n")
}

// stdin lets a signal end the process at once: a read may block, and there is no file to finish.
func stdin(cmd *cobra.Command) io.Reader {
	signal.Reset(stopSignals...)
	return cmd.InOrStdin()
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
	root.AddCommand(newPreviewCommand())
	root.AddCommand(newAuditCommand())
	for _, cmd := range root.Commands() {
		cmd.Example = strings.ReplaceAll(cmd.Example, programName+" ", root.DisplayName()+" ")
	}
	return root
}
