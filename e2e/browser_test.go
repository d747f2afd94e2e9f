package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"perkwallet/e2e/testenv"
)

// screenshotsVariable names a directory in which the browser tests save a screenshot of each page.
const screenshotsVariable = "PERKWALLET_TEST_SCREENSHOTS"

// browser is one tab of a headless Chromium, on one instance's console.
type browser struct {
	t   *testing.T
	ctx context.Context
	url string
}

// newBrowser fails the test at cleanup if a page violated its content security policy or threw an error.
// chromedp disables the sandbox when it runs as root.
func newBrowser(t *testing.T, s *instance) browser {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		testenv.SkipUnlessCI(t, "chromium is not installed")
	}
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WindowSize(1440, 1000),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("accept-lang", "en"), chromedp.Flag("hide-scrollbars", true),
	})
	ctx, cancelTimeout := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, closeBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	messages, consoleErrors := chromedp.Console(ctx), make(chan []string)
	go func() {
		var all []string
		for message, err := range messages {
			if err == nil && browserErrorPattern.MatchString(message.Text) {
				all = append(all, message.Text)
			}
		}
		consoleErrors <- all
	}()
	t.Cleanup(func() {
		closeTab()
		closeBrowser()
		cancelTimeout()
		assert.Empty(t, <-consoleErrors)
	})
	return browser{t: t, ctx: ctx, url: s.url}
}

// browserErrorPattern does not match console messages about HTTP error statuses, which rejected forms cause.
var browserErrorPattern = regexp.MustCompile(`Content.Security.Policy|Uncaught|Error:`)

func runInBrowser[T any](b browser, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, 40*time.Second)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	require.NoError(b.t, err)
	return result
}

// runNavigation runs an action that loads a page, and returns that page's status.
func (b browser) runNavigation(action chromedp.Action[chromedp.Void]) int {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, 40*time.Second)
	defer cancel()
	response, err := chromedp.RunResponse(ctx, action)
	require.NoError(b.t, err)
	return int(response.Status)
}

func (b browser) openPage(path string) int {
	b.t.Helper()
	return b.runNavigation(chromedp.Navigate(b.url + "/console" + path))
}

func (b browser) signIn(key string) {
	b.t.Helper()
	b.fillFields("key", key)
	require.Equal(b.t, 200, b.clickControl("Sign in"), b.getText("body"))
}

// buildControlXPath selects the last link or button with the text label that is not inert.
func buildControlXPath(label string) string {
	return fmt.Sprintf(`(//*[self::a or self::button][normalize-space()=%q][not(ancestor::*[@inert])])[last()]`, label)
}

func (b browser) clickControl(label string) int {
	b.t.Helper()
	return b.runNavigation(chromedp.Click(buildControlXPath(label)))
}

// clickAndRequireText clicks a control, and requires the next page to contain expectedText.
func (b browser) clickAndRequireText(label, expectedText string) {
	b.t.Helper()
	require.Equal(b.t, 200, b.clickControl(label), b.getText("body"))
	require.Contains(b.t, b.getText("body"), expectedText)
}

// fillFields sets form fields. pairs alternate name and value. A bool sets a checkbox.
func (b browser) fillFields(pairs ...any) {
	b.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		property := "value"
		if _, isCheckbox := pairs[i+1].(bool); isCheckbox {
			property = "checked"
		}
		runInBrowser(b, chromedp.Evaluate[any](fmt.Sprintf("[...document.getElementsByName(%s)].at(-1).%s = %s", encodeJSON(pairs[i]), property, encodeJSON(pairs[i+1]))))
	}
}

func (b browser) getText(selector string) string {
	b.t.Helper()
	return runInBrowser(b, chromedp.Evaluate[string](fmt.Sprintf("document.querySelector(%s).innerText", encodeJSON(selector))))
}

func (b browser) countElements(selector string) int {
	b.t.Helper()
	return runInBrowser(b, chromedp.Evaluate[int](fmt.Sprintf("document.querySelectorAll(%s).length", encodeJSON(selector))))
}

// checkLayout asserts no horizontal overflow at mobile and desktop widths, and saves screenshots if screenshotsVariable is set.
func (b browser) checkLayout(name string) {
	b.t.Helper()
	for _, width := range []int64{390, 1440} {
		runInBrowser(b, chromedp.EmulateViewport(width, 900))
		assert.LessOrEqual(b.t, runInBrowser(b, chromedp.Evaluate[int64]("document.documentElement.scrollWidth")), width, "%s scrolls sideways", name)
		if directory := os.Getenv(screenshotsVariable); directory != "" {
			require.NoError(b.t, os.WriteFile(filepath.Join(directory, fmt.Sprintf("%s-%d.png", name, width)), runInBrowser(b, chromedp.FullScreenshot(100)), 0o600))
		}
	}
}
