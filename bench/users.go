package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/tidwall/gjson"
)

const (
	appCode        = "bench"
	jwtSecret      = "shared-secret-of-the-benchmark-0123456789"
	rootCredential = "Authorization: Bearer " + rootKey + "\r\nX-App-Code: " + appCode + "\r\n"
	// userCount is how many users the load is spread over.
	userCount = 10_000
	// hashMultiplier distributes consecutive numbers uniformly over the id space, like random UUIDs.
	hashMultiplier = 2654435761
)

type user struct {
	id, token string
}

func formatUserID(n int) string {
	return fmt.Sprintf("%08x-0000-4000-8000-%012x", uint32(n*hashMultiplier), n)
}

func newUser(id string) user {
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{"sub": id, "exp": time.Now().Add(24 * time.Hour).Unix()}).SignedString([]byte(jwtSecret))
	if err != nil {
		panic(err)
	}
	return user{id: id, token: "Authorization: Bearer " + token + "\r\nX-App-Code: " + appCode + "\r\n"}
}

// registerUsers registers the users through the API, and gives each coins and VIP9.
func (f *fixture) registerUsers(ctx context.Context) error {
	f.users = make([]user, userCount)
	return f.runUntimed(ctx, userCount, func(c *conn, n int) error {
		u := &f.users[n]
		*u = newUser(formatUserID(n))
		return errors.Join(
			c.sendForUser(u, "PUT /internal/v1/users/{user}", "{}"),
			c.sendForUser(u, "POST /internal/v1/users/{user}/coins/credits", `{"command_id":"{id}","amount":1000000000000,"reason":"top-up"}`),
			c.sendForUser(u, purchaseRoute, purchaseBody))
	})
}

// createApp creates the app and its keys, and activates every level.
func createApp(c *conn, _ int) error {
	err := c.sendRequest("PUT", "/v1/admin/apps/"+appCode, rootCredential, `{"name":"Bench","preset":"tiered_privilege_v1","auth":{"hs256_secret":"`+jwtSecret+`"}}`)
	for role, credential := range map[string]*string{"admin": &c.admin, "service": &c.backend} {
		err = errors.Join(err, c.sendRequest("POST", "/v1/admin/keys", rootCredential, `{"name":"bench","role":"`+role+`"}`))
		*credential = "Authorization: Bearer " + c.getField("key") + "\r\n"
	}
	if err = errors.Join(err, c.sendRequest("GET", levelsPath, c.admin, "")); err != nil {
		return err
	}
	table := gjson.GetBytes(c.response, "data").Value().(map[string]any)
	for i, item := range table["levels"].([]any) {
		level := item.(map[string]any)
		level["status"], level["price_coin"] = "active", 100*(i+1)
		for _, item := range level["benefits"].([]any) {
			if benefit := item.(map[string]any); benefit["benefit_code"] == "daily_coin_rebate" {
				benefit["metadata_json"] = map[string]int{"coin_amount": 10}
			}
		}
	}
	levelsJSON, err := json.Marshal(table)
	return errors.Join(err, c.sendRequest("PUT", levelsPath, c.admin, string(levelsJSON)))
}
