"""Each function's keywords and their types. `python/write_options.py` writes this."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any, Literal, TypedDict

from ._types import Frame, StrPath, Watcher


class Common(TypedDict, total=False):
    seed: int | None
    """The seed of every random choice [default: 0]."""
    threads: int | None
    """How many threads [default: one a core]."""
    progress: bool | Watcher | None
    """Whether to draw a progress line, or a function to call."""
    storage_options: Mapping[str, Any] | None
    """For fsspec, to open URLs."""


class Alerts(Common, total=False):
    last: int | None
    """The latest complete periods to examine [default: 1]."""
    false_alerts: float | None
    """False alerts to accept in a period, over all steady series together [default: 0.3]."""
    min_excess: float | None
    """The least excess or shortfall to report [default: 10, and 3 for new and returned]."""
    only: Literal["surge", "new", "returned", "stopped", "drop"] | Iterable[Literal["surge", "new", "returned", "stopped", "drop"]] | None
    """Report only these kinds."""
    state: StrPath | None
    """A file that remembers what was told, so that each episode is told once."""
    as_of: str | date | None
    """The day on which the counts were taken: its period is partial, and later ones are dropped."""
    outage: str | Iterable[str] | None
    """Days without collection, whose periods are missing and not zero; may be a list."""
    holidays: StrPath | Frame | None
    """Past and future days on which little or nothing is collected: a table of dates, or
    iCalendar."""
    db: StrPath | None
    """The store [default: MALCAST_DB, else the one in your data folder]."""
    every: Literal["day", "week", "month", "quarter", "year"] | None
    """day, week, month, quarter or year [default: week]."""
    by: str | None
    """What series are named by: all, family, type, severity, source, or any column of a log or feed
    [default: all]."""
    where: str | Iterable[str] | None
    """Count only what has this value; may be a list, and values of one column are alternatives."""
    count: Literal["auto", "sightings", "events", "variants", "hosts"] | None
    """What is counted [default: auto]."""
    since: str | date | None
    """Show this day and later ones; forecasts and alerts still learn from the earlier ones."""
    until: str | date | None
    """Count what was first seen on this day or earlier."""
    source: str | Iterable[str] | None
    """Count only these sources' sightings."""
    name: str | Iterable[str] | None
    """Count only these families or types."""
    kind: str | Iterable[str] | None
    """Count only these kinds, added up: sample, url, domain, address, or all."""
    severities: StrPath | Frame | None
    """A table of `type,severity`, in place of the built-in one."""
    aliases: StrPath | Iterable[StrPath] | None
    """More names for families: lines of `alias,family`, AVClass's files or a MISP galaxy; may be a
    list."""
    engine: str | None
    """Take this antivirus engine's name, in place of a vote among all."""
    date_column: str | None
    """The column of times [default: found by its name or content]."""
    label_column: str | None
    """The column of families or detection names [default: found by its name]."""
    hash_column: str | None
    """The column of hashes or other indicators [default: found by its name]."""
    host_column: str | None
    """A log's column of hosts [default: found by its name, or by its internal addresses]."""
    count_column: str | None
    """The column that says how many events each row stands for, or `none` [default: found by its
    name]."""
    key_column: str | None
    """The column that identifies an event: rows with the same value count once, at the earliest."""
    timezone: str | None
    """Where days begin, and the zone of a table's times that have none, like Europe/Berlin or
    +02:00 [default: as ingested, else UTC]."""
    date_order: Literal["day-first", "month-first"] | None
    """day-first or month-first, where every date fits both."""


class Backtest(Common, total=False):
    method: Literal["blend", "naive", "seasonal-naive", "smoothing", "autoregression", "network", "hybrid", "pooled", "select"] | Iterable[Literal["blend", "naive", "seasonal-naive", "smoothing", "autoregression", "network", "hybrid", "pooled", "select"]] | None
    """The methods to compare with naive [default: all; on a large input, the quick ones]."""
    origins: int | None
    """The most origins to forecast from [default: 12]."""
    step: int | None
    """Periods between origins [default: the horizon up to 4, or 3 days]."""
    horizon: int | None
    """Periods ahead, up to a year's, eight quarters or five years [default: 4]."""
    preset: Literal["best", "paper"] | None
    """The best method, or the study's network chosen from its whole grid [default: best]."""
    factors: StrPath | Frame | None
    """A table of explanatory series, long or wide, used only as far as they were known."""
    known_ahead: str | Iterable[str] | None
    """Factors whose values are known in advance, such as a planned campaign."""
    lags: int | Iterable[int] | None
    """Past values that a network reads, from 1 to 8."""
    hidden: int | Iterable[int] | None
    """Its hidden units."""
    activation: Literal["relu", "sigmoid", "hard-sigmoid", "softplus", "softsign"] | Iterable[Literal["relu", "sigmoid", "hard-sigmoid", "softplus", "softsign"]] | None
    """Their activation."""
    optimiser: Literal["adamax", "adadelta"] | Iterable[Literal["adamax", "adadelta"]] | None
    """What trains it."""
    rate: float | Iterable[float] | None
    """Learning rates [default: each optimiser's own]."""
    starts: int | None
    """Random starts of each network [default: 4]."""
    epochs: int | None
    """Passes over the training periods [default: 500]."""
    as_of: str | date | None
    """The day on which the counts were taken: its period is partial, and later ones are dropped."""
    outage: str | Iterable[str] | None
    """Days without collection, whose periods are missing and not zero; may be a list."""
    holidays: StrPath | Frame | None
    """Past and future days on which little or nothing is collected: a table of dates, or
    iCalendar."""
    db: StrPath | None
    """The store [default: MALCAST_DB, else the one in your data folder]."""
    every: Literal["day", "week", "month", "quarter", "year"] | None
    """day, week, month, quarter or year [default: week]."""
    by: str | None
    """What series are named by: all, family, type, severity, source, or any column of a log or feed
    [default: all]."""
    where: str | Iterable[str] | None
    """Count only what has this value; may be a list, and values of one column are alternatives."""
    count: Literal["auto", "sightings", "events", "variants", "hosts"] | None
    """What is counted [default: auto]."""
    since: str | date | None
    """Show this day and later ones; forecasts and alerts still learn from the earlier ones."""
    until: str | date | None
    """Count what was first seen on this day or earlier."""
    source: str | Iterable[str] | None
    """Count only these sources' sightings."""
    name: str | Iterable[str] | None
    """Count only these families or types."""
    kind: str | Iterable[str] | None
    """Count only these kinds, added up: sample, url, domain, address, or all."""
    severities: StrPath | Frame | None
    """A table of `type,severity`, in place of the built-in one."""
    aliases: StrPath | Iterable[StrPath] | None
    """More names for families: lines of `alias,family`, AVClass's files or a MISP galaxy; may be a
    list."""
    engine: str | None
    """Take this antivirus engine's name, in place of a vote among all."""
    date_column: str | None
    """The column of times [default: found by its name or content]."""
    label_column: str | None
    """The column of families or detection names [default: found by its name]."""
    hash_column: str | None
    """The column of hashes or other indicators [default: found by its name]."""
    host_column: str | None
    """A log's column of hosts [default: found by its name, or by its internal addresses]."""
    count_column: str | None
    """The column that says how many events each row stands for, or `none` [default: found by its
    name]."""
    key_column: str | None
    """The column that identifies an event: rows with the same value count once, at the earliest."""
    timezone: str | None
    """Where days begin, and the zone of a table's times that have none, like Europe/Berlin or
    +02:00 [default: as ingested, else UTC]."""
    date_order: Literal["day-first", "month-first"] | None
    """day-first or month-first, where every date fits both."""


class Classify(Common, total=False):
    explain: bool | None
    """List more evidence, with its offsets, and for rejected guesses too."""
    only: str | Iterable[str] | None
    """Show only these verdicts: unknown, benign, known, unreadable or a family's name."""
    precision: float | None
    """The share of names that has to be right, from 0.5 to 0.999; a higher value names fewer
    samples [default: 0.9]."""
    refuse: float | None
    """Go by novelty alone, and call this share of known families' samples unknown, such as 0.05; 0
    always names a family."""
    probabilities: bool | None
    """Also give the probability of every family."""
    html: StrPath | None
    """Also write a triage page, with the evidence and with the unknown samples in clusters."""
    force: bool | None
    """Replace the output even if it is not an earlier one of malcast's."""
    files_from: StrPath | None
    """Also read the paths in this file: one a line, or what `classify` printed."""
    password: str | Iterable[str] | None
    """A password for archives, tried before `infected` and `malware`; may be a list."""
    read_as: Literal["raw", "executable", "bytes", "asm", "trace", "opcodes", "calls", "report"] | None
    """Read every file as raw, executable, bytes, asm, trace, opcodes, calls or report."""
    id_column: str | None
    """A table's column of sample names or hashes [default: found by name and content]."""
    label_column: str | None
    """A table's column of families [default: found by name and content]."""
    date_column: str | None
    """A table's column of first sightings [default: found by name and content]."""
    record: bool | None
    """Keep the verdicts in the store, as the source `verdicts`."""
    seen: str | date | None
    """The day on which the samples were seen, for the store, MISP or STIX; an earlier sighting in
    the store wins."""
    db: StrPath | None
    """The store [default: MALCAST_DB, else the one in your data folder]."""


class Cluster(Common, total=False):
    resolution: float | None
    """Higher gives more and smaller clusters, lower fewer and larger: from 0.1 to 100 [default:
    1]."""
    benign: StrPath | Iterable[StrPath] | None
    """Clean files. What they hold links no samples; may be a list."""
    model: StrPath | None
    """A model. What its benign files or several of its families hold links no samples."""
    files_from: StrPath | None
    """Also read the paths in this file: one a line, or what `classify` printed."""
    password: str | Iterable[str] | None
    """A password for archives, tried before `infected` and `malware`; may be a list."""
    read_as: Literal["raw", "executable", "bytes", "asm", "trace", "opcodes", "calls", "report"] | None
    """Read every file as raw, executable, bytes, asm, trace, opcodes, calls or report."""
    id_column: str | None
    """A table's column of sample names or hashes [default: found by name and content]."""
    label_column: str | None
    """A table's column of families [default: found by name and content]."""
    date_column: str | None
    """A table's column of first sightings [default: found by name and content]."""


class Compare(Common, total=False):
    benign: StrPath | Iterable[StrPath] | None
    """Clean files. What they hold too is marked as common; may be a list."""
    model: StrPath | None
    """A model. What its benign files or several of its families hold is marked as common."""
    password: str | Iterable[str] | None
    """A password for archives, tried before `infected` and `malware`; may be a list."""
    read_as: Literal["raw", "executable", "bytes", "asm", "trace", "opcodes", "calls", "report"] | None
    """Read every file as raw, executable, bytes, asm, trace, opcodes, calls or report."""


class Counts(Common, total=False):
    db: StrPath | None
    """The store [default: MALCAST_DB, else the one in your data folder]."""
    every: Literal["day", "week", "month", "quarter", "year"] | None
    """day, week, month, quarter or year [default: week]."""
    by: str | None
    """What series are named by: all, family, type, severity, source, or any column of a log or feed
    [default: all]."""
    where: str | Iterable[str] | None
    """Count only what has this value; may be a list, and values of one column are alternatives."""
    count: Literal["auto", "sightings", "events", "variants", "hosts"] | None
    """What is counted [default: auto]."""
    since: str | date | None
    """Show this day and later ones; forecasts and alerts still learn from the earlier ones."""
    until: str | date | None
    """Count what was first seen on this day or earlier."""
    source: str | Iterable[str] | None
    """Count only these sources' sightings."""
    name: str | Iterable[str] | None
    """Count only these families or types."""
    kind: str | Iterable[str] | None
    """Count only these kinds, added up: sample, url, domain, address, or all."""
    severities: StrPath | Frame | None
    """A table of `type,severity`, in place of the built-in one."""
    aliases: StrPath | Iterable[StrPath] | None
    """More names for families: lines of `alias,family`, AVClass's files or a MISP galaxy; may be a
    list."""
    engine: str | None
    """Take this antivirus engine's name, in place of a vote among all."""
    date_column: str | None
    """The column of times [default: found by its name or content]."""
    label_column: str | None
    """The column of families or detection names [default: found by its name]."""
    hash_column: str | None
    """The column of hashes or other indicators [default: found by its name]."""
    host_column: str | None
    """A log's column of hosts [default: found by its name, or by its internal addresses]."""
    count_column: str | None
    """The column that says how many events each row stands for, or `none` [default: found by its
    name]."""
    key_column: str | None
    """The column that identifies an event: rows with the same value count once, at the earliest."""
    timezone: str | None
    """Where days begin, and the zone of a table's times that have none, like Europe/Berlin or
    +02:00 [default: as ingested, else UTC]."""
    date_order: Literal["day-first", "month-first"] | None
    """day-first or month-first, where every date fits both."""
    as_of: str | date | None
    """Count as on this day, which is still running [default: the export's time, else the last
    sighting]."""


class Diagnose(Common, total=False):
    top: int | None
    """Give only so many series, the largest."""
    as_of: str | date | None
    """The day on which the counts were taken: its period is partial, and later ones are dropped."""
    outage: str | Iterable[str] | None
    """Days without collection, whose periods are missing and not zero; may be a list."""
    holidays: StrPath | Frame | None
    """Past and future days on which little or nothing is collected: a table of dates, or
    iCalendar."""
    db: StrPath | None
    """The store [default: MALCAST_DB, else the one in your data folder]."""
    every: Literal["day", "week", "month", "quarter", "year"] | None
    """day, week, month, quarter or year [default: week]."""
    by: str | None
    """What series are named by: all, family, type, severity, source, or any column of a log or feed
    [default: all]."""
    where: str | Iterable[str] | None
    """Count only what has this value; may be a list, and values of one column are alternatives."""
    count: Literal["auto", "sightings", "events", "variants", "hosts"] | None
    """What is counted [default: auto]."""
    since: str | date | None
    """Show this day and later ones; forecasts and alerts still learn from the earlier ones."""
    until: str | date | None
    """Count what was first seen on this day or earlier."""
    source: str | Iterable[str] | None
    """Count only these sources' sightings."""
    name: str | Iterable[str] | None
    """Count only these families or types."""
    kind: str | Iterable[str] | None
    """Count only these kinds, added up: sample, url, domain, address, or all."""
    severities: StrPath | Frame | None
    """A table of `type,severity`, in place of the built-in one."""
    aliases: StrPath | Iterable[StrPath] | None
    """More names for families: lines of `alias,family`, AVClass's files or a MISP galaxy; may be a
    list."""
    engine: str | None
    """Take this antivirus engine's name, in place of a vote among all."""
    date_column: str | None
    """The column of times [default: found by its name or content]."""
    label_column: str | None
    """The column of families or detection names [default: found by its name]."""
    hash_column: str | None
    """The column of hashes or other indicators [default: found by its name]."""
    host_column: str | None
    """A log's column of hosts [default: found by its name, or by its internal addresses]."""
    count_column: str | None
    """The column that says how many events each row stands for, or `none` [default: found by its
    name]."""
    key_column: str | None
    """The column that identifies an event: rows with the same value count once, at the earliest."""
    timezone: str | None
    """Where days begin, and the zone of a table's times that have none, like Europe/Berlin or
    +02:00 [default: as ingested, else UTC]."""
    date_order: Literal["day-first", "month-first"] | None
    """day-first or month-first, where every date fits both."""


class Evaluate(Common, total=False):
    labels: StrPath | Frame | Mapping[Any, object] | None
    """A table that gives families by file name, stem or hash, a feed export, or VirusTotal reports
    [default: a folder for each family]."""
    benign: StrPath | Iterable[StrPath] | None
    """Clean files. Similar samples are classified as `benign`; may be a list."""
    date_order: Literal["day-first", "month-first"] | None
    """How to read dates such as 03/04/2025: day-first or month-first."""
    files_from: StrPath | None
    """Also read the paths in this file: one a line, or what `classify` printed."""
    password: str | Iterable[str] | None
    """A password for archives, tried before `infected` and `malware`; may be a list."""
    read_as: Literal["raw", "executable", "bytes", "asm", "trace", "opcodes", "calls", "report"] | None
    """Read every file as raw, executable, bytes, asm, trace, opcodes, calls or report."""
    id_column: str | None
    """A table's column of sample names or hashes [default: found by name and content]."""
    label_column: str | None
    """A table's column of families [default: found by name and content]."""
    date_column: str | None
    """A table's column of first sightings [default: found by name and content]."""
    aliases: StrPath | Iterable[StrPath] | None
    """More names for families: lines of `alias,family`, AVClass's files or a MISP galaxy; may be a
    list."""
    engine: str | None
    """Take this antivirus engine's name, in place of a vote among all."""
    preset: Literal["best", "paper"] | None
    """Which method to follow [default: best]."""
    features: Literal["bytes", "byte-counts", "strings", "imports", "structure", "opcodes", "calls", "token-counts", "markov", "patterns", "sketches", "byte-markov", "byte-patterns"] | Iterable[Literal["bytes", "byte-counts", "strings", "imports", "structure", "opcodes", "calls", "token-counts", "markov", "patterns", "sketches", "byte-markov", "byte-patterns"]] | None
    """Only these of bytes, byte-counts, strings, imports, structure, opcodes, calls, token-counts,
    markov, patterns, sketches, byte-markov and byte-patterns."""
    n: int | None
    """The length of a gram, from 1 to 8 [default: 4]."""
    k: int | None
    """Grams, strings or imports to keep for each family; under the paper's preset, in all."""
    compare: str | Iterable[str] | None
    """Feature sets to compare; `+` joins features, as in markov,patterns,opcodes+markov,all."""
    same_samples: bool | None
    """Train and test only on the samples that give every feature set."""
    learner: Literal["blend", "gradient-boosting", "extra-trees", "nearest-neighbours", "j48", "boosted-j48", "bagged-j48", "naive-bayes", "boosted-naive-bayes", "bagged-naive-bayes", "svm", "boosted-svm", "bagged-svm"] | Iterable[Literal["blend", "gradient-boosting", "extra-trees", "nearest-neighbours", "j48", "boosted-j48", "bagged-j48", "naive-bayes", "boosted-naive-bayes", "bagged-naive-bayes", "svm", "boosted-svm", "bagged-svm"]] | None
    """Learners to compare, as `train` names them [default: blend; the study's nine under the
    paper's preset]."""
    split: Literal["folds", "time"] | None
    """How test samples are kept from training [default: folds]."""
    folds: int | None
    """The number of folds [default: 5]."""
    cutoff: str | date | None
    """Split in time, and test the samples first seen from this day on [default: the newest
    fifth]."""
    test: StrPath | Frame | None
    """Train on all samples, and test on these."""
    test_labels: StrPath | Frame | Mapping[Any, object] | None
    """The labels of `test` [default: `labels`]."""
    near_copies: float | None
    """Samples that share this much of their grams are near-duplicates: from 0.7 to 1, which is none
    [default: 0.8]."""
    unseen: bool | None
    """Also hide each family from training, and measure how well `unknown` catches it."""
    refuse: float | None
    """The share of known families' samples to call unknown, as for `classify`."""
    precision: float | None
    """The share of names that has to be right, as for `classify`."""
    html: StrPath | None
    """Also write the figures and their charts as one HTML page."""
    predictions: StrPath | None
    """Also write each test sample's fold and prediction as CSV."""
    force: bool | None
    """Replace an output even if it is not an earlier one of malcast's."""


class Features(Common, total=False):
    model: StrPath | None
    """Use this model's columns instead of choosing new ones; the samples then need no families."""
    labels: StrPath | Frame | Mapping[Any, object] | None
    """A table that gives families by file name, stem or hash, a feed export, or VirusTotal reports
    [default: a folder for each family]."""
    benign: StrPath | Iterable[StrPath] | None
    """Clean files. Similar samples are classified as `benign`; may be a list."""
    date_order: Literal["day-first", "month-first"] | None
    """How to read dates such as 03/04/2025: day-first or month-first."""
    files_from: StrPath | None
    """Also read the paths in this file: one a line, or what `classify` printed."""
    password: str | Iterable[str] | None
    """A password for archives, tried before `infected` and `malware`; may be a list."""
    read_as: Literal["raw", "executable", "bytes", "asm", "trace", "opcodes", "calls", "report"] | None
    """Read every file as raw, executable, bytes, asm, trace, opcodes, calls or report."""
    id_column: str | None
    """A table's column of sample names or hashes [default: found by name and content]."""
    label_column: str | None
    """A table's column of families [default: found by name and content]."""
    date_column: str | None
    """A table's column of first sightings [default: found by name and content]."""
    aliases: StrPath | Iterable[StrPath] | None
    """More names for families: lines of `alias,family`, AVClass's files or a MISP galaxy; may be a
    list."""
    engine: str | None
    """Take this antivirus engine's name, in place of a vote among all."""
    preset: Literal["best", "paper"] | None
    """Which method to follow [default: best]."""
    features: Literal["bytes", "byte-counts", "strings", "imports", "structure", "opcodes", "calls", "token-counts", "markov", "patterns", "sketches", "byte-markov", "byte-patterns"] | Iterable[Literal["bytes", "byte-counts", "strings", "imports", "structure", "opcodes", "calls", "token-counts", "markov", "patterns", "sketches", "byte-markov", "byte-patterns"]] | None
    """Only these of bytes, byte-counts, strings, imports, structure, opcodes, calls, token-counts,
    markov, patterns, sketches, byte-markov and byte-patterns."""
    n: int | None
    """The length of a gram, from 1 to 8 [default: 4]."""
    k: int | None
    """Grams, strings or imports to keep for each family; under the paper's preset, in all."""
    force: bool | None
    """Replace the output even if it is not an earlier one of malcast's."""


class Forecast(Common, total=False):
    method: Literal["blend", "naive", "seasonal-naive", "smoothing", "autoregression", "network", "hybrid", "pooled", "select"] | None
    """How to forecast [default: blend]."""
    top: int | None
    """Give only so many series, the largest."""
    cumulative: bool | None
    """Give for each period the total up to it, with its own intervals."""
    above: float | None
    """Give the chance that the count exceeds this."""
    level: float | Iterable[float] | None
    """Give prediction intervals of these levels too, in percent."""
    provisional: bool | None
    """In CSV, also give the estimates of past periods whose rows are still arriving."""
    record: bool | None
    """Keep the forecast in the store, so that later ones show its track record."""
    horizon: int | None
    """Periods ahead, up to a year's, eight quarters or five years [default: 4]."""
    preset: Literal["best", "paper"] | None
    """The best method, or the study's network chosen from its whole grid [default: best]."""
    factors: StrPath | Frame | None
    """A table of explanatory series, long or wide, used only as far as they were known."""
    known_ahead: str | Iterable[str] | None
    """Factors whose values are known in advance, such as a planned campaign."""
    lags: int | Iterable[int] | None
    """Past values that a network reads, from 1 to 8."""
    hidden: int | Iterable[int] | None
    """Its hidden units."""
    activation: Literal["relu", "sigmoid", "hard-sigmoid", "softplus", "softsign"] | Iterable[Literal["relu", "sigmoid", "hard-sigmoid", "softplus", "softsign"]] | None
    """Their activation."""
    optimiser: Literal["adamax", "adadelta"] | Iterable[Literal["adamax", "adadelta"]] | None
    """What trains it."""
    rate: float | Iterable[float] | None
    """Learning rates [default: each optimiser's own]."""
    starts: int | None
    """Random starts of each network [default: 4]."""
    epochs: int | None
    """Passes over the training periods [default: 500]."""
    as_of: str | date | None
    """The day on which the counts were taken: its period is partial, and later ones are dropped."""
    outage: str | Iterable[str] | None
    """Days without collection, whose periods are missing and not zero; may be a list."""
    holidays: StrPath | Frame | None
    """Past and future days on which little or nothing is collected: a table of dates, or
    iCalendar."""
    db: StrPath | None
    """The store [default: MALCAST_DB, else the one in your data folder]."""
    every: Literal["day", "week", "month", "quarter", "year"] | None
    """day, week, month, quarter or year [default: week]."""
    by: str | None
    """What series are named by: all, family, type, severity, source, or any column of a log or feed
    [default: all]."""
    where: str | Iterable[str] | None
    """Count only what has this value; may be a list, and values of one column are alternatives."""
    count: Literal["auto", "sightings", "events", "variants", "hosts"] | None
    """What is counted [default: auto]."""
    since: str | date | None
    """Show this day and later ones; forecasts and alerts still learn from the earlier ones."""
    until: str | date | None
    """Count what was first seen on this day or earlier."""
    source: str | Iterable[str] | None
    """Count only these sources' sightings."""
    name: str | Iterable[str] | None
    """Count only these families or types."""
    kind: str | Iterable[str] | None
    """Count only these kinds, added up: sample, url, domain, address, or all."""
    severities: StrPath | Frame | None
    """A table of `type,severity`, in place of the built-in one."""
    aliases: StrPath | Iterable[StrPath] | None
    """More names for families: lines of `alias,family`, AVClass's files or a MISP galaxy; may be a
    list."""
    engine: str | None
    """Take this antivirus engine's name, in place of a vote among all."""
    date_column: str | None
    """The column of times [default: found by its name or content]."""
    label_column: str | None
    """The column of families or detection names [default: found by its name]."""
    hash_column: str | None
    """The column of hashes or other indicators [default: found by its name]."""
    host_column: str | None
    """A log's column of hosts [default: found by its name, or by its internal addresses]."""
    count_column: str | None
    """The column that says how many events each row stands for, or `none` [default: found by its
    name]."""
    key_column: str | None
    """The column that identifies an event: rows with the same value count once, at the earliest."""
    timezone: str | None
    """Where days begin, and the zone of a table's times that have none, like Europe/Berlin or
    +02:00 [default: as ingested, else UTC]."""
    date_order: Literal["day-first", "month-first"] | None
    """day-first or month-first, where every date fits both."""


class Forget(Common, total=False):
    db: StrPath | None
    """The store [default: MALCAST_DB, else the one in your data folder]."""


class Grams(Common, total=False):
    n: int | None
    """The length of a gram, from 1 to 8 [default: 4]."""
    k: int | None
    """How many grams to list [default: 500]."""
    rank: Literal["info-gain", "frequency"] | None
    """What makes a gram good [default: info-gain]."""
    per_family: bool | None
    """List K grams for each family, against the rest."""
    of: Literal["bytes", "opcodes", "calls"] | None
    """What a gram is a run of [default: bytes if half of the samples have them, else the commoner
    kind]."""
    memory: str | int | None
    """The memory for counting, such as 256MiB; counts that do not fit go to the temporary folder
    [default: 1.0 GiB]."""
    labels: StrPath | Frame | Mapping[Any, object] | None
    """A table that gives families by file name, stem or hash, a feed export, or VirusTotal reports
    [default: a folder for each family]."""
    benign: StrPath | Iterable[StrPath] | None
    """Clean files. Similar samples are classified as `benign`; may be a list."""
    date_order: Literal["day-first", "month-first"] | None
    """How to read dates such as 03/04/2025: day-first or month-first."""
    files_from: StrPath | None
    """Also read the paths in this file: one a line, or what `classify` printed."""
    password: str | Iterable[str] | None
    """A password for archives, tried before `infected` and `malware`; may be a list."""
    read_as: Literal["raw", "executable", "bytes", "asm", "trace", "opcodes", "calls", "report"] | None
    """Read every file as raw, executable, bytes, asm, trace, opcodes, calls or report."""
    id_column: str | None
    """A table's column of sample names or hashes [default: found by name and content]."""
    label_column: str | None
    """A table's column of families [default: found by name and content]."""
    date_column: str | None
    """A table's column of first sightings [default: found by name and content]."""
    aliases: StrPath | Iterable[StrPath] | None
    """More names for families: lines of `alias,family`, AVClass's files or a MISP galaxy; may be a
    list."""
    engine: str | None
    """Take this antivirus engine's name, in place of a vote among all."""


class Ingest(Common, total=False):
    db: StrPath | None
    """The store [default: MALCAST_DB, else the one in your data folder]."""
    source: str | None
    """The source to keep the sightings under [default: the feed's name, or a table's file name
    without its date]."""
    seen: str | date | None
    """The date of every sighting that has none."""
    date_column: str | None
    """The column of times [default: found by its name or content]."""
    label_column: str | None
    """The column of families or detection names [default: found by its name]."""
    hash_column: str | None
    """The column of hashes or other indicators [default: found by its name]."""
    host_column: str | None
    """A log's column of hosts [default: found by its name, or by its internal addresses]."""
    count_column: str | None
    """The column that says how many events each row stands for, or `none` [default: found by its
    name]."""
    key_column: str | None
    """The column that identifies an event: rows with the same value count once, at the earliest."""
    timezone: str | None
    """Where days begin, and the zone of a table's times that have none, like Europe/Berlin or
    +02:00 [default: as ingested, else UTC]."""
    date_order: Literal["day-first", "month-first"] | None
    """day-first or month-first, where every date fits both."""


class Inspect(Common, total=False):
    files_from: StrPath | None
    """Also read the paths in this file: one a line, or what `classify` printed."""
    password: str | Iterable[str] | None
    """A password for archives, tried before `infected` and `malware`; may be a list."""
    read_as: Literal["raw", "executable", "bytes", "asm", "trace", "opcodes", "calls", "report"] | None
    """Read every file as raw, executable, bytes, asm, trace, opcodes, calls or report."""
    id_column: str | None
    """A table's column of sample names or hashes [default: found by name and content]."""
    label_column: str | None
    """A table's column of families [default: found by name and content]."""
    date_column: str | None
    """A table's column of first sightings [default: found by name and content]."""


class Report(Common, total=False):
    title: str | None
    """The page's heading [default: Malware outlook]."""
    method: Literal["blend", "naive", "seasonal-naive", "smoothing", "autoregression", "network", "hybrid", "pooled", "select"] | None
    """How to forecast [default: blend]."""
    top: int | None
    """Give only so many series, the largest."""
    cumulative: bool | None
    """Give for each period the total up to it, with its own intervals."""
    above: float | None
    """Give the chance that the count exceeds this."""
    level: float | Iterable[float] | None
    """Give prediction intervals of these levels too, in percent."""
    provisional: bool | None
    """In CSV, also give the estimates of past periods whose rows are still arriving."""
    record: bool | None
    """Keep the forecast in the store, so that later ones show its track record."""
    horizon: int | None
    """Periods ahead, up to a year's, eight quarters or five years [default: 4]."""
    preset: Literal["best", "paper"] | None
    """The best method, or the study's network chosen from its whole grid [default: best]."""
    factors: StrPath | Frame | None
    """A table of explanatory series, long or wide, used only as far as they were known."""
    known_ahead: str | Iterable[str] | None
    """Factors whose values are known in advance, such as a planned campaign."""
    lags: int | Iterable[int] | None
    """Past values that a network reads, from 1 to 8."""
    hidden: int | Iterable[int] | None
    """Its hidden units."""
    activation: Literal["relu", "sigmoid", "hard-sigmoid", "softplus", "softsign"] | Iterable[Literal["relu", "sigmoid", "hard-sigmoid", "softplus", "softsign"]] | None
    """Their activation."""
    optimiser: Literal["adamax", "adadelta"] | Iterable[Literal["adamax", "adadelta"]] | None
    """What trains it."""
    rate: float | Iterable[float] | None
    """Learning rates [default: each optimiser's own]."""
    starts: int | None
    """Random starts of each network [default: 4]."""
    epochs: int | None
    """Passes over the training periods [default: 500]."""
    as_of: str | date | None
    """The day on which the counts were taken: its period is partial, and later ones are dropped."""
    outage: str | Iterable[str] | None
    """Days without collection, whose periods are missing and not zero; may be a list."""
    holidays: StrPath | Frame | None
    """Past and future days on which little or nothing is collected: a table of dates, or
    iCalendar."""
    db: StrPath | None
    """The store [default: MALCAST_DB, else the one in your data folder]."""
    every: Literal["day", "week", "month", "quarter", "year"] | None
    """day, week, month, quarter or year [default: week]."""
    by: str | None
    """What series are named by: all, family, type, severity, source, or any column of a log or feed
    [default: all]."""
    where: str | Iterable[str] | None
    """Count only what has this value; may be a list, and values of one column are alternatives."""
    count: Literal["auto", "sightings", "events", "variants", "hosts"] | None
    """What is counted [default: auto]."""
    since: str | date | None
    """Show this day and later ones; forecasts and alerts still learn from the earlier ones."""
    until: str | date | None
    """Count what was first seen on this day or earlier."""
    source: str | Iterable[str] | None
    """Count only these sources' sightings."""
    name: str | Iterable[str] | None
    """Count only these families or types."""
    kind: str | Iterable[str] | None
    """Count only these kinds, added up: sample, url, domain, address, or all."""
    severities: StrPath | Frame | None
    """A table of `type,severity`, in place of the built-in one."""
    aliases: StrPath | Iterable[StrPath] | None
    """More names for families: lines of `alias,family`, AVClass's files or a MISP galaxy; may be a
    list."""
    engine: str | None
    """Take this antivirus engine's name, in place of a vote among all."""
    date_column: str | None
    """The column of times [default: found by its name or content]."""
    label_column: str | None
    """The column of families or detection names [default: found by its name]."""
    hash_column: str | None
    """The column of hashes or other indicators [default: found by its name]."""
    host_column: str | None
    """A log's column of hosts [default: found by its name, or by its internal addresses]."""
    count_column: str | None
    """The column that says how many events each row stands for, or `none` [default: found by its
    name]."""
    key_column: str | None
    """The column that identifies an event: rows with the same value count once, at the earliest."""
    timezone: str | None
    """Where days begin, and the zone of a table's times that have none, like Europe/Berlin or
    +02:00 [default: as ingested, else UTC]."""
    date_order: Literal["day-first", "month-first"] | None
    """day-first or month-first, where every date fits both."""
    force: bool | None
    """Replace the output even if it is not an earlier one of malcast's."""


class Rules(Common, total=False):
    labels: StrPath | Frame | Mapping[Any, object] | None
    """A table that gives families by file name, stem or hash, a feed export, or VirusTotal reports
    [default: a folder for each family]."""
    benign: StrPath | Iterable[StrPath] | None
    """Clean files. Similar samples are classified as `benign`; may be a list."""
    date_order: Literal["day-first", "month-first"] | None
    """How to read dates such as 03/04/2025: day-first or month-first."""
    files_from: StrPath | None
    """Also read the paths in this file: one a line, or what `classify` printed."""
    password: str | Iterable[str] | None
    """A password for archives, tried before `infected` and `malware`; may be a list."""
    read_as: Literal["raw", "executable", "bytes", "asm", "trace", "opcodes", "calls", "report"] | None
    """Read every file as raw, executable, bytes, asm, trace, opcodes, calls or report."""
    id_column: str | None
    """A table's column of sample names or hashes [default: found by name and content]."""
    label_column: str | None
    """A table's column of families [default: found by name and content]."""
    date_column: str | None
    """A table's column of first sightings [default: found by name and content]."""
    aliases: StrPath | Iterable[StrPath] | None
    """More names for families: lines of `alias,family`, AVClass's files or a MISP galaxy; may be a
    list."""
    engine: str | None
    """Take this antivirus engine's name, in place of a vote among all."""
    family: str | Iterable[str] | None
    """Write a rule only for this family or cluster, and test it on the others; may be a list. For a
    single sample, the name that its rule gets."""
    force: bool | None
    """Replace the output even if it is not an earlier one of malcast's."""


class Sightings(Common, total=False):
    series: str | None
    """List only this series, as `counts` names it; without `by`, it is a family."""
    period: str | date | None
    """List only the period that holds this day."""
    sources: bool | None
    """List the sources, with their times and columns, instead."""
    db: StrPath | None
    """The store [default: MALCAST_DB, else the one in your data folder]."""
    every: Literal["day", "week", "month", "quarter", "year"] | None
    """day, week, month, quarter or year [default: week]."""
    by: str | None
    """What series are named by: all, family, type, severity, source, or any column of a log or feed
    [default: all]."""
    where: str | Iterable[str] | None
    """Count only what has this value; may be a list, and values of one column are alternatives."""
    count: Literal["auto", "sightings", "events", "variants", "hosts"] | None
    """What is counted [default: auto]."""
    since: str | date | None
    """Show this day and later ones; forecasts and alerts still learn from the earlier ones."""
    until: str | date | None
    """Count what was first seen on this day or earlier."""
    source: str | Iterable[str] | None
    """Count only these sources' sightings."""
    name: str | Iterable[str] | None
    """Count only these families or types."""
    kind: str | Iterable[str] | None
    """Count only these kinds, added up: sample, url, domain, address, or all."""
    severities: StrPath | Frame | None
    """A table of `type,severity`, in place of the built-in one."""
    aliases: StrPath | Iterable[StrPath] | None
    """More names for families: lines of `alias,family`, AVClass's files or a MISP galaxy; may be a
    list."""
    engine: str | None
    """Take this antivirus engine's name, in place of a vote among all."""
    date_column: str | None
    """The column of times [default: found by its name or content]."""
    label_column: str | None
    """The column of families or detection names [default: found by its name]."""
    hash_column: str | None
    """The column of hashes or other indicators [default: found by its name]."""
    host_column: str | None
    """A log's column of hosts [default: found by its name, or by its internal addresses]."""
    count_column: str | None
    """The column that says how many events each row stands for, or `none` [default: found by its
    name]."""
    key_column: str | None
    """The column that identifies an event: rows with the same value count once, at the earliest."""
    timezone: str | None
    """Where days begin, and the zone of a table's times that have none, like Europe/Berlin or
    +02:00 [default: as ingested, else UTC]."""
    date_order: Literal["day-first", "month-first"] | None
    """day-first or month-first, where every date fits both."""
    as_of: str | date | None
    """Count as on this day, which is still running [default: the export's time, else the last
    sighting]."""


class Similar(Common, total=False):
    top: int | None
    """How many training samples to list for each sample, up to 1000 [default: 5]."""
    files_from: StrPath | None
    """Also read the paths in this file: one a line, or what `classify` printed."""
    password: str | Iterable[str] | None
    """A password for archives, tried before `infected` and `malware`; may be a list."""
    read_as: Literal["raw", "executable", "bytes", "asm", "trace", "opcodes", "calls", "report"] | None
    """Read every file as raw, executable, bytes, asm, trace, opcodes, calls or report."""
    id_column: str | None
    """A table's column of sample names or hashes [default: found by name and content]."""
    label_column: str | None
    """A table's column of families [default: found by name and content]."""
    date_column: str | None
    """A table's column of first sightings [default: found by name and content]."""


class Train(Common, total=False):
    labels: StrPath | Frame | Mapping[Any, object] | None
    """A table that gives families by file name, stem or hash, a feed export, or VirusTotal reports
    [default: a folder for each family]."""
    benign: StrPath | Iterable[StrPath] | None
    """Clean files. Similar samples are classified as `benign`; may be a list."""
    date_order: Literal["day-first", "month-first"] | None
    """How to read dates such as 03/04/2025: day-first or month-first."""
    files_from: StrPath | None
    """Also read the paths in this file: one a line, or what `classify` printed."""
    password: str | Iterable[str] | None
    """A password for archives, tried before `infected` and `malware`; may be a list."""
    read_as: Literal["raw", "executable", "bytes", "asm", "trace", "opcodes", "calls", "report"] | None
    """Read every file as raw, executable, bytes, asm, trace, opcodes, calls or report."""
    id_column: str | None
    """A table's column of sample names or hashes [default: found by name and content]."""
    label_column: str | None
    """A table's column of families [default: found by name and content]."""
    date_column: str | None
    """A table's column of first sightings [default: found by name and content]."""
    aliases: StrPath | Iterable[StrPath] | None
    """More names for families: lines of `alias,family`, AVClass's files or a MISP galaxy; may be a
    list."""
    engine: str | None
    """Take this antivirus engine's name, in place of a vote among all."""
    preset: Literal["best", "paper"] | None
    """Which method to follow [default: best]."""
    features: Literal["bytes", "byte-counts", "strings", "imports", "structure", "opcodes", "calls", "token-counts", "markov", "patterns", "sketches", "byte-markov", "byte-patterns"] | Iterable[Literal["bytes", "byte-counts", "strings", "imports", "structure", "opcodes", "calls", "token-counts", "markov", "patterns", "sketches", "byte-markov", "byte-patterns"]] | None
    """Only these of bytes, byte-counts, strings, imports, structure, opcodes, calls, token-counts,
    markov, patterns, sketches, byte-markov and byte-patterns."""
    n: int | None
    """The length of a gram, from 1 to 8 [default: 4]."""
    k: int | None
    """Grams, strings or imports to keep for each family; under the paper's preset, in all."""
    learner: Literal["blend", "gradient-boosting", "extra-trees", "nearest-neighbours", "j48", "boosted-j48", "bagged-j48", "naive-bayes", "boosted-naive-bayes", "bagged-naive-bayes", "svm", "boosted-svm", "bagged-svm"] | None
    """One of blend, gradient-boosting, extra-trees and nearest-neighbours, or j48, naive-bayes or
    svm, also after boosted- or bagged- [default: blend; svm under the paper's preset]."""


class Update(Common, total=False):
    add: StrPath | Iterable[StrPath] | Frame | None
    """Labelled samples, as `train` takes them, or another model; may be a list."""
    family: str | None
    """The family of all the samples that are added."""
    remove: str | Iterable[str] | None
    """A family, or a training sample's SHA-256 or name; may be a list."""
    rename: str | Iterable[str] | None
    """A new name for a family. If another family has it, the two merge; may be a list."""
    labels: StrPath | Frame | Mapping[Any, object] | None
    """A table that gives families by file name, stem or hash, a feed export, or VirusTotal reports
    [default: a folder for each family]."""
    benign: StrPath | Iterable[StrPath] | None
    """Clean files. Similar samples are classified as `benign`; may be a list."""
    date_order: Literal["day-first", "month-first"] | None
    """How to read dates such as 03/04/2025: day-first or month-first."""
    files_from: StrPath | None
    """Also read the paths in this file: one a line, or what `classify` printed."""
    password: str | Iterable[str] | None
    """A password for archives, tried before `infected` and `malware`; may be a list."""
    read_as: Literal["raw", "executable", "bytes", "asm", "trace", "opcodes", "calls", "report"] | None
    """Read every file as raw, executable, bytes, asm, trace, opcodes, calls or report."""
    id_column: str | None
    """A table's column of sample names or hashes [default: found by name and content]."""
    label_column: str | None
    """A table's column of families [default: found by name and content]."""
    date_column: str | None
    """A table's column of first sightings [default: found by name and content]."""
    aliases: StrPath | Iterable[StrPath] | None
    """More names for families: lines of `alias,family`, AVClass's files or a MISP galaxy; may be a
    list."""
    engine: str | None
    """Take this antivirus engine's name, in place of a vote among all."""
