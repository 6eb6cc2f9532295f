package testcluster

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// Usage is what a run of a program took.
type Usage struct {
	Stdout    string
	Wall, CPU time.Duration
	// PeakMB is known only on Linux.
	PeakMB float64
}

// Measure runs a program, whatever its exit status. It polls for the peak memory, because the figure in
// rusage starts at the parent's.
func Measure(t testing.TB, program string, args ...string) Usage {
	t.Helper()
	var stdout bytes.Buffer
	command := exec.CommandContext(t.Context(), program, args...)
	command.Stdout, command.Stderr = &stdout, os.Stderr
	start := time.Now()
	must(t, command.Start())
	exited := make(chan error)
	go func() { exited <- command.Wait() }()
	var peakKiB float64
	for {
		select {
		case <-time.After(20 * time.Millisecond):
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", command.Process.Pid))
			if _, rest, ok := strings.Cut(string(status), "VmHWM:"); ok {
				_, _ = fmt.Sscan(rest, &peakKiB)
			}
		case <-exited:
			cpu := command.ProcessState.UserTime() + command.ProcessState.SystemTime()
			return Usage{stdout.String(), time.Since(start), cpu, peakKiB * 1024 / 1e6}
		}
	}
}
