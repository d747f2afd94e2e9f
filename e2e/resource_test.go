package e2e

import (
	"fmt"
	"strings"
	"testing"

	"perkwallet/e2e/testenv"
)

// PostgreSQL adds whitespace to JSON, so stored metadata can be longer than the request's.
func TestResourceWithMaxSizeMetadataIsEditable(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		admin := startInstance(t, store).newApp("app", nil).admin
		metadata := body{"frames": make([]int, 4000)}
		added := admin.post("/v1/admin/resources", body{"resource_type": "avatar_frame", "name": "Old", "metadata_json": metadata}).requireOK()
		path := fmt.Sprintf("/v1/admin/resources/%d", added.getInt("resource_id"))

		admin.patch(path, body{"name": "New"}).requireFields("name", "New", "metadata_json", metadata)
		admin.patch(path, body{"metadata_json": body{"text": strings.Repeat("x", 8<<10)}}).requireInvalidArgument("metadata_json")
		admin.patch(path, body{"asset_url": "javascript:alert(1)"}).requireInvalidArgument("asset_url")
	})
}
