//go:build unix

package main

import (
	"fmt"
	"log"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"text/tabwriter"
	"time"
)

type bench struct {
	binary, self, dir string
	runs              int
	out               *tabwriter.Writer
}

// install copies a program. Pages of its file count as its memory, and Linux maps 20 MB more of
// one that the linker has just written.
func install(program, dir string) string {
	check(exec.Command("cp", program, dir).Run())
	return filepath.Join(dir, filepath.Base(program))
}

// cost is that of one process.
type cost struct {
	wall, cpu time.Duration
	// memory is the peak resident size in bytes.
	memory int64
}

func (c cost) String() string {
	return fmt.Sprintf("%.3f s (cpu %.2f s, %d MB)", c.wall.Seconds(), c.cpu.Seconds(), c.memory>>20)
}

func (c cost) over(other cost) float64 { return c.wall.Seconds() / other.wall.Seconds() }

func (c cost) cpuOver(other cost) float64 { return c.cpu.Seconds() / other.cpu.Seconds() }

// convert runs in place, with the proof on.
func (b *bench) convert(in input) cost { return b.measure(in, b.binary, "convert", ".") }

// measure writes the input afresh for each run, unless it is empty.
func (b *bench) measure(in input, command string, args ...string) cost {
	var best cost
	for run := range b.runs {
		cmd := exec.Command(command, args...)
		cmd.Dir = filepath.Join(b.dir, "work")
		if in.each != nil {
			in.write(cmd.Dir)
		}
		start := time.Now()
		if output, err := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != in.status {
			log.Fatalf("%s on %s: %v\n%.2000s", cmd, in.name, err, output)
		}
		state := cmd.ProcessState
		c := cost{time.Since(start), state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss}
		if runtime.GOOS != "darwin" {
			c.memory <<= 10
		}
		if run == 0 || c.wall < best.wall {
			best = c
		}
	}
	return best
}
