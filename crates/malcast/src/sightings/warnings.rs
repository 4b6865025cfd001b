//! What the user should know of an import or a count, in words.

use jiff::Timestamp;
use malcast_feeds::{MAX_COLUMNS, MAX_VALUE_BYTES, Reading, Seconds, join_spans};
use malcast_series::{day_of, listed};
use malcast_store::{Count, Imported, Tally, Unmatched};
use malcast_table::{name_letters, quoted};

use crate::Outcome;

/// Unreadable records that are named for one file; the rest are counted.
const NAMED_FAULTS: usize = 20;
/// Names that are offered in place of one that matches nothing.
const OFFERED_NAMES: usize = 12;

/// The records of a file that could not be read, each with its line.
pub(super) fn faults(file: &str, reading: &Reading) -> Vec<crate::Unreadable> {
    let named = reading
        .faults
        .iter()
        .take(NAMED_FAULTS)
        .map(|(line, cause)| format!("{file}, line {line}: {cause}"));
    let more = reading.unreadable.saturating_sub(NAMED_FAULTS as u64);
    named
        .chain((more > 0).then(|| format!("{file}: {more} more records")))
        .map(|message| crate::Unreadable::new(file, crate::Fault::Malformed, message))
        .collect()
}

pub(super) fn on_import(
    file: &str,
    Imported {
        reading,
        changes,
        gap,
        similar,
        ..
    }: &Imported,
) -> Outcome<()> {
    let source = &reading.source;
    let too_long = format!(
        "values are longer than {MAX_VALUE_BYTES} bytes and are not stored; their rows still count"
    );
    let counted = [
        (
            reading.undated,
            "sightings have no date, so only their labels are used until another source dates them; to count them now, give a date with --seen",
        ),
        (
            reading.dated_by_scan,
            "reports have no date of first submission, so the date of their scan is used",
        ),
        (
            reading.in_future,
            "sightings are dated in the future; check their dates, and this machine's clock",
        ),
        (reading.long_values, &too_long),
        (
            reading.without_count,
            "rows have no count, so each is counted as one event",
        ),
        (
            changes.conflicts,
            "samples or indicators have two labels in this source, so the first in alphabetical order is used; correct the table, and ingest it again",
        ),
    ];
    let mut warnings: Vec<_> = counted
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{file}: {count} {what}"))
        .collect();
    if let Some(span) = reading.span.filter(|_| reading.has_older_entries) {
        let start = day_of(span.start);
        warnings.push(format!("{file}: this feed drops old entries, so it is complete only from {start}; earlier periods are partial, and forecasts ignore them"));
    }
    if reading.has_lost_columns {
        warnings.push(format!(
            "{file}: only the first {MAX_COLUMNS} columns are kept for --by and --where"
        ));
    }
    if let [before, after, ..] = join_spans(&reading.runs)[..] {
        let (from, to) = (day_of(before.end), day_of(after.start));
        warnings.push(format!("{file}: there is no row between {from} and {to}, so that time counts as missing and not as zero; if that is unexpected, check the years of the nearby rows"));
    }
    for other in similar {
        warnings.push(format!("{file}: the source {other} has the same rows, and both are counted; if they are one table, `malcast forget {source}` and ingest this file with --source {other}"));
    }
    if let Some((from, to)) = gap {
        let (from, to) = (minute(*from), minute(*to));
        warnings.push(format!("{file}: no export of {source} covers {from} to {to} UTC; that gap counts as missing, not as zero, until you ingest an export that covers it"));
    }
    Outcome {
        value: (),
        warnings,
        unreadable: faults(file, reading),
    }
}

/// What a count leaves out.
pub(super) fn on_tally(tally: &Tally, asked: Count) -> Vec<String> {
    let (undated, undecided) = match tally.counted {
        Count::Events | Count::Hosts => ("rows have no date", "events have no host"),
        _ => (
            "samples or indicators have no date from any source",
            "samples or indicators have neither a named variant nor a TLSH",
        ),
    };
    let left_out = [(tally.undated, undated), (tally.undecided, undecided)].into_iter();
    let left_out = left_out.filter(|(count, _)| *count > 0);
    let mut warnings: Vec<_> = left_out
        .map(|(count, why)| format!("{count} {why}, and are not counted"))
        .collect();
    if asked == Count::Auto && !tally.left_out.is_empty() {
        let sources = listed(&tally.left_out);
        warnings.push(format!("only the events of logs are counted, and not the sightings of {sources}; to count those, give --source or --count sightings"));
    }
    warnings
}

/// The filters' values that match nothing, and values that would: first those that start most alike.
pub(super) fn unmatched(tally: &Tally) -> impl Iterator<Item = String> {
    let offering = tally.unmatched.iter().filter(|one| !one.present.is_empty());
    offering.map(|Unmatched { column, values, present }| {
        let mut present: Vec<&str> = present.iter().map(String::as_str).collect();
        present.sort_by_cached_key(|name| {
            let pairs = name_letters(name).zip(name_letters(&values[0]));
            std::cmp::Reverse(pairs.take_while(|(one, other)| one == other).count())
        });
        if present.len() > OFFERED_NAMES {
            present.splice(OFFERED_NAMES.., ["…"]);
        }
        let absent: Vec<_> = values.iter().map(|name| quoted(name)).collect();
        let (absent, present) = (absent.join(", "), present.join(", "));
        match column {
            None => format!("--name {absent} matches no family or type of the selected sightings; the names are: {present}"),
            Some(column) => format!("--where: no row has the {column} {absent}; the values are: {present}"),
        }
    })
}

fn minute(time: Seconds) -> String {
    Timestamp::from_second(time)
        .unwrap_or_default()
        .strftime("%F %R")
        .to_string()
}
