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
    """Check the last N complete periods, as well as the running one [default: 1]."""
    false_alerts: float | None
    """The number of false positives to accept per period, over all steady series. A lower value
    gives fewer alerts [default: 0.3]."""
    min_excess: float | None
    """Hide alerts that differ from the forecast by less than N [default: 10, or 3 for new and
    returned]."""
    only: Literal["surge", "new", "returned", "stopped", "drop"] | Iterable[Literal["surge", "new", "returned", "stopped", "drop"]] | None
    """Report only these kinds of alert."""
    state: StrPath | None
    """Remember reported alerts in this file, and report them again only if they get much worse."""
    as_of: str | date | None
    """Treat this day as today. Its period is partial, and later periods are ignored."""
    outage: str | Iterable[str] | None
    """Treat these days as missing data, because nothing was collected; may be a list."""
    holidays: StrPath | Frame | None
    """A table of dates or an iCalendar file, with the past and future days on which little is
    collected."""
    db: StrPath | None
    """The store of sightings [default: MALCAST_DB, or a file in your data folder]."""
    every: Literal["day", "week", "month", "quarter", "year"] | None
    """The length of a period: day, week, month, quarter or year [default: week, or that of a table
    of counts]."""
    by: str | None
    """Make a series for each family, type, severity or source, or for each value of another column.
    `all` makes one series [default: all]."""
    where: str | Iterable[str] | None
    """Count only the rows with this value. Several values for one column are alternatives; may be a
    list."""
    count: Literal["auto", "sightings", "events", "variants", "hosts"] | None
    """What is counted [default: auto]."""
    since: str | date | None
    """Hide the days before this one. Forecasts and alerts still learn from them."""
    until: str | date | None
    """Ignore the days after this one."""
    source: str | Iterable[str] | None
    """Count only these sources."""
    name: str | Iterable[str] | None
    """Count only these families or types."""
    kind: str | Iterable[str] | None
    """Add up these kinds of indicator: sample, url, domain, address, or all."""
    severities: StrPath | Frame | None
    """A table with the columns `type,severity`, to replace the built-in one."""
    aliases: StrPath | Iterable[StrPath] | None
    """A file of family aliases: lines of `alias,family`, an AVClass file or a MISP galaxy; may be a
    list."""
    engine: str | None
    """Use the detection names of this antivirus engine, instead of a vote of all engines."""
    date_column: str | None
    """The column of dates or times [default: found by its name or content]."""
    label_column: str | None
    """The column of families or detection names [default: found by its name]."""
    hash_column: str | None
    """The column of hashes or other indicators [default: found by its name]."""
    host_column: str | None
    """A log's column of hosts [default: found by its name, or by its internal addresses]."""
    count_column: str | None
    """The column with the number of events in each row, or `none` [default: found by its name]."""
    key_column: str | None
    """The column of event ids. Rows with the same id count once, at their earliest time."""
    timezone: str | None
    """The time zone for days, and for times written without one, such as Europe/Berlin or +02:00
    [default: the zone given to `ingest`, or UTC]."""
    date_order: Literal["day-first", "month-first"] | None
    """How to read ambiguous dates such as 01/02/2024: day-first or month-first."""


class Backtest(Common, total=False):
    method: Literal["blend", "naive", "seasonal-naive", "smoothing", "autoregression", "network", "hybrid", "pooled", "select"] | Iterable[Literal["blend", "naive", "seasonal-naive", "smoothing", "autoregression", "network", "hybrid", "pooled", "select"]] | None
    """The methods to compare with the naive forecast [default: all, or only the fast ones on a
    large input]."""
    origins: int | None
    """The maximum number of origins, which are the past dates to forecast from [default: 12]."""
    step: int | None
    """The number of periods between origins [default: the horizon, up to 4 periods or 3 days]."""
    horizon: int | None
    """The number of periods to forecast: up to a year of days, weeks or months, 8 quarters, or 5
    years [default: 4]."""
    preset: Literal["best", "paper"] | None
    """Use the default method, or the published study's neural network and grid search [default:
    best]."""
    factors: StrPath | Frame | None
    """A table of explanatory series (exogenous variables) that may improve the forecast."""
    known_ahead: str | Iterable[str] | None
    """Factors whose values are known in advance, such as a planned campaign."""
    lags: int | Iterable[int] | None
    """The number of past values that the network takes as input, from 1 to 8."""
    hidden: int | Iterable[int] | None
    """The number of hidden units."""
    activation: Literal["relu", "sigmoid", "hard-sigmoid", "softplus", "softsign"] | Iterable[Literal["relu", "sigmoid", "hard-sigmoid", "softplus", "softsign"]] | None
    """The activation function of the hidden units."""
    optimiser: Literal["adamax", "adadelta"] | Iterable[Literal["adamax", "adadelta"]] | None
    """The optimiser that trains the network."""
    rate: float | Iterable[float] | None
    """The learning rate [default: 0.002 for adamax, 1 for adadelta]."""
    starts: int | None
    """The number of random initialisations of each network [default: 4]."""
    epochs: int | None
    """The number of training epochs [default: 500]."""
    as_of: str | date | None
    """Treat this day as today. Its period is partial, and later periods are ignored."""
    outage: str | Iterable[str] | None
    """Treat these days as missing data, because nothing was collected; may be a list."""
    holidays: StrPath | Frame | None
    """A table of dates or an iCalendar file, with the past and future days on which little is
    collected."""
    db: StrPath | None
    """The store of sightings [default: MALCAST_DB, or a file in your data folder]."""
    every: Literal["day", "week", "month", "quarter", "year"] | None
    """The length of a period: day, week, month, quarter or year [default: week, or that of a table
    of counts]."""
    by: str | None
    """Make a series for each family, type, severity or source, or for each value of another column.
    `all` makes one series [default: all]."""
    where: str | Iterable[str] | None
    """Count only the rows with this value. Several values for one column are alternatives; may be a
    list."""
    count: Literal["auto", "sightings", "events", "variants", "hosts"] | None
    """What is counted [default: auto]."""
    since: str | date | None
    """Hide the days before this one. Forecasts and alerts still learn from them."""
    until: str | date | None
    """Ignore the days after this one."""
    source: str | Iterable[str] | None
    """Count only these sources."""
    name: str | Iterable[str] | None
    """Count only these families or types."""
    kind: str | Iterable[str] | None
    """Add up these kinds of indicator: sample, url, domain, address, or all."""
    severities: StrPath | Frame | None
    """A table with the columns `type,severity`, to replace the built-in one."""
    aliases: StrPath | Iterable[StrPath] | None
    """A file of family aliases: lines of `alias,family`, an AVClass file or a MISP galaxy; may be a
    list."""
    engine: str | None
    """Use the detection names of this antivirus engine, instead of a vote of all engines."""
    date_column: str | None
    """The column of dates or times [default: found by its name or content]."""
    label_column: str | None
    """The column of families or detection names [default: found by its name]."""
    hash_column: str | None
    """The column of hashes or other indicators [default: found by its name]."""
    host_column: str | None
    """A log's column of hosts [default: found by its name, or by its internal addresses]."""
    count_column: str | None
    """The column with the number of events in each row, or `none` [default: found by its name]."""
    key_column: str | None
    """The column of event ids. Rows with the same id count once, at their earliest time."""
    timezone: str | None
    """The time zone for days, and for times written without one, such as Europe/Berlin or +02:00
    [default: the zone given to `ingest`, or UTC]."""
    date_order: Literal["day-first", "month-first"] | None
    """How to read ambiguous dates such as 01/02/2024: day-first or month-first."""


class Classify(Common, total=False):
    explain: bool | None
    """List more evidence, with file offsets. An unknown sample gets the evidence for its rejected
    guess."""
    only: str | Iterable[str] | None
    """Show only these verdicts, separated by commas: unknown, benign, known, unreadable or a
    family's name."""
    precision: float | None
    """The target share of correct family names, from 0.5 to 0.999. A higher value gives fewer false
    positives and more unknown verdicts [default: 0.9]."""
    refuse: float | None
    """Abstain by the novelty score alone, at a threshold that rejects this share of the samples of
    known families, such as 0.05. With 0, a family is always named."""
    probabilities: bool | None
    """Also give the probability of every family."""
    html: StrPath | None
    """Also write a triage page, with the evidence and with the unknown samples in clusters."""
    force: bool | None
    """Overwrite the output file even if malcast did not write it."""
    files_from: StrPath | None
    """Also read the paths that this file lists, one per line or as the output of `classify`."""
    password: str | Iterable[str] | None
    """A password for archives, tried before `infected` and `malware`; may be a list."""
    read_as: Literal["raw", "executable", "bytes", "asm", "trace", "opcodes", "calls", "report"] | None
    """Read every file as raw, executable, bytes, asm, trace, opcodes, calls or report."""
    id_column: str | None
    """The table column that has sample names or hashes [default: detected]."""
    label_column: str | None
    """The table column that has the families [default: detected]."""
    date_column: str | None
    """The table column that has first-seen dates [default: detected]."""
    record: bool | None
    """Keep the verdicts in the store, as the source `verdicts`."""
    seen: str | date | None
    """The day on which the samples were seen, for the store, MISP or STIX; an earlier sighting in
    the store wins."""
    seen_today: bool | None
    """The samples were seen on the day of their verdict, in UTC; for a run that follows a
    folder."""
    db: StrPath | None
    """The store of sightings [default: MALCAST_DB, or a file in your data folder]."""


class Cluster(Common, total=False):
    resolution: float | None
    """A higher value gives more and smaller clusters. It goes from 0.1 to 100 [default: 1]."""
    benign: StrPath | Iterable[StrPath] | None
    """Clean files. Content that also occurs in them is ignored; may be a list."""
    model: StrPath | None
    """Ignore content that occurs in this model's clean files or in several of its families."""
    files_from: StrPath | None
    """Also read the paths that this file lists, one per line or as the output of `classify`."""
    password: str | Iterable[str] | None
    """A password for archives, tried before `infected` and `malware`; may be a list."""
    read_as: Literal["raw", "executable", "bytes", "asm", "trace", "opcodes", "calls", "report"] | None
    """Read every file as raw, executable, bytes, asm, trace, opcodes, calls or report."""
    id_column: str | None
    """The table column that has sample names or hashes [default: detected]."""
    label_column: str | None
    """The table column that has the families [default: detected]."""
    date_column: str | None
    """The table column that has first-seen dates [default: detected]."""


class Compare(Common, total=False):
    benign: StrPath | Iterable[StrPath] | None
    """Clean files. Content that also occurs in them is marked as common; may be a list."""
    model: StrPath | None
    """Mark content as common if it occurs in this model's clean files or in several of its
    families."""
    password: str | Iterable[str] | None
    """A password for archives, tried before `infected` and `malware`; may be a list."""
    read_as: Literal["raw", "executable", "bytes", "asm", "trace", "opcodes", "calls", "report"] | None
    """Read every file as raw, executable, bytes, asm, trace, opcodes, calls or report."""


class Counts(Common, total=False):
    db: StrPath | None
    """The store of sightings [default: MALCAST_DB, or a file in your data folder]."""
    every: Literal["day", "week", "month", "quarter", "year"] | None
    """The length of a period: day, week, month, quarter or year [default: week, or that of a table
    of counts]."""
    by: str | None
    """Make a series for each family, type, severity or source, or for each value of another column.
    `all` makes one series [default: all]."""
    where: str | Iterable[str] | None
    """Count only the rows with this value. Several values for one column are alternatives; may be a
    list."""
    count: Literal["auto", "sightings", "events", "variants", "hosts"] | None
    """What is counted [default: auto]."""
    since: str | date | None
    """Hide the days before this one. Forecasts and alerts still learn from them."""
    until: str | date | None
    """Ignore the days after this one."""
    source: str | Iterable[str] | None
    """Count only these sources."""
    name: str | Iterable[str] | None
    """Count only these families or types."""
    kind: str | Iterable[str] | None
    """Add up these kinds of indicator: sample, url, domain, address, or all."""
    severities: StrPath | Frame | None
    """A table with the columns `type,severity`, to replace the built-in one."""
    aliases: StrPath | Iterable[StrPath] | None
    """A file of family aliases: lines of `alias,family`, an AVClass file or a MISP galaxy; may be a
    list."""
    engine: str | None
    """Use the detection names of this antivirus engine, instead of a vote of all engines."""
    date_column: str | None
    """The column of dates or times [default: found by its name or content]."""
    label_column: str | None
    """The column of families or detection names [default: found by its name]."""
    hash_column: str | None
    """The column of hashes or other indicators [default: found by its name]."""
    host_column: str | None
    """A log's column of hosts [default: found by its name, or by its internal addresses]."""
    count_column: str | None
    """The column with the number of events in each row, or `none` [default: found by its name]."""
    key_column: str | None
    """The column of event ids. Rows with the same id count once, at their earliest time."""
    timezone: str | None
    """The time zone for days, and for times written without one, such as Europe/Berlin or +02:00
    [default: the zone given to `ingest`, or UTC]."""
    date_order: Literal["day-first", "month-first"] | None
    """How to read ambiguous dates such as 01/02/2024: day-first or month-first."""
    as_of: str | date | None
    """Treat this day as today, so that its period is partial [default: the time of the export, or
    of the last sighting]."""


class Diagnose(Common, total=False):
    top: int | None
    """Show only the N largest series."""
    as_of: str | date | None
    """Treat this day as today. Its period is partial, and later periods are ignored."""
    outage: str | Iterable[str] | None
    """Treat these days as missing data, because nothing was collected; may be a list."""
    holidays: StrPath | Frame | None
    """A table of dates or an iCalendar file, with the past and future days on which little is
    collected."""
    db: StrPath | None
    """The store of sightings [default: MALCAST_DB, or a file in your data folder]."""
    every: Literal["day", "week", "month", "quarter", "year"] | None
    """The length of a period: day, week, month, quarter or year [default: week, or that of a table
    of counts]."""
    by: str | None
    """Make a series for each family, type, severity or source, or for each value of another column.
    `all` makes one series [default: all]."""
    where: str | Iterable[str] | None
    """Count only the rows with this value. Several values for one column are alternatives; may be a
    list."""
    count: Literal["auto", "sightings", "events", "variants", "hosts"] | None
    """What is counted [default: auto]."""
    since: str | date | None
    """Hide the days before this one. Forecasts and alerts still learn from them."""
    until: str | date | None
    """Ignore the days after this one."""
    source: str | Iterable[str] | None
    """Count only these sources."""
    name: str | Iterable[str] | None
    """Count only these families or types."""
    kind: str | Iterable[str] | None
    """Add up these kinds of indicator: sample, url, domain, address, or all."""
    severities: StrPath | Frame | None
    """A table with the columns `type,severity`, to replace the built-in one."""
    aliases: StrPath | Iterable[StrPath] | None
    """A file of family aliases: lines of `alias,family`, an AVClass file or a MISP galaxy; may be a
    list."""
    engine: str | None
    """Use the detection names of this antivirus engine, instead of a vote of all engines."""
    date_column: str | None
    """The column of dates or times [default: found by its name or content]."""
    label_column: str | None
    """The column of families or detection names [default: found by its name]."""
    hash_column: str | None
    """The column of hashes or other indicators [default: found by its name]."""
    host_column: str | None
    """A log's column of hosts [default: found by its name, or by its internal addresses]."""
    count_column: str | None
    """The column with the number of events in each row, or `none` [default: found by its name]."""
    key_column: str | None
    """The column of event ids. Rows with the same id count once, at their earliest time."""
    timezone: str | None
    """The time zone for days, and for times written without one, such as Europe/Berlin or +02:00
    [default: the zone given to `ingest`, or UTC]."""
    date_order: Literal["day-first", "month-first"] | None
    """How to read ambiguous dates such as 01/02/2024: day-first or month-first."""


class Evaluate(Common, total=False):
    labels: StrPath | Frame | Mapping[Any, object] | None
    """The samples' families: a table keyed by file name or hash, a feed export, or VirusTotal
    reports [default: each sample's folder name]."""
    benign: StrPath | Iterable[StrPath] | None
    """Clean files. Similar samples are classified as `benign`; may be a list."""
    date_order: Literal["day-first", "month-first"] | None
    """How to read dates such as 03/04/2025: day-first or month-first."""
    files_from: StrPath | None
    """Also read the paths that this file lists, one per line or as the output of `classify`."""
    password: str | Iterable[str] | None
    """A password for archives, tried before `infected` and `malware`; may be a list."""
    read_as: Literal["raw", "executable", "bytes", "asm", "trace", "opcodes", "calls", "report"] | None
    """Read every file as raw, executable, bytes, asm, trace, opcodes, calls or report."""
    id_column: str | None
    """The table column that has sample names or hashes [default: detected]."""
    label_column: str | None
    """The table column that has the families [default: detected]."""
    date_column: str | None
    """The table column that has first-seen dates [default: detected]."""
    aliases: StrPath | Iterable[StrPath] | None
    """A file of family aliases: lines of `alias,family`, an AVClass file or a MISP galaxy; may be a
    list."""
    engine: str | None
    """Use the detection names of this antivirus engine, instead of a vote of all engines."""
    preset: Literal["best", "paper"] | None
    """Use the default method, or that of the published study [default: best]."""
    features: Literal["bytes", "byte-counts", "strings", "imports", "structure", "opcodes", "calls", "token-counts", "markov", "patterns", "sketches", "byte-markov", "byte-patterns"] | Iterable[Literal["bytes", "byte-counts", "strings", "imports", "structure", "opcodes", "calls", "token-counts", "markov", "patterns", "sketches", "byte-markov", "byte-patterns"]] | None
    """Use only these features, separated by commas: bytes, byte-counts, strings, imports,
    structure, opcodes, calls, token-counts, markov, patterns, sketches, byte-markov, byte-
    patterns."""
    n: int | None
    """The length of an n-gram, from 1 to 8 [default: 4]."""
    k: int | None
    """How many n-grams, strings or imports to select for each family. With the paper's preset, this
    is the number for all families together."""
    compare: str | Iterable[str] | None
    """Feature sets to compare, separated by commas. `+` joins features into one set, as in
    markov,patterns,opcodes+markov,all."""
    same_samples: bool | None
    """Train and test only on the samples that have every one of the feature sets."""
    learner: Literal["blend", "gradient-boosting", "extra-trees", "nearest-neighbours", "j48", "boosted-j48", "bagged-j48", "naive-bayes", "boosted-naive-bayes", "bagged-naive-bayes", "svm", "boosted-svm", "bagged-svm"] | Iterable[Literal["blend", "gradient-boosting", "extra-trees", "nearest-neighbours", "j48", "boosted-j48", "bagged-j48", "naive-bayes", "boosted-naive-bayes", "bagged-naive-bayes", "svm", "boosted-svm", "bagged-svm"]] | None
    """Learners to compare, separated by commas and named as for `train` [default: blend; the
    study's nine under the paper's preset]."""
    split: Literal["folds", "time"] | None
    """How to split the samples into training and test sets [default: folds]."""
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
    """Samples whose n-grams overlap this much are near-duplicates, and stay in one fold to prevent
    leakage. It goes from 0.7 to 1, and 1 groups only identical samples [default: 0.8]."""
    unseen: bool | None
    """Also run an open-set test: leave families out of training, and measure how many of their
    samples are classified as `unknown`."""
    refuse: float | None
    """Abstain by novelty alone, on this share of the samples of known families, as in
    `classify`."""
    precision: float | None
    """The target share of correct family names, as in `classify`."""
    html: StrPath | None
    """Also write the figures and their charts as one HTML page."""
    predictions: StrPath | None
    """Also write each test sample's fold and prediction as CSV."""
    force: bool | None
    """Overwrite an output file even if malcast did not write it."""


class Features(Common, total=False):
    model: StrPath | None
    """Use this model's features instead of selecting new ones. The samples then need no labels."""
    labels: StrPath | Frame | Mapping[Any, object] | None
    """The samples' families: a table keyed by file name or hash, a feed export, or VirusTotal
    reports [default: each sample's folder name]."""
    benign: StrPath | Iterable[StrPath] | None
    """Clean files. Similar samples are classified as `benign`; may be a list."""
    date_order: Literal["day-first", "month-first"] | None
    """How to read dates such as 03/04/2025: day-first or month-first."""
    files_from: StrPath | None
    """Also read the paths that this file lists, one per line or as the output of `classify`."""
    password: str | Iterable[str] | None
    """A password for archives, tried before `infected` and `malware`; may be a list."""
    read_as: Literal["raw", "executable", "bytes", "asm", "trace", "opcodes", "calls", "report"] | None
    """Read every file as raw, executable, bytes, asm, trace, opcodes, calls or report."""
    id_column: str | None
    """The table column that has sample names or hashes [default: detected]."""
    label_column: str | None
    """The table column that has the families [default: detected]."""
    date_column: str | None
    """The table column that has first-seen dates [default: detected]."""
    aliases: StrPath | Iterable[StrPath] | None
    """A file of family aliases: lines of `alias,family`, an AVClass file or a MISP galaxy; may be a
    list."""
    engine: str | None
    """Use the detection names of this antivirus engine, instead of a vote of all engines."""
    preset: Literal["best", "paper"] | None
    """Use the default method, or that of the published study [default: best]."""
    features: Literal["bytes", "byte-counts", "strings", "imports", "structure", "opcodes", "calls", "token-counts", "markov", "patterns", "sketches", "byte-markov", "byte-patterns"] | Iterable[Literal["bytes", "byte-counts", "strings", "imports", "structure", "opcodes", "calls", "token-counts", "markov", "patterns", "sketches", "byte-markov", "byte-patterns"]] | None
    """Use only these features, separated by commas: bytes, byte-counts, strings, imports,
    structure, opcodes, calls, token-counts, markov, patterns, sketches, byte-markov, byte-
    patterns."""
    n: int | None
    """The length of an n-gram, from 1 to 8 [default: 4]."""
    k: int | None
    """How many n-grams, strings or imports to select for each family. With the paper's preset, this
    is the number for all families together."""
    force: bool | None
    """Overwrite the output file even if malcast did not write it."""


class Forecast(Common, total=False):
    method: Literal["blend", "naive", "seasonal-naive", "smoothing", "autoregression", "network", "hybrid", "pooled", "select"] | None
    """The forecasting method [default: blend]."""
    top: int | None
    """Show only the N largest series."""
    cumulative: bool | None
    """Forecast the total up to each period, with its own prediction intervals."""
    above: float | None
    """Show the probability that the count exceeds N."""
    level: float | Iterable[float] | None
    """Add prediction intervals at these levels, such as 50,99."""
    provisional: bool | None
    """In CSV, add estimates for past periods whose rows are still arriving."""
    record: bool | None
    """Save the forecast in the store, so that later runs can show how accurate it was."""
    horizon: int | None
    """The number of periods to forecast: up to a year of days, weeks or months, 8 quarters, or 5
    years [default: 4]."""
    preset: Literal["best", "paper"] | None
    """Use the default method, or the published study's neural network and grid search [default:
    best]."""
    factors: StrPath | Frame | None
    """A table of explanatory series (exogenous variables) that may improve the forecast."""
    known_ahead: str | Iterable[str] | None
    """Factors whose values are known in advance, such as a planned campaign."""
    lags: int | Iterable[int] | None
    """The number of past values that the network takes as input, from 1 to 8."""
    hidden: int | Iterable[int] | None
    """The number of hidden units."""
    activation: Literal["relu", "sigmoid", "hard-sigmoid", "softplus", "softsign"] | Iterable[Literal["relu", "sigmoid", "hard-sigmoid", "softplus", "softsign"]] | None
    """The activation function of the hidden units."""
    optimiser: Literal["adamax", "adadelta"] | Iterable[Literal["adamax", "adadelta"]] | None
    """The optimiser that trains the network."""
    rate: float | Iterable[float] | None
    """The learning rate [default: 0.002 for adamax, 1 for adadelta]."""
    starts: int | None
    """The number of random initialisations of each network [default: 4]."""
    epochs: int | None
    """The number of training epochs [default: 500]."""
    as_of: str | date | None
    """Treat this day as today. Its period is partial, and later periods are ignored."""
    outage: str | Iterable[str] | None
    """Treat these days as missing data, because nothing was collected; may be a list."""
    holidays: StrPath | Frame | None
    """A table of dates or an iCalendar file, with the past and future days on which little is
    collected."""
    db: StrPath | None
    """The store of sightings [default: MALCAST_DB, or a file in your data folder]."""
    every: Literal["day", "week", "month", "quarter", "year"] | None
    """The length of a period: day, week, month, quarter or year [default: week, or that of a table
    of counts]."""
    by: str | None
    """Make a series for each family, type, severity or source, or for each value of another column.
    `all` makes one series [default: all]."""
    where: str | Iterable[str] | None
    """Count only the rows with this value. Several values for one column are alternatives; may be a
    list."""
    count: Literal["auto", "sightings", "events", "variants", "hosts"] | None
    """What is counted [default: auto]."""
    since: str | date | None
    """Hide the days before this one. Forecasts and alerts still learn from them."""
    until: str | date | None
    """Ignore the days after this one."""
    source: str | Iterable[str] | None
    """Count only these sources."""
    name: str | Iterable[str] | None
    """Count only these families or types."""
    kind: str | Iterable[str] | None
    """Add up these kinds of indicator: sample, url, domain, address, or all."""
    severities: StrPath | Frame | None
    """A table with the columns `type,severity`, to replace the built-in one."""
    aliases: StrPath | Iterable[StrPath] | None
    """A file of family aliases: lines of `alias,family`, an AVClass file or a MISP galaxy; may be a
    list."""
    engine: str | None
    """Use the detection names of this antivirus engine, instead of a vote of all engines."""
    date_column: str | None
    """The column of dates or times [default: found by its name or content]."""
    label_column: str | None
    """The column of families or detection names [default: found by its name]."""
    hash_column: str | None
    """The column of hashes or other indicators [default: found by its name]."""
    host_column: str | None
    """A log's column of hosts [default: found by its name, or by its internal addresses]."""
    count_column: str | None
    """The column with the number of events in each row, or `none` [default: found by its name]."""
    key_column: str | None
    """The column of event ids. Rows with the same id count once, at their earliest time."""
    timezone: str | None
    """The time zone for days, and for times written without one, such as Europe/Berlin or +02:00
    [default: the zone given to `ingest`, or UTC]."""
    date_order: Literal["day-first", "month-first"] | None
    """How to read ambiguous dates such as 01/02/2024: day-first or month-first."""


class Forget(Common, total=False):
    db: StrPath | None
    """The store of sightings [default: MALCAST_DB, or a file in your data folder]."""


class Grams(Common, total=False):
    n: int | None
    """The length of an n-gram, from 1 to 8 [default: 4]."""
    k: int | None
    """How many n-grams to list [default: 500]."""
    rank: Literal["info-gain", "frequency"] | None
    """How to rank the n-grams [default: info-gain]."""
    per_family: bool | None
    """List K n-grams for each family, which is compared with all the others together."""
    of: Literal["bytes", "opcodes", "calls"] | None
    """What the n-grams are made of [default: bytes if half of the samples have them, otherwise the
    more common of opcodes and calls]."""
    memory: str | int | None
    """The memory for counting, such as 256MiB; counts that do not fit go to the temporary folder
    [default: 1.0 GiB]."""
    labels: StrPath | Frame | Mapping[Any, object] | None
    """The samples' families: a table keyed by file name or hash, a feed export, or VirusTotal
    reports [default: each sample's folder name]."""
    benign: StrPath | Iterable[StrPath] | None
    """Clean files. Similar samples are classified as `benign`; may be a list."""
    date_order: Literal["day-first", "month-first"] | None
    """How to read dates such as 03/04/2025: day-first or month-first."""
    files_from: StrPath | None
    """Also read the paths that this file lists, one per line or as the output of `classify`."""
    password: str | Iterable[str] | None
    """A password for archives, tried before `infected` and `malware`; may be a list."""
    read_as: Literal["raw", "executable", "bytes", "asm", "trace", "opcodes", "calls", "report"] | None
    """Read every file as raw, executable, bytes, asm, trace, opcodes, calls or report."""
    id_column: str | None
    """The table column that has sample names or hashes [default: detected]."""
    label_column: str | None
    """The table column that has the families [default: detected]."""
    date_column: str | None
    """The table column that has first-seen dates [default: detected]."""
    aliases: StrPath | Iterable[StrPath] | None
    """A file of family aliases: lines of `alias,family`, an AVClass file or a MISP galaxy; may be a
    list."""
    engine: str | None
    """Use the detection names of this antivirus engine, instead of a vote of all engines."""


class Ingest(Common, total=False):
    db: StrPath | None
    """The store of sightings [default: MALCAST_DB, or a file in your data folder]."""
    source: str | None
    """The source name to store the sightings under [default: the feed's name, or a table's file
    name without its date]."""
    seen: str | date | None
    """Use this date for sightings that have none."""
    date_column: str | None
    """The column of dates or times [default: found by its name or content]."""
    label_column: str | None
    """The column of families or detection names [default: found by its name]."""
    hash_column: str | None
    """The column of hashes or other indicators [default: found by its name]."""
    host_column: str | None
    """A log's column of hosts [default: found by its name, or by its internal addresses]."""
    count_column: str | None
    """The column with the number of events in each row, or `none` [default: found by its name]."""
    key_column: str | None
    """The column of event ids. Rows with the same id count once, at their earliest time."""
    timezone: str | None
    """The time zone for days, and for times written without one, such as Europe/Berlin or +02:00
    [default: the zone given to `ingest`, or UTC]."""
    date_order: Literal["day-first", "month-first"] | None
    """How to read ambiguous dates such as 01/02/2024: day-first or month-first."""


class Inspect(Common, total=False):
    files_from: StrPath | None
    """Also read the paths that this file lists, one per line or as the output of `classify`."""
    password: str | Iterable[str] | None
    """A password for archives, tried before `infected` and `malware`; may be a list."""
    read_as: Literal["raw", "executable", "bytes", "asm", "trace", "opcodes", "calls", "report"] | None
    """Read every file as raw, executable, bytes, asm, trace, opcodes, calls or report."""
    id_column: str | None
    """The table column that has sample names or hashes [default: detected]."""
    label_column: str | None
    """The table column that has the families [default: detected]."""
    date_column: str | None
    """The table column that has first-seen dates [default: detected]."""


class Report(Common, total=False):
    title: str | None
    """The page's heading [default: Malware outlook]."""
    method: Literal["blend", "naive", "seasonal-naive", "smoothing", "autoregression", "network", "hybrid", "pooled", "select"] | None
    """The forecasting method [default: blend]."""
    top: int | None
    """Show only the N largest series."""
    cumulative: bool | None
    """Forecast the total up to each period, with its own prediction intervals."""
    above: float | None
    """Show the probability that the count exceeds N."""
    level: float | Iterable[float] | None
    """Add prediction intervals at these levels, such as 50,99."""
    provisional: bool | None
    """In CSV, add estimates for past periods whose rows are still arriving."""
    record: bool | None
    """Save the forecast in the store, so that later runs can show how accurate it was."""
    horizon: int | None
    """The number of periods to forecast: up to a year of days, weeks or months, 8 quarters, or 5
    years [default: 4]."""
    preset: Literal["best", "paper"] | None
    """Use the default method, or the published study's neural network and grid search [default:
    best]."""
    factors: StrPath | Frame | None
    """A table of explanatory series (exogenous variables) that may improve the forecast."""
    known_ahead: str | Iterable[str] | None
    """Factors whose values are known in advance, such as a planned campaign."""
    lags: int | Iterable[int] | None
    """The number of past values that the network takes as input, from 1 to 8."""
    hidden: int | Iterable[int] | None
    """The number of hidden units."""
    activation: Literal["relu", "sigmoid", "hard-sigmoid", "softplus", "softsign"] | Iterable[Literal["relu", "sigmoid", "hard-sigmoid", "softplus", "softsign"]] | None
    """The activation function of the hidden units."""
    optimiser: Literal["adamax", "adadelta"] | Iterable[Literal["adamax", "adadelta"]] | None
    """The optimiser that trains the network."""
    rate: float | Iterable[float] | None
    """The learning rate [default: 0.002 for adamax, 1 for adadelta]."""
    starts: int | None
    """The number of random initialisations of each network [default: 4]."""
    epochs: int | None
    """The number of training epochs [default: 500]."""
    as_of: str | date | None
    """Treat this day as today. Its period is partial, and later periods are ignored."""
    outage: str | Iterable[str] | None
    """Treat these days as missing data, because nothing was collected; may be a list."""
    holidays: StrPath | Frame | None
    """A table of dates or an iCalendar file, with the past and future days on which little is
    collected."""
    db: StrPath | None
    """The store of sightings [default: MALCAST_DB, or a file in your data folder]."""
    every: Literal["day", "week", "month", "quarter", "year"] | None
    """The length of a period: day, week, month, quarter or year [default: week, or that of a table
    of counts]."""
    by: str | None
    """Make a series for each family, type, severity or source, or for each value of another column.
    `all` makes one series [default: all]."""
    where: str | Iterable[str] | None
    """Count only the rows with this value. Several values for one column are alternatives; may be a
    list."""
    count: Literal["auto", "sightings", "events", "variants", "hosts"] | None
    """What is counted [default: auto]."""
    since: str | date | None
    """Hide the days before this one. Forecasts and alerts still learn from them."""
    until: str | date | None
    """Ignore the days after this one."""
    source: str | Iterable[str] | None
    """Count only these sources."""
    name: str | Iterable[str] | None
    """Count only these families or types."""
    kind: str | Iterable[str] | None
    """Add up these kinds of indicator: sample, url, domain, address, or all."""
    severities: StrPath | Frame | None
    """A table with the columns `type,severity`, to replace the built-in one."""
    aliases: StrPath | Iterable[StrPath] | None
    """A file of family aliases: lines of `alias,family`, an AVClass file or a MISP galaxy; may be a
    list."""
    engine: str | None
    """Use the detection names of this antivirus engine, instead of a vote of all engines."""
    date_column: str | None
    """The column of dates or times [default: found by its name or content]."""
    label_column: str | None
    """The column of families or detection names [default: found by its name]."""
    hash_column: str | None
    """The column of hashes or other indicators [default: found by its name]."""
    host_column: str | None
    """A log's column of hosts [default: found by its name, or by its internal addresses]."""
    count_column: str | None
    """The column with the number of events in each row, or `none` [default: found by its name]."""
    key_column: str | None
    """The column of event ids. Rows with the same id count once, at their earliest time."""
    timezone: str | None
    """The time zone for days, and for times written without one, such as Europe/Berlin or +02:00
    [default: the zone given to `ingest`, or UTC]."""
    date_order: Literal["day-first", "month-first"] | None
    """How to read ambiguous dates such as 01/02/2024: day-first or month-first."""
    force: bool | None
    """Replace the output even if it is not an earlier one of malcast's."""


class Rules(Common, total=False):
    labels: StrPath | Frame | Mapping[Any, object] | None
    """The samples' families: a table keyed by file name or hash, a feed export, or VirusTotal
    reports [default: each sample's folder name]."""
    benign: StrPath | Iterable[StrPath] | None
    """Clean files. Similar samples are classified as `benign`; may be a list."""
    date_order: Literal["day-first", "month-first"] | None
    """How to read dates such as 03/04/2025: day-first or month-first."""
    files_from: StrPath | None
    """Also read the paths that this file lists, one per line or as the output of `classify`."""
    password: str | Iterable[str] | None
    """A password for archives, tried before `infected` and `malware`; may be a list."""
    read_as: Literal["raw", "executable", "bytes", "asm", "trace", "opcodes", "calls", "report"] | None
    """Read every file as raw, executable, bytes, asm, trace, opcodes, calls or report."""
    id_column: str | None
    """The table column that has sample names or hashes [default: detected]."""
    label_column: str | None
    """The table column that has the families [default: detected]."""
    date_column: str | None
    """The table column that has first-seen dates [default: detected]."""
    aliases: StrPath | Iterable[StrPath] | None
    """A file of family aliases: lines of `alias,family`, an AVClass file or a MISP galaxy; may be a
    list."""
    engine: str | None
    """Use the detection names of this antivirus engine, instead of a vote of all engines."""
    family: str | Iterable[str] | None
    """Write a rule only for this family or cluster, and test it on the others; may be a list. For a
    single sample, the name that its rule gets."""
    force: bool | None
    """Overwrite the output file even if malcast did not write it."""


class Sightings(Common, total=False):
    series: str | None
    """List only this series. Without `by`, give the name of a family."""
    period: str | date | None
    """List only the period that contains this day."""
    sources: bool | None
    """List the store's sources, with their dates and columns."""
    db: StrPath | None
    """The store of sightings [default: MALCAST_DB, or a file in your data folder]."""
    every: Literal["day", "week", "month", "quarter", "year"] | None
    """The length of a period: day, week, month, quarter or year [default: week, or that of a table
    of counts]."""
    by: str | None
    """Make a series for each family, type, severity or source, or for each value of another column.
    `all` makes one series [default: all]."""
    where: str | Iterable[str] | None
    """Count only the rows with this value. Several values for one column are alternatives; may be a
    list."""
    count: Literal["auto", "sightings", "events", "variants", "hosts"] | None
    """What is counted [default: auto]."""
    since: str | date | None
    """Hide the days before this one. Forecasts and alerts still learn from them."""
    until: str | date | None
    """Ignore the days after this one."""
    source: str | Iterable[str] | None
    """Count only these sources."""
    name: str | Iterable[str] | None
    """Count only these families or types."""
    kind: str | Iterable[str] | None
    """Add up these kinds of indicator: sample, url, domain, address, or all."""
    severities: StrPath | Frame | None
    """A table with the columns `type,severity`, to replace the built-in one."""
    aliases: StrPath | Iterable[StrPath] | None
    """A file of family aliases: lines of `alias,family`, an AVClass file or a MISP galaxy; may be a
    list."""
    engine: str | None
    """Use the detection names of this antivirus engine, instead of a vote of all engines."""
    date_column: str | None
    """The column of dates or times [default: found by its name or content]."""
    label_column: str | None
    """The column of families or detection names [default: found by its name]."""
    hash_column: str | None
    """The column of hashes or other indicators [default: found by its name]."""
    host_column: str | None
    """A log's column of hosts [default: found by its name, or by its internal addresses]."""
    count_column: str | None
    """The column with the number of events in each row, or `none` [default: found by its name]."""
    key_column: str | None
    """The column of event ids. Rows with the same id count once, at their earliest time."""
    timezone: str | None
    """The time zone for days, and for times written without one, such as Europe/Berlin or +02:00
    [default: the zone given to `ingest`, or UTC]."""
    date_order: Literal["day-first", "month-first"] | None
    """How to read ambiguous dates such as 01/02/2024: day-first or month-first."""
    as_of: str | date | None
    """Treat this day as today, so that its period is partial [default: the time of the export, or
    of the last sighting]."""


class Similar(Common, total=False):
    top: int | None
    """How many training samples to list for each sample, up to 1000 [default: 5]."""
    files_from: StrPath | None
    """Also read the paths that this file lists, one per line or as the output of `classify`."""
    password: str | Iterable[str] | None
    """A password for archives, tried before `infected` and `malware`; may be a list."""
    read_as: Literal["raw", "executable", "bytes", "asm", "trace", "opcodes", "calls", "report"] | None
    """Read every file as raw, executable, bytes, asm, trace, opcodes, calls or report."""
    id_column: str | None
    """The table column that has sample names or hashes [default: detected]."""
    label_column: str | None
    """The table column that has the families [default: detected]."""
    date_column: str | None
    """The table column that has first-seen dates [default: detected]."""


class Train(Common, total=False):
    labels: StrPath | Frame | Mapping[Any, object] | None
    """The samples' families: a table keyed by file name or hash, a feed export, or VirusTotal
    reports [default: each sample's folder name]."""
    benign: StrPath | Iterable[StrPath] | None
    """Clean files. Similar samples are classified as `benign`; may be a list."""
    date_order: Literal["day-first", "month-first"] | None
    """How to read dates such as 03/04/2025: day-first or month-first."""
    files_from: StrPath | None
    """Also read the paths that this file lists, one per line or as the output of `classify`."""
    password: str | Iterable[str] | None
    """A password for archives, tried before `infected` and `malware`; may be a list."""
    read_as: Literal["raw", "executable", "bytes", "asm", "trace", "opcodes", "calls", "report"] | None
    """Read every file as raw, executable, bytes, asm, trace, opcodes, calls or report."""
    id_column: str | None
    """The table column that has sample names or hashes [default: detected]."""
    label_column: str | None
    """The table column that has the families [default: detected]."""
    date_column: str | None
    """The table column that has first-seen dates [default: detected]."""
    aliases: StrPath | Iterable[StrPath] | None
    """A file of family aliases: lines of `alias,family`, an AVClass file or a MISP galaxy; may be a
    list."""
    engine: str | None
    """Use the detection names of this antivirus engine, instead of a vote of all engines."""
    preset: Literal["best", "paper"] | None
    """Use the default method, or that of the published study [default: best]."""
    features: Literal["bytes", "byte-counts", "strings", "imports", "structure", "opcodes", "calls", "token-counts", "markov", "patterns", "sketches", "byte-markov", "byte-patterns"] | Iterable[Literal["bytes", "byte-counts", "strings", "imports", "structure", "opcodes", "calls", "token-counts", "markov", "patterns", "sketches", "byte-markov", "byte-patterns"]] | None
    """Use only these features, separated by commas: bytes, byte-counts, strings, imports,
    structure, opcodes, calls, token-counts, markov, patterns, sketches, byte-markov, byte-
    patterns."""
    n: int | None
    """The length of an n-gram, from 1 to 8 [default: 4]."""
    k: int | None
    """How many n-grams, strings or imports to select for each family. With the paper's preset, this
    is the number for all families together."""
    learner: Literal["blend", "gradient-boosting", "extra-trees", "nearest-neighbours", "j48", "boosted-j48", "bagged-j48", "naive-bayes", "boosted-naive-bayes", "bagged-naive-bayes", "svm", "boosted-svm", "bagged-svm"] | None
    """The classifier: blend (an ensemble), gradient-boosting, extra-trees, nearest-neighbours, j48,
    naive-bayes or svm. The last three also take the prefix boosted- or bagged- [default: blend; svm
    under the paper's preset]."""


class Update(Common, total=False):
    add: StrPath | Iterable[StrPath] | Frame | None
    """Add labelled samples, as `train` takes them, or the samples of another model; may be a
    list."""
    family: str | None
    """Label all the added samples with this family."""
    remove: str | Iterable[str] | None
    """Remove a family, or a training sample by its SHA-256 or name; may be a list."""
    rename: str | Iterable[str] | None
    """Rename a family. If the new name is already in use, the two families are merged; may be a
    list."""
    labels: StrPath | Frame | Mapping[Any, object] | None
    """The samples' families: a table keyed by file name or hash, a feed export, or VirusTotal
    reports [default: each sample's folder name]."""
    benign: StrPath | Iterable[StrPath] | None
    """Clean files. Similar samples are classified as `benign`; may be a list."""
    date_order: Literal["day-first", "month-first"] | None
    """How to read dates such as 03/04/2025: day-first or month-first."""
    files_from: StrPath | None
    """Also read the paths that this file lists, one per line or as the output of `classify`."""
    password: str | Iterable[str] | None
    """A password for archives, tried before `infected` and `malware`; may be a list."""
    read_as: Literal["raw", "executable", "bytes", "asm", "trace", "opcodes", "calls", "report"] | None
    """Read every file as raw, executable, bytes, asm, trace, opcodes, calls or report."""
    id_column: str | None
    """The table column that has sample names or hashes [default: detected]."""
    label_column: str | None
    """The table column that has the families [default: detected]."""
    date_column: str | None
    """The table column that has first-seen dates [default: detected]."""
    aliases: StrPath | Iterable[StrPath] | None
    """A file of family aliases: lines of `alias,family`, an AVClass file or a MISP galaxy; may be a
    list."""
    engine: str | None
    """Use the detection names of this antivirus engine, instead of a vote of all engines."""
