package console

import (
	"cmp"
	"strconv"

	"perkwallet/application/reporting"
	"perkwallet/application/scheduler"
	"perkwallet/domain/stats"
	"perkwallet/domain/vip"
	"perkwallet/ports/sink"
)

const defaultDayCount = 28

// overview is the template data of the overview page.
type overview struct {
	reporting.Overview
	DayCount        int
	DayCountOptions []int
	Charts          []chart
	Jobs            []scheduler.JobHealth
	Sinks           []sink.Report
}

func newOverviewPage() *page {
	return &page{
		name: "overview", Title: "Overview", Description: "Members, money and the health of background work.", loadData: loadOverview,
		actions: map[string]*action{"run": {
			Title: "Run the job", shortTitle: "Run now", Description: "It does whatever is due, and is safe to run at any time.", successMessage: "The job has run.",
			run: func(req *pageRequest) error {
				_, err := req.services.Scheduler.RunJob(req, req.Caller, req.getItemParam())
				return err
			},
		}},
	}
}

func loadOverview(req *pageRequest) (_ any, err error) {
	requestedDayCount, _ := strconv.Atoi(req.query.Get("days"))
	o := overview{DayCount: cmp.Or(requestedDayCount, defaultDayCount), DayCountOptions: []int{7, defaultDayCount, stats.MaxDays}}
	if o.Overview, err = req.services.Stats.GetOverview(req, req.Caller, o.DayCount); err != nil {
		return nil, err
	}
	if o.Jobs, err = req.services.Scheduler.CheckJobs(req, req.Caller); err != nil {
		return nil, err
	}
	if o.Sinks, err = req.services.Sinks.ListReports(req, req.Caller.App); err != nil {
		return nil, err
	}
	table, err := req.services.Catalog.GetLevels(req, req.Caller)
	if err == nil {
		o.buildCharts(req.Language, table.Levels)
	}
	return o, err
}

func (o *overview) buildCharts(l *language, levels []vip.Level) {
	var dates, levelLabels []string
	for day := o.First; day <= o.Last; day++ {
		dates = append(dates, day.String()[len("2006-"):])
	}
	members := series{name: l.translate("Members")}
	for _, level := range levels {
		levelLabels, members.values = append(levelLabels, formatText(level.Level)), append(members.values, float64(o.MemberCounts.Members[level.Level]))
	}
	cost := series{name: l.translate("Cost")}
	for day := o.First; day <= o.Last; day++ {
		cost.values = append(cost.values, float64(o.Totals.RoundCost(day))/1e6)
	}
	o.Charts = []chart{
		newChart(l.translate("Coins"), dates, maxTicks, o.buildDailySeries(l.translate("Received"), stats.CoinsIn, stats.RebatesClaimed), o.buildDailySeries(l.translate("Spent"), stats.CoinsOut)),
		newChart(l.translate("Paid members by level"), levelLabels, levelsPerPage, members),
		newChart(l.translate("Rebates, in coins"), dates, maxTicks, o.buildDailySeries(l.translate("Issued"), stats.RebatesIssued), o.buildDailySeries(l.translate("Claimed"), stats.RebatesClaimed)),
		newChart(l.translate("Points"), dates, maxTicks, o.buildDailySeries(l.translate("Received"), stats.PointsIn), o.buildDailySeries(l.translate("Spent"), stats.PointsOut)),
		newChart(l.translate("Model cost"), dates, maxTicks, cost),
	}
}

// buildDailySeries returns the sum of metrics for each day.
func (o overview) buildDailySeries(name string, metrics ...stats.Metric) series {
	values := make([]float64, o.DayCount)
	for day, totals := range o.Totals {
		for _, metric := range metrics {
			if day >= o.First && day <= o.Last {
				values[day-o.First] += float64(totals[metric])
			}
		}
	}
	return series{name, values}
}

// SumMetrics returns the sum of metrics over all days of the range.
func (o overview) SumMetrics(metrics ...stats.Metric) (sum int64) {
	for _, value := range o.buildDailySeries("", metrics...).values {
		sum += int64(value)
	}
	return sum
}

// CountMembers counts the paid members of every level.
func (o overview) CountMembers() (count int64) {
	for _, members := range o.MemberCounts.Members {
		count += members
	}
	return count
}
