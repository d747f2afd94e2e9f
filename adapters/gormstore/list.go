package gormstore

import (
	"fmt"
	"strings"

	"gorm.io/gorm"

	"perkwallet/ports"
	"perkwallet/ports/paging"
)

// sortOrder is how a list is sorted. Its columns must end an index, and together be unique in the list.
type sortOrder[T any] struct {
	columns   []string
	ascending bool
	// getPosition gives a row's sort key: an integer column as Number, a UUID as ID, text as Text.
	getPosition func(T) paging.Position
	// getSize, if set, gives a row's bytes, and a page ends early once it holds maxPageBytes.
	getSize func(T) int
	// sizeSQL, if set, is an expression that is at most getSize and is evaluated without loading the row's
	// large values. The database then stops at the end of the page. It needs an order of one column.
	sizeSQL string
}

// maxPageBytes bounds the memory of a page of large rows.
const maxPageBytes = 4 << 20

// newDescendingOrder returns a descending order by columns.
func newDescendingOrder[T any](position func(T) paging.Position, columns ...string) sortOrder[T] {
	return sortOrder[T]{columns: columns, getPosition: position}
}

// loadPage queues one page of a query. It reads one row more than it returns, to tell whether a next page exists.
func (t *table[T]) loadPage(b ports.Batch, query *gorm.DB, order sortOrder[T], request paging.PageRequest, into *paging.Page[T]) {
	direction, comparison := " DESC", " < "
	if order.ascending {
		direction, comparison = "", " > "
	}
	var names, placeholders []string
	var values []any
	for _, name := range order.columns {
		c, _ := t.findColumn(name)
		names, placeholders = append(names, t.name+"."+name), append(placeholders, unwrapTx(b).db.dialect.buildWriteExpression(c.dataType, "?"))
		if request.After != nil {
			values = append(values, getSortValue(c, *request.After))
		}
	}
	if request.After != nil {
		query = query.Where("("+strings.Join(names, ", ")+")"+comparison+"("+strings.Join(placeholders, ", ")+")", values...)
	}
	query = query.Order(strings.Join(names, direction+", ") + direction).Limit(request.Limit + 1)
	if order.sizeSQL != "" {
		query = limitByBytes(query, names[0], order.sizeSQL, order.ascending)
	}
	pageBytes := 0
	t.load(b, query, func(row T) {
		if len(into.Items) == request.Limit || pageBytes >= maxPageBytes {
			into.NextCursor = order.getPosition(into.Items[len(into.Items)-1]).EncodeCursor()
			return
		}
		into.Items = append(into.Items, row)
		if order.getSize != nil {
			pageBytes += order.getSize(row)
		}
	})
}

// limitByBytes ends an ordered query one row after the row at which its total size reaches maxPageBytes.
func limitByBytes(query *gorm.DB, sortColumn, sizeSQL string, ascending bool) *gorm.DB {
	comparison, aggregate, direction := ">=", "min", "DESC"
	if ascending {
		comparison, aggregate, direction = "<=", "max", "ASC"
	}
	query = query.Session(&gorm.Session{})
	return query.Where(fmt.Sprintf(`%s %s (SELECT %s(sort_key) FROM (
			SELECT sort_key, sum(row_bytes) OVER (ORDER BY sort_key %s ROWS BETWEEN UNBOUNDED PRECEDING AND 2 PRECEDING) AS preceding_bytes
			FROM (?) sizes) totals WHERE coalesce(preceding_bytes, 0) < %d)`, sortColumn, comparison, aggregate, direction, maxPageBytes),
		query.Select(sortColumn+" AS sort_key, "+sizeSQL+" AS row_bytes"))
}

func getSortValue(c column, position paging.Position) any {
	switch c.dataType {
	case typeUUID:
		return position.ID.String()
	case typeText:
		return position.Text
	default:
		return position.Number
	}
}
