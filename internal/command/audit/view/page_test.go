package view

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/google/go-cmp/cmp"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/command/audit"
	"github.com/capi-migrate/capi-migrate/report"
)

func TestPageInABrowser(t *testing.T) {
	browser := startBrowser(t)
	for name, test := range map[string]func(*tab){
		"blockers and unfinished CRDs come first":    testOrder,
		"a Cluster shows what --cluster gives":       testClusterRows,
		"every link opens something":                 testNoEmptyLink,
		"a not-ready cell gives the reason":          testNotReady,
		"Back keeps filters and rows in step":        testBack,
		"search takes spaces and kind/name":          testSearch,
		"nothing is cut off on a phone, or on paper": testNarrow,
	} {
		t.Run(name, func(t *testing.T) { test(openPage(browser, t, audited(t, smallFleet, audit.Options{}))) })
	}

	t.Run("a link under Fix first opens only its findings", func(t *testing.T) {
		result := &audit.Result{}
		for i, fix := range []string{"resume it", "edit it", "resume it"} {
			f := catalog.OldOwnerReference.Findingf("is old")
			f.Object, f.Fix = report.Object{Kind: "Secret", Name: fmt.Sprint(i)}, fix
			result.Findings = append(result.Findings, f)
		}
		p := openPage(browser, t, result)
		p.click(".tasks a", "old-owner-reference: 2 objects")
		p.equal(p.objects(), "Secret 0", "Secret 2")
		p.click(".tasks a", "old-owner-reference: 1 object")
		p.equal(p.objects(), "Secret 1")
	})

	t.Run("commands are copied whole", func(t *testing.T) {
		p := openPage(browser, t, withFix("run:\n"+longCommands))
		p.click("#rows summary", "Commands")
		for _, button := range []string{".tasks button", "#rows button"} {
			evaluate[bool](p, "getSelection().empty(), true")
			p.click(button, "Copy")
			p.equal([]string{evaluate[string](p, "getSelection().toString()")}, longCommands)
		}
		p.do(chromedp.EmulateViewport(360, 740))
		p.equal(p.overflowing())
	})

	t.Run("a cluster's text stays text", func(t *testing.T) {
		const markup = `"><img src=x> a&kind=b #%`
		p := openPage(browser, t, audited(t, awkwardDump(markup), audit.Options{}))
		p.click(".grid th a", markup+"/"+markup)
		images := evaluate[int](p, "document.images.length")
		if images > 0 || !slices.Contains(p.objects(), "Cluster "+markup+"/"+markup) {
			t.Errorf("got %q", p.objects())
		}
	})
}

func (p *tab) equal(got []string, want ...string) {
	p.Helper()
	if !slices.Equal(got, want) {
		p.Errorf("-want +got:\n%s", cmp.Diff(want, got))
	}
}

// objects returns the objects of the rows that are shown, without the management cluster's copies.
func (p *tab) objects() []string { return p.visible("#rows td:nth-child(3)") }

// search pastes text into the search box.
func (p *tab) search(text string) {
	p.Helper()
	p.do(chromedp.Focus(chromedp.CSS("[name=search]")))
	if _, err := chromedp.Call(p.ctx, input.InsertText, input.InsertTextParams{Text: text}); err != nil {
		p.Fatal(err)
	}
}

// state returns all that Back must restore.
func (p *tab) state() []string {
	fields := evaluate[[]string](p, `[...document.forms[0].elements].map((e) => e.name + "=" + e.value)`)
	return slices.Concat(fields, p.visible("#shown, .findings tbody tr"))
}

func testOrder(p *tab) {
	p.equal(p.visible(".grid tbody th"), "west/quiet", "(management cluster)", "east/slow", "east/fine")
	p.equal(p.visible(".grid tr.blocking [data-label=Blocking]"), "5", "1")
	p.equal(p.visible("#storage > p:first-of-type, .storage tbody th, #storage summary"),
		"1 of 2 CRDs done; 1 pending.", "Machine", "1 CRD with nothing to migrate")
	p.equal(evaluate[[]string](p, `[...document.querySelector("[name=kind]").options].map((o) => o.value)`),
		"", "Cluster", "ConfigMap", "CustomResourceDefinition", "KubeadmConfigTemplate", "Secret")
}

func testClusterRows(p *tab) {
	for _, cluster := range [][2]string{{"west", "quiet"}, {"east", "slow"}, {"east", "fine"}} {
		p.click(".grid th a", cluster[0]+"/"+cluster[1])
		got := evaluate[[]string](p, `[...document.querySelectorAll(".findings tr[data-rule]")]
			.filter((row) => row.checkVisibility() && !["", "not-checked"].includes(row.dataset.rule))
			.map((row) => row.cells[1].textContent + " " + row.cells[2].textContent)`)
		var want []string
		narrowed := audited(p.T, smallFleet, audit.Options{Namespace: cluster[0], Cluster: cluster[1]})
		for _, f := range narrowed.Findings {
			// A finding on a whole kind sums up the objects that were read, so the page may have more of those.
			line := strings.TrimSpace(f.Rule + " " + f.Object.String())
			if f.Rule != catalog.NotChecked.Name && !slices.Contains(got, line) {
				p.Errorf("%s lacks %s, and has %q", cluster, line, got)
			}
			if f.Object.Namespace != "" {
				want = append(want, f.Object.String())
			}
		}
		p.equal(p.visible(`#rows tr:not([data-rule=""]) td:nth-child(3)`), want...)
	}
	p.click(".grid th a", "west/quiet")
	noConditions := []string{"KubeadmConfigTemplate west/workers", "Secret west/kubeconfig", "ConfigMap west/lock"}
	for _, object := range noConditions {
		if !slices.Contains(p.objects(), object) {
			p.Errorf("no %s in %q", object, p.objects())
		}
	}
}

func testNoEmptyLink(p *tab) {
	counts := evaluate[map[string]int](p, `Object.fromEntries([...document.links].map((link) => {
		link.click();
		return [link.hash, document.querySelectorAll("#rows tr:not([hidden])").length];
	}))`)
	if got := counts["#cluster=west%2fquiet&severity=blocking"]; got != 5 {
		p.Errorf("5 blockers open %d rows: %v", got, counts)
	}
	for link, rows := range counts {
		if rows == 0 {
			p.Errorf("%s opens an empty table", link)
		}
	}
}

func testNotReady(p *tab) {
	p.click(".grid td a", "not-ready")
	p.equal(p.visible("#rows tr"), "not-ready Cluster east/slow Available is False (NotAvailable: etcd has no quorum)")
}

func testBack(p *tab) {
	first := p.state()
	p.click(".grid th a", "west/quiet")
	p.search("secret")
	p.equal(p.objects(), "Secret west/kubeconfig")
	searched := p.state()

	p.click(".grid th a", "east/slow")
	p.equal(p.objects(), "Cluster east/slow")
	p.back()
	p.equal(p.state(), searched...)

	p.do(chromedp.Reload())
	p.equal(p.state(), searched...)

	p.do(chromedp.Navigate(p.url+"/elsewhere"), chromedp.NavigateBack())
	p.equal(p.state(), searched...)

	p.back()
	p.equal(p.state(), first...)
}

func testSearch(p *tab) {
	for search, want := range map[string][]string{
		"kubeconfig ":                   {"Secret west/kubeconfig"},
		" WEST/lock  owner":             {"ConfigMap west/lock"},
		"cluster/slow":                  {"Cluster east/slow"},
		"cluster.cluster.x-k8s.io/slow": {"Cluster east/slow"},
		"secret/kubeconfig":             {"Secret west/kubeconfig"},
		"quiet/lock":                    {"ConfigMap west/lock"},
		"cluster/absent":                nil,
	} {
		p.click("form button", "Show all")
		p.search(search)
		p.equal(p.objects(), want...)
	}
}

func testNarrow(p *tab) {
	p.click(".grid th a", "west/quiet")
	cells := p.visible("td:not(:empty)")
	p.do(chromedp.EmulateViewport(360, 740))
	p.equal(p.overflowing())
	p.equal(p.visible("td:not(:empty)"), cells...)

	p.do(chromedp.EmulateViewport(700, 1000))
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
	if err != nil {
		p.Fatal(err)
	}
	p.equal(p.overflowing())
	p.equal(p.visible("td:not(:empty)"), cells...)
	if got := strings.Join(p.visible("form, #shown"), "|"); !strings.HasPrefix(got, "Filtered: ") ||
		!strings.HasSuffix(got, "Cluster: west/quiet.") {
		p.Errorf("the printout says %q", got)
	}
}
