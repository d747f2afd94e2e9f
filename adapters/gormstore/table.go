package gormstore

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"
)

// table binds a GORM model to the domain type T. A model needs no field for app_code, which comes from
// the transaction. GORM executes the methods of table_gorm.go, and the pipelined executor those of
// table_pipelined.go, lookup.go and list.go.
type table[T any] struct {
	tableSchema
	// convertRows returns a slice of models. It is nil for a view.
	convertRows func([]T) reflect.Value
	// newRowReader and findRows pass each row of a result to found, for the pipelined executor and for GORM.
	newRowReader func(found func(T)) func(rowScanner) error
	findRows     func(query *gorm.DB, found func(T)) error
	sqlCache     *sqlCache
}

// tableSchema is the part of a table that does not depend on T.
type tableSchema struct {
	name    string
	columns []column
	// rank orders the table's writes after those of the tables that it references.
	rank int
	// derivedSQL, if set, is a query that is read instead of a stored table.
	derivedSQL string
}

// writableSchemas lists every table that newTable has declared. A test compares them with the migrations.
var writableSchemas []tableSchema

// newTable declares the table of the model M. references are the tables that its foreign keys refer to.
func newTable[T any, M schema.Tabler](toModel func(T) M, toDomain func(M) T, references ...interface{ getRank() int }) *table[T] {
	t := newView(toDomain)
	for _, referenced := range references {
		t.rank = max(t.rank, referenced.getRank()+1)
	}
	t.convertRows = func(rows []T) reflect.Value {
		models := make([]M, len(rows))
		for i := range rows {
			models[i] = toModel(rows[i])
		}
		return reflect.ValueOf(models)
	}
	writableSchemas = append(writableSchemas, t.tableSchema)
	return t
}

// newView declares a read-only model: of a database view, or of some columns of a table.
func newView[T any, M schema.Tabler](toDomain func(M) T) *table[T] {
	parsed := parseModel[M]()
	return &table[T]{
		tableSchema: parsed, sqlCache: new(sqlCache),
		newRowReader: func(found func(T)) func(rowScanner) error {
			var model M
			targets := make([]any, len(parsed.columns))
			for i, c := range parsed.columns {
				targets[i] = c.getScanTarget(reflect.ValueOf(&model).Elem())
			}
			return func(row rowScanner) error {
				if err := row.Scan(targets...); err != nil {
					return fmt.Errorf("reading %s: %w", parsed.name, err)
				}
				found(toDomain(model))
				return nil
			}
		},
		findRows: func(query *gorm.DB, found func(T)) error {
			var models []M
			if err := query.Find(&models).Error; err != nil {
				return fmt.Errorf("reading %s: %w", parsed.name, err)
			}
			for _, model := range models {
				found(toDomain(model))
			}
			return nil
		},
	}
}

// newDerivedView declares a read-only model of the rows of derivedSQL. The model's TableName is their alias.
func newDerivedView[T any, M schema.Tabler](derivedSQL string, toDomain func(M) T) *table[T] {
	t := newView(toDomain)
	t.derivedSQL = derivedSQL
	return t
}

// cloneAs declares a second table or view that has the same columns.
func (t *table[T]) cloneAs(name string) *table[T] {
	clone := *t
	clone.name, clone.sqlCache = name, new(sqlCache)
	return &clone
}

// withRank overrides the rank that the table's references give it.
func (t *table[T]) withRank(rank int) *table[T] {
	t.rank = rank
	return t
}

// parseModel panics unless every field has a column tag and a known type tag, so no Go name can choose either.
func parseModel[M schema.Tabler]() tableSchema {
	schema.RegisterSerializer("jsonv2", jsonSerializer{})
	parsed, err := schema.Parse(new(M), new(sync.Map), schema.NamingStrategy{})
	if err != nil {
		panic(err)
	}
	result := tableSchema{name: parsed.Table, rank: 1}
	for _, field := range parsed.Fields {
		dataType, isKnown := columnTypesByTag[field.TagSettings["TYPE"]]
		if !isKnown || field.TagSettings["COLUMN"] == "" {
			panic(fmt.Sprintf("%s.%s needs a column tag, and a type tag from columnTypesByTag", parsed.Name, field.Name))
		}
		result.columns = append(result.columns, column{
			name: field.DBName, dataType: dataType, isPrimaryKey: field.TagSettings["PRIMARYKEY"] != "",
			isSerialized: field.Serializer != nil, fieldIndex: field.StructField.Index,
		})
	}
	return result
}

func (s *tableSchema) getRank() int { return s.rank }

func (s *tableSchema) findColumn(name string) (column, bool) {
	index := slices.IndexFunc(s.columns, func(c column) bool { return c.name == name })
	if index < 0 {
		return column{}, false
	}
	return s.columns[index], true
}

// listKeyColumns returns the names of the primary key's columns.
func (s *tableSchema) listKeyColumns() []string {
	names := []string{"app_code"}
	for _, c := range s.columns {
		if c.isPrimaryKey && c.name != "app_code" {
			names = append(names, c.name)
		}
	}
	return names
}

// assignment is one item of an upsert's SET list.
type assignment struct{ column, valueSQL string }

// versionConflictFunction raises an error. Migration 12 defines it on PostgreSQL, and sqlite.go on SQLite.
const versionConflictFunction = "perkwallet_raise_version_conflict"

// listUpsertAssignments replaces every column outside the primary key. A model with a base_version column
// has optimistic locking: the upsert fails unless the stored version equals base_version. The statement
// itself must fail, because COMMIT is sent before any row count is read.
func (s *tableSchema) listUpsertAssignments() []assignment {
	_, isVersioned := s.findColumn("base_version")
	var assignments []assignment
	for _, c := range s.columns {
		value := "excluded." + c.name
		if isVersioned && c.name == "version" {
			value = fmt.Sprintf("CASE WHEN %[1]s.version = excluded.base_version THEN excluded.version ELSE %[2]s('%[1]s', %[1]s.version, excluded.base_version) END",
				s.name, versionConflictFunction)
		}
		if !c.isPrimaryKey {
			assignments = append(assignments, assignment{c.name, value})
		}
	}
	return assignments
}

// buildSelectList lists the columns for a SELECT, in the order that newRowReader expects.
func (t *table[T]) buildSelectList(d dialect) string {
	return t.sqlCache.getOrRender(d, "select", func() string {
		expressions := make([]string, len(t.columns))
		for i, c := range t.columns {
			qualified := t.name + "." + c.name
			if expressions[i] = d.buildReadExpression(c.dataType, qualified); expressions[i] != qualified {
				expressions[i] += " AS " + c.name
			}
		}
		return strings.Join(expressions, ", ")
	})
}

// sqlCache caches SQL text, which is the same for every database of one dialect.
type sqlCache struct{ texts sync.Map }

type sqlCacheKey struct {
	dialect reflect.Type
	purpose string
}

func (s *sqlCache) getOrRender(d dialect, purpose string, render func() string) string {
	key := sqlCacheKey{reflect.TypeOf(d), purpose}
	text, ok := s.texts.Load(key)
	if !ok {
		text, _ = s.texts.LoadOrStore(key, render())
	}
	return text.(string)
}
