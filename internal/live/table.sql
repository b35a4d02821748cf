-- The table that $1.$2 is, or is a partition of. It reads no value of any row.
WITH RECURSIVE root AS (
	SELECT r.*, rn.nspname
	FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
	JOIN pg_class r ON r.oid = coalesce(pg_partition_root(c.oid), c.oid) JOIN pg_namespace rn ON rn.oid = r.relnamespace
	WHERE n.nspname = $1 AND c.relname = $2
), family AS ( -- not pg_partition_tree, which would lock every partition
	SELECT oid FROM root
	UNION ALL
	SELECT inhrelid FROM family JOIN pg_inherits ON inhparent = family.oid JOIN pg_class c ON c.oid = inhrelid WHERE c.relispartition
), heap AS (
	SELECT c.oid, nspname, relname, relpages, reltuples, relallvisible, reloptions, reltoastrelid,
		coalesce(pg_relation_size(c.oid), 0) / current_setting('block_size')::int AS pages
	FROM family JOIN pg_class c USING (oid) JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind IN ('r', 'm')
), largest AS (
	SELECT * FROM heap ORDER BY pages DESC, oid LIMIT 1
), tree AS (
	SELECT i.*, c.relname, c.reltuples, amname, pg_get_expr(indpred, indrelid) AS predicate, heap.pages AS heap_pages,
		coalesce(pg_partition_root(c.oid), c.oid) AS top, coalesce(pg_relation_size(c.oid), 0) / current_setting('block_size')::int AS pages,
		ARRAY(SELECT pg_get_indexdef(indexrelid, k, false) FROM generate_series(1, indnatts) k) AS columns
	FROM heap JOIN pg_index i ON indrelid = heap.oid JOIN pg_class c ON c.oid = indexrelid JOIN pg_am am ON am.oid = c.relam
	WHERE indisready
), foreign_key AS (
	SELECT k.*,
		ARRAY(SELECT quote_ident(attname) FROM unnest(conkey) WITH ORDINALITY u(num, place) JOIN pg_attribute ON attrelid = conrelid AND attnum = num ORDER BY place) AS referring,
		ARRAY(SELECT quote_ident(attname) FROM unnest(confkey) WITH ORDINALITY u(num, place) JOIN pg_attribute ON attrelid = confrelid AND attnum = num ORDER BY place) AS referred
	FROM pg_constraint k, root WHERE contype = 'f' AND conparentid = 0 AND root.oid IN (conrelid, confrelid)
)
SELECT oid::int8, nspname AS schema, relname AS name, relkind = 'p' AS ispartitioned, relpersistence = 'u' AS isunlogged,
	(SELECT option_value::int FROM largest, pg_options_to_table(largest.reloptions) WHERE option_name = 'fillfactor') AS fillfactor,
	(SELECT quote_ident(attname) FROM pg_partitioned_table JOIN pg_attribute ON attrelid = partrelid AND attnum = partattrs[0] WHERE partrelid = root.oid) AS partitionkey,
	(SELECT json_agg(h) FROM (
		SELECT oid::int8, nspname AS schema, relname AS name, pages, relpages, reltuples, relallvisible, pg_stat_get_live_tuples(oid) AS liverows
		FROM heap ORDER BY pages DESC, oid) h) AS heaps,
	(SELECT json_agg(x) FROM (
		SELECT min(top::oid)::int8 AS oid, (SELECT relname FROM pg_class WHERE oid = min(top::oid)) AS name, amname AS method, predicate, columns,
			bool_and(indisunique) AS isunique, bool_and(indisprimary) AS isprimary, min(indnkeyatts) AS keycolumns, min(indoption::text) AS options,
			sum(pages) FILTER (WHERE heap_pages > 0) AS pages, json_agg(json_build_object('oid', indexrelid::int8, 'name', relname) ORDER BY heap_pages DESC, indrelid) AS trees
		FROM tree -- like indexes that were made on each partition by itself count as one
		GROUP BY amname, predicate, columns, CASE WHEN root.relkind <> 'p' THEN top END ORDER BY isprimary DESC, isunique DESC, 1) x) AS indexes,
	(SELECT json_agg(a) FROM (
		SELECT quote_ident(a.attname) AS name, attnum AS number, typcategory AS category, avg_width AS width, n_distinct AS distinct, correlation,
			(SELECT sum(share) FROM unnest(most_common_freqs[1:10]) share) AS commonestshare, least(cardinality(most_common_freqs), 10) AS commonest,
			CASE WHEN typname IN ('int2', 'int4', 'int8') THEN
				(SELECT max(v::numeric) - min(v::numeric) < 1000 FROM unnest((most_common_vals::text::text[])[1:10]) v) END AS commonestareneighbours
		FROM pg_attribute a LEFT JOIN pg_type t ON t.oid = atttypid
		LEFT JOIN pg_stats s ON s.schemaname = (SELECT nspname FROM largest) AND s.tablename = (SELECT relname FROM largest) AND s.attname = a.attname AND NOT inherited
		WHERE attrelid = root.oid AND attnum > 0 ORDER BY attnum) a) AS columns,
	(SELECT json_agg(json_build_object('schema', n.nspname, 'name', c.relname, 'own', referring, 'other', referred) ORDER BY k.oid)
		FROM foreign_key k JOIN pg_class c ON c.oid = confrelid JOIN pg_namespace n ON n.oid = c.relnamespace WHERE conrelid = root.oid) AS refersto,
	(SELECT json_agg(json_build_object('schema', n.nspname, 'name', c.relname, 'own', referred, 'other', referring, 'ondelete', confdeltype) ORDER BY k.oid)
		FROM foreign_key k JOIN pg_class c ON c.oid = conrelid JOIN pg_namespace n ON n.oid = c.relnamespace WHERE confrelid = root.oid) AS referredtoby,
	(SELECT bit_or(tgtype) FROM pg_trigger WHERE tgrelid = root.oid AND NOT tgisinternal AND tgenabled IN ('O', 'A')) AS triggerevents,
	(SELECT sum(pg_stat_get_tuples_updated(oid)) / greatest(sum(pg_stat_get_tuples_updated(oid) + pg_stat_get_tuples_inserted(oid)), 1) FROM heap) AS updateshare
FROM root
