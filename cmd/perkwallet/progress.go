package main

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// newBar draws on standard error, which leaves standard output for results, and only on a terminal.
// A total of -1 is one that is not known.
func newBar(description string, total int64) *progressbar.ProgressBar {
	return progressbar.NewOptions64(total, progressbar.OptionSetDescription(description), progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionThrottle(200*time.Millisecond), progressbar.OptionClearOnFinish(),
		progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))))
}

// newProgressCallback returns a callback that creates its progress bar at the first call, when total is known.
func newProgressCallback(description string) func(done, total int) {
	var bar *progressbar.ProgressBar
	return func(done, total int) {
		if bar == nil {
			bar = newBar(description, int64(max(total, 1)))
		}
		if _ = bar.Set(min(done, bar.GetMax())); done >= total {
			_ = bar.Finish()
		}
	}
}
