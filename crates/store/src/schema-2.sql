CREATE TABLE import (
    id       INTEGER PRIMARY KEY,
    source   INTEGER NOT NULL,
    name     TEXT NOT NULL COLLATE NOCASE,
    file     TEXT NOT NULL,
    ingested INTEGER NOT NULL,
    first    INTEGER,
    last     INTEGER
);
CREATE INDEX import_by_source ON import (source, last);
CREATE INDEX import_by_name ON import (name);
CREATE TABLE column_names (
    id     INTEGER PRIMARY KEY,
    source INTEGER NOT NULL,
    names  TEXT NOT NULL,
    UNIQUE (source, names)
);
CREATE TABLE event_block (
    id     INTEGER PRIMARY KEY,
    import INTEGER NOT NULL,
    size   INTEGER NOT NULL,
    first  INTEGER NOT NULL,
    last   INTEGER NOT NULL
);
CREATE INDEX event_block_by_import ON event_block (import);
CREATE TABLE event_column (
    id    INTEGER PRIMARY KEY,
    block INTEGER NOT NULL,
    role  INTEGER NOT NULL,
    name  TEXT NOT NULL,
    cells TEXT NOT NULL,
    UNIQUE (block, role, name)
);
CREATE TABLE forecast (
    counted TEXT NOT NULL,
    series  TEXT NOT NULL,
    issued  TEXT NOT NULL,
    period  TEXT NOT NULL,
    median  REAL NOT NULL,
    lo_80   REAL NOT NULL,
    hi_80   REAL NOT NULL,
    lo_95   REAL NOT NULL,
    hi_95   REAL NOT NULL,
    PRIMARY KEY (counted, series, issued, period)
) WITHOUT ROWID;
