package gitrepo_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/lib/gitrepo"
)

func TestParseAddress(t *testing.T) {
	for want, urls := range map[string][]string{
		"github.com/team/fleet": {
			"https://github.com/team/fleet", "https://user:secret@GitHub.com/Team/Fleet.git/", "git@github.com:team/fleet.git",
			"ssh://git@github.com/team/fleet", "ssh://git@ssh.github.com:443/team/fleet.git", "github.com:team/fleet",
		},
		"dev.azure.com/org/ops/fleet": {"https://org@dev.azure.com/org/ops/_git/fleet", "git@ssh.dev.azure.com:v3/org/ops/fleet"},
		"git.example.com/ops/fleet":   {"https://git.example.com/scm/ops/fleet.git", "ssh://git@git.example.com:7999/ops/fleet.git"},
		"":                            {"", "../fleet", "/srv/fleet.git", "file:///srv/fleet.git", "https://%zz"},
	} {
		for _, url := range urls {
			if got, ok := gitrepo.ParseAddress(url); ok != (want != "") || ok && got.String() != want {
				t.Errorf("%q is %v (%t), want %q", url, got, ok, want)
			}
		}
	}
}

func TestOpenReadsWhatGitWrites(t *testing.T) {
	dir := t.TempDir()
	for _, args := range [][]string{
		{"init", "-b", "trunk"},
		{"-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--allow-empty", "-m", "first"},
		{"remote", "add", "origin", "work:fleet"},
		{"config", "url.https://git.example.com/team/.insteadOf", "work:"},
		{"tag", "packed"},
		{"pack-refs", "--all"},
		{"tag", "release/loose"},
		{"update-ref", "refs/remotes/origin/env/prod", "HEAD"},
		{"worktree", "add", "linked"},
	} {
		git := exec.CommandContext(t.Context(), "git", args...)
		git.Dir, git.Env = dir, []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "PATH=" + os.Getenv("PATH")}
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %v: %v\n%s", args, err, out)
		}
	}
	want, _ := gitrepo.ParseAddress("git@git.example.com:team/fleet.git")
	for _, root := range []string{dir, filepath.Join(dir, "linked")} {
		if got := gitrepo.Root(filepath.Join(root, "a", "b.yaml")); got != root {
			t.Errorf("the root is %q, want %q", got, root)
		}
		c, err := gitrepo.Open(root)
		hasRefs := c.Tags["packed"] && c.Tags["release/loose"] && c.Branches["trunk"] && c.Branches["env/prod"]
		if err != nil || !slices.Contains(c.Remotes, want) || !hasRefs || c.Branches["packed"] {
			t.Errorf("%s: %+v, %v", root, c, err)
		}
	}
}
