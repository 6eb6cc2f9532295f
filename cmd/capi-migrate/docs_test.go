package main

import (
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

// TestFirstCommand runs the README's first command, with the command already built.
func TestFirstCommand(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(repository, "README.md"))
	if err != nil {
		t.Fatal(err)
	}
	first, _, _ := strings.Cut(codeBlock.FindStringSubmatch(string(text))[2], "\n")
	command, ok := strings.CutPrefix(first, "go run ./cmd/")
	if !ok {
		t.Fatalf("the first command is %q", first)
	}
	if got := runExample(t, cloneRepository(t), command); strings.Contains(got, "testdata") {
		t.Errorf("%s reports on other folders:\n%s", command, got)
	}
}

// cloneRepository returns a new Git checkout of the working tree, with its uncommitted work.
func cloneRepository(t *testing.T) (dir string) {
	t.Helper()
	source, err := filepath.Abs(repository)
	if err != nil {
		t.Fatal(err)
	}
	dir = t.TempDir()
	for _, args := range [][]string{
		{"init"},
		{"remote", "add", "origin", "https://git.example.com/capi-migrate.git"},
		{"--work-tree", source, "add", "--all"},
		{"checkout-index", "--all"},
	} {
		git := exec.CommandContext(t.Context(), "git", args...)
		// Variables such as GIT_DIR, which a hook sets, would point it at the real repository.
		git.Dir, git.Env = dir, []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "PATH=" + os.Getenv("PATH")}
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %v: %v\n%s", args, err, out)
		}
	}
	if _, err := os.Stat(filepath.Join(dir, "testdata", "before")); err != nil {
		t.Fatal(err)
	}
	return dir
}

// exampleStatus holds the exit status of each example that is meant to fail.
var exampleStatus = map[string]int{
	"capi-migrate audit --from-file examples/audit/dump.yaml": exitFindings,
	"capi-migrate check examples/convert":                     exitFindings,
}

// runExample checks a command's exit status, and returns what it prints.
func runExample(t *testing.T, dir, command string) string {
	t.Helper()
	shell := exec.CommandContext(t.Context(), "sh", "-c", command)
	shell.Dir, shell.Env = dir, append(os.Environ(), "KUBECONFIG="+filepath.Join(dir, "none"))
	got, err := shell.CombinedOutput()
	if want := exampleStatus[command]; shell.ProcessState.ExitCode() != want {
		t.Fatalf("%s: %v, want exit status %d\n%s", command, err, want, got)
	}
	return string(got)
}

// runTranscript runs the lines after "$ " in a clone of the repository. In what they must print,
// a line of "..." stands for any lines.
func runTranscript(t *testing.T, transcript string) {
	t.Helper()
	dir := cloneRepository(t)
	for _, step := range strings.Split("\n"+strings.TrimSuffix(transcript, "\n"), "\n$ ")[1:] {
		command, want, _ := strings.Cut(step+"\n", "\n")
		got := runExample(t, dir, command)
		pattern := strings.ReplaceAll(regexp.QuoteMeta("\n"+want), "\n\\.\\.\\.\n", "\n(?:.*\n)*")
		if !regexp.MustCompile(`\A` + pattern + `\z`).MatchString("\n" + got) {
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
