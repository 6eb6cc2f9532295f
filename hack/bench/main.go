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
	only := flag.String("only", "", "run one section: speed, growth, fleets, memory or overhead")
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
	}{
		{"speed", b.speed}, {"growth", b.growth}, {"fleets", b.fleets}, {"memory", b.memory}, {"overhead", b.overhead},
	} {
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

// sized is an input, and the smaller of the two sizes at which it is timed.
type sized struct {
	generate func(int) input
	size     int
}

func (b *bench) growth() {
	b.row("INPUT\tCONVERT\tTEN TIMES THE INPUT\tRATIO")
	for _, c := range []sized{
		{documents, 2_000}, {files, 500}, {listItems, 2_000}, {arguments, 3_000}, {chartValues, 9}, {charts, 5},
	} {
		small, large := b.convert(c.generate(c.size)), b.convert(c.generate(10*c.size))
		b.row("%s\t%s\t%s\t%.1fx", c.generate(c.size).name, small, large, large.over(small))
	}
}

// fleets compares processor time, since the bare builds use one core. The proof needs two builds of each overlay.
func (b *bench) fleets() {
	b.row("INPUT\tCONVERT\tBARE KUSTOMIZE BUILDS\tCPU OVER THOSE\tCPU OVER A TENTH OF THE INPUT")
	for _, c := range []sized{
		{overlays, 100}, {classOverlays, 100}, {classCopies, 100}, {classPatches, 20}, {classArguments, 9},
	} {
		growth := ""
		var tenth cost
		for _, in := range []input{c.generate(c.size), c.generate(10 * c.size)} {
			ours, builds := b.convert(in), b.measure(in, b.self, "kustomize", ".")
			if tenth.cpu > 0 {
				growth = fmt.Sprintf("%.1fx", ours.cpuOver(tenth))
			}
			b.row("%s\t%s\t%s\t%.1fx\t%s", in.name, ours, builds, ours.cpuOver(builds), growth)
			tenth = ours
		}
	}
}

// memory runs each command once: the peak hardly varies.
func (b *bench) memory() {
	b.row("INPUT\tCOMMAND\tCOST\tMEMORY OVER THE FILE'S SIZE")
	once := *b
	once.runs = 1
	in := dump(35_000)
	in.write(filepath.Join(b.dir, "work"))
	size := must(os.Stat(filepath.Join(b.dir, "work", "list.yaml"))).Size()
	audit := once.measure(input{}, b.binary, "audit", "-f", "list.yaml")
	b.row("%s, %d MB\taudit -f\t%s\t%.1fx", in.name, size>>20, audit, float64(audit.memory)/float64(size))
	convert := once.convert(in)
	b.row("\tconvert\t%s\t%.1fx", convert, float64(convert.memory)/float64(size))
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
