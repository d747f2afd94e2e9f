package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	adminUserPath  = "/v1/admin/users/{user}"
	ticketBody     = `{"command_id":"{id}","ticket_id":"T-1"}`
	importRowCount = 200_000
)

var correctionCases = []benchCase{
	newWriteCase("vip adjustment", measureThroughput(newRequestStep("POST "+adminUserPath+"/vip/adjustments", `{"command_id":"{id}","level":9,"expires_at_ms":4000000000000,"ticket_id":"T-1"}`))),
	// Users are selected round-robin, because a concurrent purchase would make the order unrefundable.
	newWriteCase("purchase and refund", measureThroughput(func(c *conn, n int) error {
		err := newRoundRobinStep(purchaseRoute, purchaseBody)(c, n)
		return errors.Join(err, newRoundRobinStep("POST "+adminUserPath+"/vip/orders/"+c.getField("order.order_id")+"/refund", ticketBody)(c, n))
	})),
	newWriteCase("give and end a decoration", measureResourceGrants),
	{name: "bulk campaign, 10,000 rows", measure: measureLatency(1, func(c *conn, _ int) error {
		var file strings.Builder
		file.WriteString("user_id,coins\n")
		for _, u := range c.users {
			file.WriteString(u.id + ",5\n")
		}
		return c.sendRequest("POST", "/v1/admin/bulk/"+c.newID()+"?kind=grants", c.admin, file.String())
	})},
	{name: "job daily-totals", measure: measureLatency(1, newJobStep("daily-totals"))},
	overviewCase,
}

func measureResourceGrants(ctx context.Context, f *fixture) (result, error) {
	var frame string
	add := func(c *conn, _ int) error {
		err := c.sendRequest("POST", "/v1/admin/resources", c.admin, `{"resource_type":"avatar_frame","name":"Prize"}`)
		frame = c.getField("resource_id")
		return err
	}
	if err := f.runUntimed(ctx, 1, add); err != nil {
		return result{}, err
	}
	return f.runTimedLoad(ctx, newChainedStep("POST "+adminUserPath+"/resources", `{"command_id":"{id}","duration_ms":86400000,"resource_id":`+frame+"}",
		"entitlement_id", "DELETE "+adminUserPath+"/resources/{created}", "")), nil
}

func (f *fixture) getAdminKey() string { return strings.Fields(f.admin)[2] }

// signInToConsole returns a client with a console session of the admin key.
func (f *fixture) signInToConsole(ctx context.Context) (*http.Client, error) {
	form := url.Values{"key": {f.getAdminKey()}}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+f.instances[0].address+"/console/sign-in", strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	jar, err := cookiejar.New(nil)
	if err != nil {
		return nil, err
	}
	client := &http.Client{Jar: jar}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	return client, response.Body.Close()
}

var overviewCase = benchCase{name: "console overview", measure: func(ctx context.Context, f *fixture) (result, error) {
	client, err := f.signInToConsole(ctx)
	if err != nil {
		return result{}, err
	}
	return measureLatency(20, func(*conn, int) error {
		page, err := f.fetchPage(ctx, client, "/console/")
		if err == nil && !strings.Contains(string(page), "Paid members") {
			err = fmt.Errorf("response is not the overview page: %.200s", page)
		}
		return err
	})(ctx, f)
}}

// importCase measures a complete `perkwallet bulk` import.
var importCase = benchCase{name: "perkwallet bulk, 200,000 new members", measure: func(ctx context.Context, f *fixture) (result, error) {
	var file strings.Builder
	file.WriteString("user_id,username,coins,points,vip_level,vip_expires_at\n")
	for n := range importRowCount {
		fmt.Fprintf(&file, "%s,Member %d,1200,50,%d,2099-01-01\n", formatUserID(f.memberCount+userCount+n), n, n%9+1)
	}
	path := filepath.Join(f.dir, "members.csv")
	if err := os.WriteFile(path, []byte(file.String()), 0o600); err != nil {
		return result{}, err
	}
	return measureLatency(1, func(*conn, int) error {
		command := exec.CommandContext(ctx, f.binaryPath, "bulk", "--server", "http://"+f.instances[0].address, "--batch", "move", "--kind", "members", path)
		command.Env = append(os.Environ(), "PERKWALLET_KEY="+f.getAdminKey())
		if output, err := command.Output(); err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
		return nil
	})(ctx, f)
}}
