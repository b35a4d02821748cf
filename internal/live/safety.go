package live

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/pgscript"
)

// A read-only transaction stops writes and nextval, but not dblink, pg_advisory_lock or pg_terminate_backend.
// So a query is run only if neither its text nor its plan names anything volatile, or anything that hides something volatile.

// function is all that share a name. An operator or a type is one if its function or a cast to it is volatile.
type function struct {
	Name                 string
	IsVolatile, IsCalled bool
	Cost                 float64 // pg_proc.procost
}

func (im *importer) readFunctions(ctx context.Context) error {
	var found []function
	err := im.queryRows(ctx, &found, `
		WITH volatile AS (SELECT oid FROM pg_proc WHERE provolatile = 'v')
		SELECT name, bool_or(isvolatile) AS isvolatile, bool_and(iscalled) AS iscalled, max(cost) AS cost FROM (
			SELECT proname, provolatile = 'v' OR EXISTS (
				SELECT FROM pg_aggregate, volatile WHERE aggfnoid = p.oid AND volatile.oid IN (aggtransfn, aggfinalfn, aggmtransfn, aggminvtransfn, aggmfinalfn)), true, procost
			FROM pg_proc p WHERE pronamespace <> 'pg_catalog'::regnamespace AND prolang NOT IN (12, 13) OR prokind = 'a' AND p.oid >= 16384
				OR provolatile = 'v' AND NOT (p.oid < 16384 AND proname IN ('random', 'clock_timestamp', 'gen_random_uuid', 'pg_stat_get_xact_blocks_fetched'))
			UNION ALL SELECT oprname, true, false, 0 FROM pg_operator JOIN volatile ON volatile.oid = oprcode
			UNION ALL SELECT typname, true, false, 0 FROM pg_cast JOIN volatile ON volatile.oid = castfunc JOIN pg_type t ON t.oid = casttarget
		) named(name, isvolatile, iscalled, cost) GROUP BY name`)
	im.functions = map[string]function{}
	for _, f := range found {
		im.functions[f.Name] = f
	}
	return err
}

// readHiders finds the views, domains and tables with policies whose definitions reach a volatile function. A plan leaves out parts
// of those, such as LIMIT, VALUES and a domain's checks. It reads the stored trees: pg_depend lacks built-in functions, and deparsing takes locks.
func (im *importer) readHiders(ctx context.Context) error {
	var volatile []string
	for name, f := range im.functions {
		if f.IsVolatile {
			volatile = append(volatile, name)
		}
	}
	names, _ := json.Marshal(volatile) // strings always can be
	var found []struct{ Name string }
	err := im.queryRows(ctx, &found, `
		WITH RECURSIVE trees(owner, tree) AS (
			SELECT ev_class, ev_action::text FROM pg_rewrite JOIN pg_class c ON c.oid = ev_class WHERE relkind = 'v' AND ev_class >= 16384
			UNION ALL SELECT polrelid, polqual::text FROM pg_policy
			UNION ALL SELECT contypid, conbin::text FROM pg_constraint WHERE contypid <> 0
		), uses(owner, used) AS (
			SELECT owner, used[1]::oid FROM trees, regexp_matches(tree, ':(?:funcid|opfuncid|aggfnoid|winfnoid|relid|resulttype) ([0-9]+)', 'g') used
			UNION SELECT oid, typbasetype FROM pg_type WHERE typtype = 'd'
			UNION SELECT t.oid, atttypid FROM pg_type t JOIN pg_class c ON c.oid = typrelid JOIN pg_attribute ON attrelid = c.oid WHERE relkind = 'c'
		), reached(oid) AS (
			SELECT oid FROM pg_proc WHERE proname IN (SELECT json_array_elements_text($1::json)::name)
			UNION SELECT owner FROM uses JOIN reached ON reached.oid = used
		) SELECT relname AS name FROM pg_class JOIN reached USING (oid) UNION SELECT typname FROM pg_type JOIN reached USING (oid)`, string(names))
	im.hiders = map[string]bool{}
	for _, hider := range found {
		im.hiders[hider.Name] = true
	}
	return err
}

func (im *importer) namesHider(text string) bool {
	return len(im.hiders) > 0 && slices.ContainsFunc(nameOrOperator.FindAllStringSubmatch(pgscript.Bare(text), -1), func(found []string) bool { return im.hiders[unquote(found[1])] })
}

const identifier = `(?:"(?:[^"]|"")*"|[\pL_][\pL\pN_$]*)`

var nameOrOperator = regexp.MustCompile(`(` + identifier + `|[-+*/<>=~!@#%^&|?` + "`" + `]+)\s*(\(?)`)

func unquote(name string) string {
	if strings.HasPrefix(name, `"`) {
		return strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
	}
	return strings.ToLower(name)
}

// functionsIn returns the volatile functions, and the application's own, that some SQL may call.
func (im *importer) functionsIn(texts ...string) (called []function) {
	for _, text := range texts {
		for _, found := range nameOrOperator.FindAllStringSubmatch(pgscript.Bare(text), -1) {
			if f, is := im.functions[unquote(found[1])]; is && (found[2] != "" || !f.IsCalled) && !slices.Contains(called, f) {
				called = append(called, f)
			}
		}
	}
	return called
}

func (im *importer) isVolatile(texts ...string) bool {
	return slices.ContainsFunc(texts, im.namesHider) || slices.ContainsFunc(im.functionsIn(texts...), func(f function) bool { return f.IsVolatile })
}

// createsTable matches SELECT INTO, whose plan is a plain read's. A name with escapes could hide a function.
var createsTable = regexp.MustCompile(`(?i)\binto\b|\bu&"`)

// isPlainRead reports whether running a query can have no effect.
func (im *importer) isPlainRead(sql string, p *plan) bool {
	return im.isHarmless(p) && !createsTable.MatchString(pgscript.Bare(sql)) && !im.isVolatile(sql)
}

func (im *importer) isHarmless(p *plan) bool {
	return !p.has("ModifyTable", "LockRows", "Foreign Scan", "Custom Scan") && !im.isVolatile(p.texts...)
}

// look is queryJSON for bufsim's own queries on the application's tables, to which a policy or a foreign partition can add anything.
// It leaves into as it is if the query is not harmless, or the server refuses it.
func (im *importer) look(ctx context.Context, into any, columnsAndRest string) error {
	sql := "SELECT " + ownMark + " " + columnsAndRest
	p, err := im.explain(ctx, sql, false)
	if err == nil && im.isHarmless(p) && !im.namesHider(sql) {
		err = im.queryJSON(ctx, into, sql)
	}
	if isRefusal(err) {
		return nil
	}
	return err
}
