package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const repository = "../.."

var (
	codeBlock = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```")
	link      = regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`)
	// call is a command line up to whatever the shell would take for itself.
	call = regexp.MustCompile(`(?m)(?:^|[|(&]) *capi-migrate +([^|<>#)&\n]*)`)
)

// TestDocs runs each console block, parses each other use of the command, and follows each link.
func TestDocs(t *testing.T) {
	pages, err := filepath.Glob(filepath.Join(repository, "docs", "*.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range append(pages, filepath.Join(repository, "README.md")) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			text, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			for _, block := range codeBlock.FindAllStringSubmatch(string(text), -1) {
				switch block[1] {
				case "console":
					runTranscript(t, block[2])
				case "sh":
					parseCalls(t, block[2])
				}
			}
			for _, target := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(string(text), ""), -1) {
				if _, err := os.Stat(filepath.Join(filepath.Dir(page), target[1])); err != nil {
					t.Errorf("broken link: %v", err)
				}
			}
		})
	}
}

// runTranscript runs the lines after "$ " on a copy of the examples. In what they must print,
// a line of "..." stands for any lines.
func runTranscript(t *testing.T, transcript string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(repository, "examples"))); err != nil {
		t.Fatal(err)
	}
	for _, step := range strings.Split("\n"+strings.TrimSuffix(transcript, "\n"), "\n$ ")[1:] {
		command, want, _ := strings.Cut(step+"\n", "\n")
		shell := exec.CommandContext(t.Context(), "sh", "-c", command)
		shell.Dir, shell.Env = dir, append(os.Environ(), "KUBECONFIG="+filepath.Join(dir, "none"))
		got, err := shell.CombinedOutput()
		if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != exitFindings) {
			t.Fatalf("%s: %v\n%s", command, err, got)
		}
		pattern := strings.ReplaceAll(regexp.QuoteMeta("\n"+want), "\n\\.\\.\\.\n", "\n(?:.*\n)*")
		if !regexp.MustCompile(`\A` + pattern + `\z`).MatchString("\n" + string(got)) {
			t.Errorf("%s prints:\n%s\nbut the page shows:\n%s", command, got, want)
		}
	}
}

func parseCalls(t *testing.T, script string) {
	t.Helper()
	for _, match := range call.FindAllStringSubmatch(script, -1) {
		root := newRootCommand()
		root.InitDefaultCompletionCmd()
		cmd, args, err := root.Find(slices.DeleteFunc(strings.Fields(match[1]), func(word string) bool { return word == `\` }))
		if err == nil {
			err = cmd.ParseFlags(args)
		}
		if err == nil {
			err = cmd.ValidateArgs(cmd.Flags().Args())
		}
		if err != nil {
			t.Errorf("capi-migrate %s: %v", match[1], err)
		}
	}
}
