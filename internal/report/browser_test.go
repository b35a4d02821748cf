package report

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// openBrowser starts a headless Chromium that can reach no host.
func openBrowser(t *testing.T) context.Context {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not installed")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("disable-gpu", true), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0)) // as root it does not start otherwise
	ctx, stopWaiting := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(stopWaiting)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return ctx
}

func evaluate[T any](t *testing.T, browser context.Context, script string) T {
	t.Helper()
	value, err := chromedp.Run(browser, chromedp.Evaluate[T](script))
	if err != nil {
		t.Fatalf("%s: %v", script, err)
	}
	return value
}

func TestTheReportWorksOnAPhone(t *testing.T) {
	browser := openBrowser(t)
	do := func(steps ...chromedp.Action[chromedp.Void]) {
		t.Helper()
		if err := chromedp.Do(browser, steps...); err != nil {
			t.Fatal(err)
		}
	}
	page, err := markupView(t).HTML()
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, page, 0o666); err != nil {
		t.Fatal(err)
	}
	console := chromedp.Console(browser)
	do(chromedp.EmulateViewport(360, 1400), chromedp.Navigate("file://"+filepath.ToSlash(path)))

	if title := evaluate[string](t, browser, `document.querySelector("h1").textContent`); title != "<script>console.error(1)</script>" {
		t.Errorf("the title reads %q", title)
	}
	if evaluate[bool](t, browser, `document.documentElement.scrollWidth > innerWidth`) {
		t.Error("the page is wider than the screen")
	}

	const patchCurve = `document.querySelector('[data-series="1"]')`
	at := evaluate[[2]float64](t, browser, `(b => [b.x + b.width/2, b.y + b.height/2])(`+patchCurve+`.querySelector(".hint:last-of-type").getBoundingClientRect())`)
	do(chromedp.MouseEvent("mouseMoved", at[0], at[1]), chromedp.WaitVisible(chromedp.CSS("#tooltip")))
	if tooltip := evaluate[string](t, browser, `document.getElementById("tooltip").textContent`); !strings.HasPrefix(tooltip, "a|b, workload.scale=100, 64 clients\n279232 tps") {
		t.Errorf("the tooltip reads %q", tooltip)
	}

	for _, wantShown := range []bool{false, true} {
		do(chromedp.Click(chromedp.CSS(`button[value="1"]`)))
		if shown := evaluate[bool](t, browser, patchCurve+`.getBoundingClientRect().width > 0`); shown != wantShown {
			t.Errorf("after a click on its legend, the curve is shown: %v", shown)
		}
	}

	evaluate[bool](t, browser, `console.log("the end"), true`)
	for message, err := range console {
		if err != nil {
			t.Fatal(err)
		}
		if message.Text == "the end" {
			break
		}
		t.Errorf("the console has %s: %s", message.Type, message.Text)
	}
}
