package view

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/capi-migrate/capi-migrate/internal/command/audit"
	"github.com/capi-migrate/capi-migrate/internal/run/output"
)

// startBrowser starts Chromium, or skips the test where there is none and none is required.
func startBrowser(t *testing.T) context.Context {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("REQUIRE_BROWSER") == "" {
		t.Skip("needs chromium on the PATH")
	}
	if err != nil {
		t.Fatal(err)
	}
	// chromedp's defaults turn off background networking, and the sandbox only for root.
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.StartTimeout(2 * time.Minute),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		// Back then loads the page again, as it does for a file, and the browser may refill the form.
		chromedp.Flag("disable-back-forward-cache", true),
	})
	allocator, stop := chromedp.NewExecAllocator(t.Context(), options...)
	t.Cleanup(stop)
	browser, closeBrowser := chromedp.NewContext(allocator)
	t.Cleanup(closeBrowser)
	if err := chromedp.Do(browser); err != nil {
		t.Fatal(err)
	}
	return browser
}

// tab has an audit's page open.
type tab struct {
	*testing.T
	ctx context.Context
	url string
}

func openPage(browser context.Context, t *testing.T, result *audit.Result) *tab {
	t.Helper()
	source := written(t, HTML, output.Options{}, result)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, source)
	}))
	t.Cleanup(server.Close)
	ctx, closeTab := chromedp.NewContext(browser)
	t.Cleanup(closeTab)
	// An action waits for its element, so a missing one would otherwise hang the test.
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	t.Cleanup(cancel)
	page := &tab{t, ctx, server.URL}
	page.do(chromedp.EmulateViewport(1400, 900), chromedp.Navigate(server.URL))
	return page
}

func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.Fatal(err)
	}
}

func evaluate[T any](p *tab, script string) T {
	p.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	if err != nil {
		p.Fatalf("%s: %v", script, err)
	}
	return value
}

// click clicks, with the mouse, the element that has a selector and whose text starts so.
func (p *tab) click(selector, text string) {
	p.Helper()
	element := fmt.Sprintf(`[...document.querySelectorAll(%q)].find((e) => e.textContent.startsWith(%q))`,
		selector, text)
	if !evaluate[bool](p, element+" !== undefined") {
		p.Fatalf("no %s says %q", selector, text)
	}
	p.do(chromedp.Click(chromedp.JSPath(element)))
}

// back goes to the page's previous address.
func (p *tab) back() {
	p.Helper()
	evaluate[bool](p, `new Promise((done) => { addEventListener("hashchange", () => done(true)); history.back(); })`)
}

// visible returns the text of the elements that have a selector and can be seen, with single spaces.
func (p *tab) visible(selector string) []string {
	p.Helper()
	return evaluate[[]string](p, fmt.Sprintf(`[...document.querySelectorAll(%q)]
		.filter((e) => e.checkVisibility()).map((e) => e.textContent.trim().replace(/\s+/g, " "))`, selector))
}

// overflowing returns the parts of the page that reach beyond the window's right edge.
func (p *tab) overflowing() []string {
	p.Helper()
	return evaluate[[]string](p, `[...document.querySelectorAll("h1, p, pre, td, th, select, .tag")]
		.filter((e) => e.getBoundingClientRect().right > innerWidth || e.scrollWidth > e.clientWidth + 1)
		.map((e) => e.textContent)`)
}
