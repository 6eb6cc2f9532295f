package convert_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/command/convert"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

func TestLaterStagesReachEveryItemOfALongList(t *testing.T) {
	const item = "- apiVersion: cluster.x-k8s.io/v1beta2\n  kind: MachineHealthCheck\n  spec:\n    clusterName: a\n    selector: {}\n    %s\n"
	const count, linesPerItem = 2000, 6
	list := func(last string) string {
		return "apiVersion: v1\nkind: List\nitems:\n" + strings.Repeat(fmt.Sprintf(item, "# sound"), count) + fmt.Sprintf(item, last)
	}
	tree := must(workspace.FromReader("list.yaml", strings.NewReader(list("nodeStartupTimeout: 1m"))))
	p := must(convert.Plan(t.Context(), providers.Builtin(), tree, convert.Options{}))

	if got := p.Files[0].Text; got != list("checks:\n      nodeStartupTimeoutSeconds: 60") {
		t.Errorf("the list ends in:\n%s", got[len(got)-200:])
	}
	if got, want := p.Findings(), 3+(count+1)*linesPerItem; len(got) != 1 || got[0].Line != want {
		t.Errorf("want one finding on line %d, got %v", want, got)
	}
}
