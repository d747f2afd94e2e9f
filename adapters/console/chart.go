package console

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// maxTicks is the number of x-axis labels that fit a narrow chart.
const maxTicks = 5

// series is a named data series, with one value for each x-axis label.
type series struct {
	name   string
	values []float64
}

// chart is grouped bars, laid out in percentages so that it fits any width without scaling its text.
type chart struct {
	Title  string
	Legend []string
	Bars   []bar
	// GridLines labels the y-axis, and Ticks the x-axis.
	GridLines, Ticks []axisLabel
}

type bar struct {
	X, Y, Width, Height, Tooltip string
	SeriesIndex                  int
}

type axisLabel struct{ Position, Label string }

// newChart has no bars if every value is zero.
func newChart(title string, labels []string, maxTickCount int, allSeries ...series) chart {
	c, maxValue := chart{Title: title}, 0.0
	for _, s := range allSeries {
		c.Legend, maxValue = append(c.Legend, s.name), max(maxValue, slices.Max(s.values))
	}
	if maxValue == 0 {
		return c
	}
	axisMaximum, groupWidth := computeAxisMaximum(maxValue), 1/float64(len(labels))
	width := min(0.76*groupWidth/float64(len(allSeries)), 0.06)
	for _, fraction := range []float64{0, 0.5, 1} {
		c.GridLines = append(c.GridLines, axisLabel{formatPercent(1 - fraction), formatCompactNumber(fraction * axisMaximum)})
	}
	for i, label := range labels {
		center := (float64(i) + 0.5) * groupWidth
		if tickInterval := (len(labels) + maxTickCount - 1) / maxTickCount; (len(labels)-1-i)%tickInterval == 0 {
			c.Ticks = append(c.Ticks, axisLabel{formatPercent(center), label})
		}
		for n, s := range allSeries {
			height := s.values[i] / axisMaximum
			c.Bars = append(c.Bars, bar{
				X: formatPercent(center + (float64(n)-float64(len(allSeries))/2)*width), Y: formatPercent(1 - height), Width: formatPercent(width), Height: formatPercent(height),
				SeriesIndex: n, Tooltip: fmt.Sprintf("%s · %s: %s", label, s.name, strconv.FormatFloat(s.values[i], 'f', -1, 64)),
			})
		}
	}
	return c
}

func formatPercent(fraction float64) string { return fmt.Sprintf("%.2f%%", 100*fraction) }

// computeAxisMaximum rounds value up to 2, 4, 6, 8 or 10 times a power of ten, so that its half has one digit too.
func computeAxisMaximum(value float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(value)))
	steps := []float64{2, 4, 6, 8}
	if i := slices.IndexFunc(steps, func(step float64) bool { return step*unit >= value }); i >= 0 {
		return steps[i] * unit
	}
	return 10 * unit
}

// formatCompactNumber formats 20000 as 20k.
func formatCompactNumber(value float64) string {
	suffixes := []string{"", "k", "M", "G", "T", "P"}
	for value >= 1000 {
		value, suffixes = value/1000, suffixes[1:]
	}
	return strconv.FormatFloat(value, 'g', 3, 64) + suffixes[0]
}
