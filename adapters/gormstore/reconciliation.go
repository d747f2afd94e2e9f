package gormstore

import (
	"fmt"
	"strings"

	"perkwallet/domain"
	"perkwallet/domain/reconciliation"
	"perkwallet/ports"
)

// CheckProvider is a store that has consistency checks for its tables.
type CheckProvider interface {
	listChecks(t *tx) []check
}

// check is a query that selects a reconciliation.Check, a user, a row key and a detail for each problem. It
// shares no code with the writes, so that a defect in them cannot hide itself.
type check struct {
	scope *checkScope
	sql   string
}

// checkScope says which rows a check reads. In every scope $1 is the app.
type checkScope struct {
	// isAppWide is false if the check filters by inUserRange.
	isAppWide bool
	// withSQL, if set, is a WITH clause. The scope's checks then run as one statement, which evaluates it once.
	withSQL string
}

var (
	userRangeScope = &checkScope{}
	// appScope is for tables that have no index by user.
	appScope = &checkScope{isAppWide: true}
)

const inUserRange = "app_code = $1 AND user_id > $2 AND user_id <= $3"

// compareSums compares two queries whose sums must be equal. Each selects a user, a row key, and then one
// number for each of labels. There is no join to plan, and a row that either side lacks is a difference too.
func (s *checkScope) compareSums(name reconciliation.Check, labels []string, storedSQL, derivedSQL string) check {
	var columns, negatedColumns, conditions, details []string
	for i, label := range labels {
		column := fmt.Sprint("f", i)
		columns, negatedColumns, conditions = append(columns, column), append(negatedColumns, "-"+column), append(conditions, "sum("+column+") <> 0")
		details = append(details, fmt.Sprintf("CASE WHEN sum(%s) <> 0 THEN '%s is off by ' || sum(%[1]s) || '; ' ELSE '' END", column, label))
	}
	columnList := "(user_id, ref, " + strings.Join(columns, ", ") + ")"
	return check{s, fmt.Sprintf(`SELECT * FROM (WITH stored_rows %[1]s AS (%[2]s), derived_rows %[1]s AS (%[3]s)
		SELECT '%[4]s', user_id, coalesce(CAST(ref AS text), ''), rtrim(%[5]s, '; ')
		FROM (SELECT * FROM stored_rows UNION ALL SELECT user_id, ref, %[6]s FROM derived_rows) AS sides
		GROUP BY user_id, ref HAVING %[7]s) AS found`,
		columnList, storedSQL, derivedSQL, name, strings.Join(details, " || "), strings.Join(negatedColumns, ", "), strings.Join(conditions, " OR "))}
}

// reportRows reports each row of querySQL, which selects a user and a row key.
func (s *checkScope) reportRows(name reconciliation.Check, detail, querySQL string) check {
	return check{s, fmt.Sprintf(`SELECT * FROM (WITH invalid (user_id, ref) AS (%s) SELECT '%s', user_id, CAST(ref AS text), '%s' FROM invalid) AS found`, querySQL, name, detail)}
}

// reportMissing reports each row of expectedSQL whose row key storedSQL lacks. The first selects a user
// and a row key, and the second only a row key.
func (s *checkScope) reportMissing(name reconciliation.Check, detail, expectedSQL, storedSQL string) check {
	return s.reportRows(name, detail, `WITH expected_rows (user_id, ref) AS (`+expectedSQL+`), stored_rows (ref) AS (`+storedSQL+`)
		SELECT max(user_id), ref FROM (SELECT user_id, ref, 0 AS is_stored FROM expected_rows UNION ALL SELECT NULL, ref, 1 FROM stored_rows) AS sides
		GROUP BY ref HAVING max(is_stored) = 0`)
}

// parseJSON returns the expression that makes a text column an operand of -> and ->>.
func (t *tx) parseJSON(column string) string {
	return t.db.dialect.buildWriteExpression(typeJSON, column)
}

// Reconciliation implements ports.ReconciliationStore with the checks of Providers.
type Reconciliation struct{ Providers []CheckProvider }

func (Reconciliation) CountUsers(b ports.Batch, into *int) {
	unwrapTx(b).queueRaw(0, "SELECT count(*) FROM profiles WHERE app_code = $1", scanInto(into))
}

func (Reconciliation) ScanUsers(b ports.Batch, after domain.UserID, limit int, into *[]domain.UserID) {
	query := userStatuses.newQueryWhere(b, "id > ?", string(after)).Order("id").Limit(limit)
	userStatuses.find(b, query, func(status ports.UserLock) { *into = append(*into, status.User) })
}

func (r Reconciliation) FindProblems(b ports.Batch, users reconciliation.UserRange, found func(reconciliation.Problem)) {
	r.queueChecks(unwrapTx(b), false, found, string(users.After), string(users.Last))
}

func (r Reconciliation) FindAppProblems(b ports.Batch, found func(reconciliation.Problem)) {
	r.queueChecks(unwrapTx(b), true, found)
}

func (r Reconciliation) queueChecks(t *tx, isAppWide bool, found func(reconciliation.Problem), args ...any) {
	var queries []string
	queryIndexes := map[*checkScope]int{}
	for _, provider := range r.Providers {
		for _, c := range provider.listChecks(t) {
			if index, exists := queryIndexes[c.scope]; exists && c.scope.withSQL != "" {
				queries[index] += " UNION ALL " + c.sql
			} else if c.scope.isAppWide == isAppWide {
				queryIndexes[c.scope], queries = len(queries), append(queries, c.scope.withSQL+" "+c.sql)
			}
		}
	}
	for _, query := range queries {
		t.queueRaw(0, query, func(row rowScanner) error {
			var problem reconciliation.Problem
			if err := row.Scan(&problem.Check, &problem.UserID, &problem.RowKey, &problem.Detail); err != nil {
				return err
			}
			found(problem)
			return nil
		}, args...)
	}
}
