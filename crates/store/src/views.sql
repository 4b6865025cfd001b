CREATE VIEW sources AS
SELECT
    name AS source,
    CASE
        WHEN log THEN 'log'
        WHEN id IN (SELECT source FROM span WHERE gathering != 1) THEN 'feed'
        WHEN id IN (SELECT source FROM span) THEN 'table'
        ELSE 'labels'
    END AS kind,
    (SELECT date(min(first), 'unixepoch') FROM span WHERE source = source.id) AS first_day,
    (SELECT date(max(last), 'unixepoch') FROM span WHERE source = source.id) AS last_day,
    (SELECT count(DISTINCT file) FROM import WHERE source = source.id AND file != '') AS files,
    (SELECT datetime(max(ingested), 'unixepoch') FROM import WHERE source = source.id AND file != '')
        AS last_ingested,
    timezone
FROM source;

CREATE VIEW labels AS
SELECT
    id,
    coalesce(
        json_extract(body, '$.naming.name'),
        json_extract(body, '$.naming.family'),
        json_extract(body, '$.naming.tags'),
        json_extract(body, '$.naming.engines')
    ) AS label,
    json_extract(body, '$.type') AS type,
    json_extract(body, '$.variant') AS variant,
    json_extract(body, '$.severity') AS severity
FROM label;

CREATE VIEW sightings AS
SELECT
    source.name AS source,
    datetime(seen, 'unixepoch') AS first_seen,
    CASE kind WHEN 0 THEN 'sample' WHEN 1 THEN 'url' WHEN 2 THEN 'domain' ELSE 'address' END AS kind,
    nullif(lower(hex(sha256)), '') AS sha256,
    nullif(lower(hex(sha1)), '') AS sha1,
    nullif(lower(hex(md5)), '') AS md5,
    CASE WHEN kind != 0 THEN value END AS indicator,
    labels.label,
    labels.type,
    labels.severity,
    (
        SELECT json_group_object(name.value, json_extract(column_values, name.fullkey))
        FROM column_names, json_each(column_names.names) AS name
        WHERE column_names.id = sighting.column_names
    ) AS columns
FROM sighting
JOIN source ON source.id = sighting.source
JOIN labels ON labels.id = sighting.label;

CREATE VIEW events AS
SELECT
    source.name AS source,
    datetime(nullif(event.seen, 0), 'unixepoch') AS time,
    labels.label,
    labels.type,
    labels.severity,
    event.host,
    ifnull(event.count, 1) AS count,
    event.columns,
    import.file
FROM (
    SELECT
        block,
        max(cell.value) FILTER (WHERE role = 0 AND name = 'seen') AS seen,
        max(cell.value) FILTER (WHERE role = 0 AND name = 'label') AS label,
        max(cell.value) FILTER (WHERE role = 0 AND name = 'count') AS count,
        max(nullif(cell.value, '')) FILTER (WHERE role = 2) AS host,
        json_group_object(name, cell.value) FILTER (WHERE role != 0 AND cell.value != '') AS columns
    FROM event_column, json_each(cells) AS cell
    GROUP BY block, cell.key
) AS event
JOIN event_block ON event_block.id = event.block
JOIN import ON import.id = event_block.import
JOIN source ON source.id = import.source
JOIN labels ON labels.id = event.label;
