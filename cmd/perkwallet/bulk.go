package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"perkwallet/adapters/bulkclient"
	"perkwallet/adapters/bulkfile"
	"perkwallet/application/importer"
	"perkwallet/domain"
	"perkwallet/domain/bulk"
	"perkwallet/ports"
)

// keyVariable has no flag, because other users of a machine can read a process's arguments.
const keyVariable = "PERKWALLET_KEY"

type bulkCommand struct {
	Server   string           `required:"" placeholder:"URL" help:"The server, such as http://127.0.0.1:8080."`
	Batch    domain.CommandID `required:"" placeholder:"ID" help:"Names the run. Under the same name, no user's row is applied twice."`
	Kind     bulk.Kind        `required:"" enum:"members,grants" help:"members imports users from another system; grants is a campaign."`
	App      domain.AppCode   `help:"The app. Needed only with the root key."`
	DryRun   bool             `help:"Apply every rule, and store nothing."`
	Failed   string           `placeholder:"PATH" help:"Where failed rows are listed. By default beside the file, as NAME.failed.csv."`
	Encoding string           `placeholder:"NAME" help:"The CSV file's encoding, such as gbk or windows-1252. By default UTF-8, or what a byte-order mark says."`
	Column   []string         `sep:"none" placeholder:"THEIRS=OURS" help:"Read the file's column THEIRS as OURS, or ignore it if OURS is empty. Repeatable."`
	File     *os.File         `arg:"" help:"The CSV or .xlsx file, or - for standard input."`
}

func (c *bulkCommand) Run(ctx context.Context) (err error) {
	client := bulkclient.Client{
		Server: c.Server, Key: strings.TrimSpace(os.Getenv(keyVariable)), App: c.App,
		Batch: importer.Batch{ID: c.Batch, Kind: c.Kind, DryRun: c.DryRun},
	}
	if client.Key == "" {
		return errors.New(keyVariable + " must hold an admin key of the app, or the root key")
	}
	info, err := c.File.Stat()
	if err = cmp.Or(err, domain.ValidateWebURL("--server", c.Server), domain.ValidateName("--batch", string(c.Batch))); err != nil {
		return err
	}
	content, size := c.File, info.Size()
	if c.isStream(info) {
		// Both passes need random access.
		if content, err = os.CreateTemp("", "perkwallet-bulk-"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, content.Close(), os.Remove(content.Name())) }()
		if size, err = io.Copy(content, c.File); err != nil {
			return err
		}
	}
	file, err := bulkfile.Open(ctx, io.NewSectionReader(content, 0, size), ports.BulkFileOptions{Kind: c.Kind, Encoding: c.Encoding, Columns: c.Column}, bulkfile.CommandLimits)
	if err != nil {
		return fmt.Errorf("%w\nNothing was applied", err)
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	failures, err := c.prepareFailureFile(info)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, failures.Close()) }()
	progressBar := newBar(string(c.Batch), file.RowCount/bulk.MaxRows+1)
	var total bulk.Report
	err = file.ReadChunks(bulk.MaxRows, func(chunk bulk.Chunk) error {
		report, err := client.SendChunk(ctx, chunk)
		if err != nil {
			return err
		}
		total.BatchID, total.Applied, total.Replayed = report.BatchID, total.Applied+report.Applied, total.Replayed+report.Replayed
		total.Totals.Add(report.Totals)
		_ = progressBar.Add(1)
		return failures.Append(report.Failed)
	})
	_ = progressBar.Clear()
	c.printSummary(total, file.IgnoredColumns, failures.RowCount)
	switch {
	case err != nil:
		return fmt.Errorf("%w\nThe same command, run again, finishes the file and repeats nothing", err)
	case failures.RowCount > 0:
		return fmt.Errorf("the rows that failed are listed in %s", failures.Path)
	}
	return nil
}

func (c *bulkCommand) isStream(input fs.FileInfo) bool {
	return c.File == os.Stdin || !input.Mode().IsRegular()
}

// prepareFailureFile removes an earlier run's file, which could be mistaken for this run's.
func (c *bulkCommand) prepareFailureFile(input fs.FileInfo) (*bulkclient.FailureFile, error) {
	path := cmp.Or(c.Failed, strings.TrimSuffix(c.File.Name(), filepath.Ext(c.File.Name()))+".failed.csv")
	if c.Failed == "" && c.isStream(input) {
		path = "bulk.failed.csv"
	}
	switch existing, err := os.Stat(path); {
	case err != nil || !existing.Mode().IsRegular():
		return &bulkclient.FailureFile{Path: path, Kind: c.Kind}, nil //nolint:nilerr // os.Create reports an invalid path later.
	case os.SameFile(existing, input):
		return nil, errors.New("--failed must not be the input file")
	}
	return &bulkclient.FailureFile{Path: path, Kind: c.Kind}, os.Remove(path)
}

func (c *bulkCommand) printSummary(report bulk.Report, ignoredColumns []string, failedCount int) {
	if c.DryRun {
		fmt.Println("Dry run: nothing was stored.")
	}
	if report.BatchID != "" && report.BatchID != c.Batch {
		fmt.Printf("Continuing the batch %q: batch names ignore case.\n", report.BatchID)
	}
	if len(ignoredColumns) > 0 {
		fmt.Printf("Columns not read: %q\n", ignoredColumns)
	}
	fmt.Printf("%d applied, %d replayed, %d failed\n", report.Applied, report.Replayed, failedCount)
	fmt.Printf("The applied rows give %d coins and %d points, and VIP to %d.\n", report.Totals.Coins, report.Totals.Points, report.Totals.Vip)
}
