// Package bulkclient sends the parsed rows of a file of any size to a server's bulk route, one chunk per request.
//
// It reports failures with the line numbers of the original file. A row is idempotent within its batch,
// so any request can be retried.
package bulkclient

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"perkwallet/application/importer"
	"perkwallet/domain"
	"perkwallet/domain/bulk"
	"perkwallet/domain/spreadsheet"
)

const (
	requestTimeout = 2 * time.Minute
	// maxTries spans about five seconds, which covers a brief overload or a restart.
	maxTries = 6
)

// Client runs one batch on one server.
type Client struct {
	Server, Key string
	// App is needed only with the root key.
	App   domain.AppCode
	Batch importer.Batch
}

// SendChunk applies a chunk. The report's failures include the chunk's own, in line order.
func (c Client) SendChunk(ctx context.Context, chunk bulk.Chunk) (bulk.Report, error) {
	report, err := c.sendRows(ctx, chunk.Rows)
	report.Failed = bulk.SortFailures(append(report.Failed, chunk.Failed...))
	return report, err
}

// sendRows sends canonical cells and literal ids, so that the server's parse does not depend on the chunk's other rows.
func (c Client) sendRows(ctx context.Context, rows []bulk.Row) (bulk.Report, error) {
	records, rowIndexes := [][]string{c.Batch.Kind.Columns()}, make(map[string]int, len(rows))
	for index, row := range rows {
		records = append(records, append([]string{spreadsheet.QuoteLiteral(string(row.UserID))}, row.Cells[1:]...))
		rowIndexes[string(row.UserID)] = index
	}
	var body bytes.Buffer
	if err := csv.NewWriter(&body).WriteAll(records); err != nil {
		return bulk.Report{}, err
	}
	report, err := backoff.Retry(ctx, func() (bulk.Report, error) { return c.postCSV(ctx, body.Bytes()) }, backoff.WithMaxTries(maxTries))
	for index, failure := range report.Failed {
		rowIndex, isSent := rowIndexes[failure.UserID]
		if !isSent {
			return report, fmt.Errorf("the server reported a failure for user_id %q, which was not in the request", failure.UserID)
		}
		report.Failed[index].Line, report.Failed[index].Cells = rows[rowIndex].Line, rows[rowIndex].Cells
	}
	return report, err
}

func (c Client) postCSV(ctx context.Context, body []byte) (bulk.Report, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	query := url.Values{"kind": {string(c.Batch.Kind)}, "dry_run": {strconv.FormatBool(c.Batch.DryRun)}}
	endpoint := strings.TrimSuffix(c.Server, "/") + "/v1/admin/bulk/" + url.PathEscape(string(c.Batch.ID)) + "?" + query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint, bytes.NewReader(body))
	if err != nil {
		return bulk.Report{}, backoff.Permanent(err)
	}
	request.Header = http.Header{"Authorization": {"Bearer " + c.Key}, "Content-Type": {"text/csv"}, "X-App-Code": {string(c.App)}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return bulk.Report{}, err
	}
	defer func() { _ = response.Body.Close() }()
	var reply struct {
		Code    string      `json:"code"`
		Message string      `json:"message"`
		Data    bulk.Report `json:"data"`
	}
	if json.UnmarshalRead(response.Body, &reply) != nil || reply.Code == "" {
		err = fmt.Errorf("the response with status %s is not Perkwallet's JSON envelope", response.Status)
	} else if reply.Code != "OK" {
		err = fmt.Errorf("%s: %s", reply.Code, reply.Message)
	}
	if err != nil && response.StatusCode >= http.StatusBadRequest && response.StatusCode < http.StatusInternalServerError {
		err = backoff.Permanent(err)
	}
	return reply.Data, err
}
