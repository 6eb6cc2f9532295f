//go:build unix

// Command bench times a capi-migrate binary on inputs that it generates, beside baselines from
// the same run. Each figure is the best of several runs of a whole process.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"text/tabwriter"
)

func main() {
	log.SetFlags(0)
	binary := flag.String("bin", "bin/capi-migrate", "the binary to time")
	runs := flag.Int("runs", 3, "runs of each command")
	only := flag.String("only", "", "run one section: speed, growth or overhead")
	flag.Parse()
	if baseline := baselines[flag.Arg(0)]; baseline != nil {
		eachFile(flag.Arg(1), baseline)
		return
	}
	dir := must(os.MkdirTemp("", "capi-migrate-bench"))
	defer func() { check(os.RemoveAll(dir)) }()
	b := &bench{binary: install(*binary, dir), self: install(must(os.Executable()), dir), dir: dir, runs: *runs}
	for _, section := range []struct {
		name string
		run  func()
	}{{"speed", b.speed}, {"growth", b.growth}, {"overhead", b.overhead}} {
		if slices.Contains([]string{"", section.name}, *only) {
			b.out = tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
			section.run()
			b.row("")
			check(b.out.Flush())
		}
	}
}

func (b *bench) speed() {
	b.row("INPUT\tCONVERT\tCLUSTERCTL'S LIBRARY\tBARE PARSE\tSPEED-UP")
	for _, in := range []input{documents(10_000), files(2_000)} {
		ours := b.convert(in)
		theirs, floor := b.measure(in, b.self, "clusterctl", "."), b.measure(in, b.self, "parse", ".")
		b.row("%s\t%s\t%s\t%s\t%.1fx", in.name, ours, theirs, floor, theirs.over(ours))
	}
}

func (b *bench) growth() {
	b.row("INPUT\tCONVERT\tTEN TIMES THE INPUT\tRATIO")
	for _, c := range []struct {
		generate func(int) input
		size     int
	}{{documents, 2_000}, {files, 500}, {listItems, 2_000}, {arguments, 3_000}, {overlays, 20}} {
		small, large := b.convert(c.generate(c.size)), b.convert(c.generate(10*c.size))
		b.row("%s\t%s\t%s\t%.1fx", c.generate(c.size).name, small, large, large.over(small))
	}
}

func (b *bench) overhead() {
	b.row("INPUT\tCONVERT\tBASELINE\t\tRATIO")
	in := monorepo(50_000)
	in.write(filepath.Join(b.dir, "work"))
	ours := b.measure(input{}, b.binary, "convert", "--dry-run", ".")
	grep := b.measure(input{}, "grep", "-rl", "cluster.x-k8s.io", ".")
	b.row("%s\t%s\t%s\tgrep -r\t%.1fx", in.name, ours, grep, ours.over(grep))

	b.runs *= 10
	small, empty := b.convert(files(1)), b.measure(input{}, b.binary, "--version")
	b.row("one small file\t%s\t%s\t--version\t%.1fx", small, empty, small.over(empty))
}

func (b *bench) row(format string, args ...any) { must(fmt.Fprintf(b.out, format+"\n", args...)) }

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
