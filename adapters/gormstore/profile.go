package gormstore

import (
	"strings"
	"unicode"

	"perkwallet/domain"
	"perkwallet/domain/profile"
	"perkwallet/domain/reconciliation"
	"perkwallet/ports"
)

var (
	profiles         = newTable(newProfileModel, profileModel.toDomain, apps)
	profileByUser    = newLookup[domain.UserID](profiles, "WHERE app_code = $1 AND id = $2")
	userStatuses     = newView(userStatusModel.toDomain)
	userStatusByUser = newLookup[domain.UserID](userStatuses, "WHERE app_code = $1 AND id = $2")
)

func getUserStatus(deleted bool) domain.UserStatus {
	if deleted {
		return domain.UserDeleted
	}
	return domain.UserRegistered
}

func (t *tx) LoadUsers(users []domain.UserID, found func(ports.UserLock)) {
	userStatusByUser.load(t, users, found)
}

// Profiles implements ports.ProfileStore.
type Profiles struct{}

func (Profiles) LoadProfiles(b ports.Batch, users []domain.UserID, found func(profile.Profile)) {
	profileByUser.load(b, users, found)
}

func (Profiles) SaveProfiles(b ports.Batch, saved []profile.Profile) { profiles.upsert(b, saved...) }

// getPrefixUpperBound returns a text that sorts after all that begin with prefix.
func getPrefixUpperBound(prefix string) string { return prefix + string(unicode.MaxRune) }

func (Profiles) SearchIDs(b ports.Batch, prefix string, after domain.UserID, limit int, into *[]profile.Profile) {
	query := profiles.newQueryWhere(b, "id >= ? AND id <> ? AND id < ?", max(prefix, string(after)), string(after), getPrefixUpperBound(prefix))
	profiles.findAll(b, query.Order("id").Limit(limit), into)
}

func (Profiles) SearchNames(b ports.Batch, prefix string, after profile.Profile, limit int, into *[]profile.Profile) {
	key := foldUsername(prefix)
	query := profiles.newQueryWhere(b, "deleted_at IS NULL AND (username_key, id) > (?, ?) AND username_key < ?",
		max(key, foldUsername(after.Username)), string(after.UserID), getPrefixUpperBound(key))
	profiles.findAll(b, query.Where("NOT (id >= ? AND id < ?)", prefix, getPrefixUpperBound(prefix)).Order("username_key, id").Limit(limit), into)
}

// foldUsername lowercases ASCII letters only, as the column username_key does on both databases.
func foldUsername(name string) string {
	return strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII {
			return unicode.ToLower(r)
		}
		return r
	}, name)
}

func (Profiles) listChecks(*tx) []check {
	return []check{userRangeScope.compareSums(reconciliation.UserAccounts, []string{"the count of coin accounts", "the count of point accounts"},
		"SELECT user_id, '', 1, 0 FROM coin_accounts WHERE "+inUserRange+" UNION ALL SELECT user_id, '', 0, 1 FROM user_points WHERE "+inUserRange,
		"SELECT id, '', 1, 1 FROM profiles WHERE app_code = $1 AND id > $2 AND id <= $3")}
}
