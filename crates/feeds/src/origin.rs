//! Where a file comes from, and the time that it covers completely.

use crate::Seconds;

/// The seconds of a day.
pub const DAY: Seconds = 86_400;
/// The longest time between two exports of a feed that is no gap in collection.
pub const EXPORT_SLACK: Seconds = 3 * 3600;
/// Four weeks: longer than a holiday, and no longer than a month whose file is missing.
const LEAST_GAP_DAYS: i64 = 28;
const GAP_TIMES_USUAL: i64 = 7;
/// The source that holds malcast's own verdicts.
pub const VERDICTS: &str = "verdicts";

/// A time in which a source reported everything that it saw.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub start: Seconds,
    pub end: Seconds,
    pub gathering: CollectionMode,
}

/// How a file was put together.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum CollectionMode {
    /// A feed's export of a stretch of time.
    Export,
    /// A user's table. Its spans are its runs of days with rows.
    Table,
    /// Events, reports and answers to searches.
    Loose,
}

impl CollectionMode {
    /// Every one, each at the place of its number.
    pub const ALL: [Self; 3] = [Self::Export, Self::Table, Self::Loose];
}

/// Joins the spans of one source, which are in order, wherever the time between them is no gap.
///
/// Between a feed's exports, any time over [`EXPORT_SLACK`] is a gap. In a table, a gap is a silence
/// of four weeks or more that is also seven times as long as nine in ten of its
/// waits from one day with rows to the next. That depends on the rows alone, and not on their files.
pub fn join_spans(spans: &[Span]) -> Vec<Span> {
    let day = |time: Seconds| time.div_euclid(DAY);
    let join = |spans: &[Span], is_gap: &dyn Fn(&Span, &Span) -> bool| {
        let mut joined: Vec<Span> = Vec::new();
        for span in spans {
            match joined.last_mut() {
                Some(last) if !is_gap(last, span) => last.end = last.end.max(span.end),
                _ => joined.push(*span),
            }
        }
        joined
    };
    match spans.first().map(|span| span.gathering) {
        None | Some(CollectionMode::Loose) => return join(spans, &|_, _| false),
        Some(CollectionMode::Export) => {
            return join(spans, &|last, next| next.start - last.end > EXPORT_SLACK);
        }
        Some(CollectionMode::Table) => {}
    }
    let wait = |last: &Span, next: &Span| day(next.start) - day(last.end);
    let mut runs = join(spans, &|last, next| wait(last, next) > 1);
    // A table is taken to begin with a whole day.
    runs.iter_mut()
        .for_each(|run| run.start = day(run.start) * DAY);
    let mut waits: Vec<_> = runs.windows(2).map(|two| wait(&two[0], &two[1])).collect();
    waits.sort_unstable_by_key(|wait| std::cmp::Reverse(*wait));
    let waits_of_one_day: i64 = runs.iter().map(|run| day(run.end) - day(run.start)).sum();
    let tenth = (waits.len() + waits_of_one_day.max(0) as usize) / 10;
    let longest_silence = LEAST_GAP_DAYS.max(GAP_TIMES_USUAL * waits.get(tenth).unwrap_or(&1));
    join(&runs, &|last, next| wait(last, next) > longest_silence)
}

#[derive(Debug, Clone)]
pub(crate) struct Origin {
    pub source: String,
    pub format: &'static str,
    pub gathering: CollectionMode,
    /// The age past which the feed drops entries.
    pub window: Option<Seconds>,
    /// When the window opens, if the entries show it: older ones are listed only for being seen again.
    pub opens: Option<Seconds>,
}

impl Origin {
    pub fn new(source: &str, format: &'static str, gathering: CollectionMode) -> Self {
        Self {
            source: source.to_owned(),
            format,
            gathering,
            window: None,
            opens: None,
        }
    }

    /// The span of a file whose sightings run from `first` to `last`.
    pub fn span(&self, first: Seconds, last: Seconds, exported: Option<Seconds>) -> Span {
        let end = exported.map_or(last, |exported| exported.max(last));
        let first = self.opens.map_or(first, |opens| opens.clamp(first, last));
        // A short export is cut to the hour; anything else is taken to begin with a whole day.
        let is_short = self.gathering == CollectionMode::Export && end - first < 14 * DAY;
        let start = first - first.rem_euclid(if is_short { 3600 } else { DAY });
        Span {
            start: self.window.map_or(start, |window| start.max(end - window)),
            end,
            gathering: self.gathering,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gaps(days: impl IntoIterator<Item = i64>) -> usize {
        let span = |day| Span {
            start: day * DAY + 60,
            end: day * DAY + 60,
            gathering: CollectionMode::Table,
        };
        join_spans(&days.into_iter().map(span).collect::<Vec<_>>()).len() - 1
    }

    #[test]
    fn only_a_long_and_unusual_silence_in_a_table_is_a_gap() {
        let working_days = |days: std::ops::Range<i64>| days.filter(|day| day % 7 < 5);
        assert_eq!(gaps(working_days(0..60).chain(working_days(81..140))), 0);
        assert_eq!(gaps(working_days(0..60).chain(working_days(88..140))), 1);
        assert_eq!(gaps([-7300, -300].into_iter().chain(0..30)), 2);
        assert_eq!(gaps((0..3000).step_by(31)), 0);
        assert_eq!(gaps((0..3000).filter(|day| day % 60 < 3)), 0);
        assert_eq!(gaps([-300, 0, 1]), 0);
    }
}
