//! Daily counts become series on a calendar, with how well each period was covered.

use jiff::civil::Date;
use malcast_feeds::{DAY, Kind, Seconds};
use malcast_forecast::{Break, Calendar, Frequency, Role, TOTAL};
use malcast_store::{Coverage, Covered, SourceChange};

use super::{Selection, day_of, start_of};
use crate::coverage::{kind_name, whole_periods};
use crate::{Error, Result};

/// The most counts (series times periods) of one result.
const MAX_COUNTS: usize = 20_000_000;

/// Series of some kinds, added up, from the first period with a sighting or collection to the last.
pub struct Grid {
    pub calendar: Calendar,
    pub coverage: Coverage,
    /// For each period.
    pub covered: Vec<Covered>,
    /// The kind that is counted, unless several are added up.
    pub kind: Option<&'static str>,
    /// The largest first, and the unlabelled last.
    pub series: Vec<GridSeries>,
    /// The total, where it is not the sum of the series: a host may be in several.
    pub total: Option<GridSeries>,
    /// Where a source joins or leaves.
    pub breaks: Vec<Break>,
    /// The periods that still wait for names, where the series cannot show it.
    pub provisional: Vec<Date>,
    first_day: i32,
    /// The period of each day from the first.
    periods: Vec<usize>,
}

/// One series of a [`Grid`].
#[derive(Debug, Clone, PartialEq)]
pub struct GridSeries {
    pub name: String,
    pub role: Role,
    /// For each period.
    pub counts: Vec<u64>,
}

impl Grid {
    /// `None` if these kinds have no sightings.
    pub fn new(selection: &Selection, kinds: &[Kind], every: Frequency) -> Result<Option<Self>> {
        let runs_to = selection.as_of.map(start_of);
        let coverage = Coverage::new(&selection.tally, kinds, runs_to);
        let days = selection
            .counts(kinds)
            .map(|count| Seconds::from(count.day) * DAY);
        let Some((first, last)) = days.clone().min().zip(days.max()) else {
            return Ok(None);
        };
        let (start, end) = coverage.extent().unwrap_or((first, last));
        let (first, last) = (
            first.min(start.max(selection.time.start)),
            last.max(end.min(selection.time.end - 1)),
        );

        let calendar = Calendar::around(every, day_of(first));
        let days = first.div_euclid(DAY)..=last.div_euclid(DAY);
        let periods: Vec<_> = days
            .clone()
            .map(|day| calendar.offset(day_of(day * DAY)) as usize)
            .collect();
        // The day of `--as-of` is still running.
        let covered_time =
            selection.time.start..runs_to.unwrap_or(Seconds::MAX).min(selection.time.end);
        let state = |period| {
            let time = start_of(calendar.period(period))..start_of(calendar.period(period + 1));
            match coverage.of(&time) {
                Covered::Wholly
                    if time.start < covered_time.start || covered_time.end < time.end =>
                {
                    Covered::Partly
                }
                state => state,
            }
        };
        let covered = (0..periods.last().map_or(0, |last| last + 1))
            .map(state)
            .collect();
        let mut grid = Self {
            calendar,
            coverage,
            covered,
            // Events are of no kind, unless one is asked for.
            kind: kind_name(if selection.tally.counted.is_of_events() {
                &selection.kinds
            } else {
                kinds
            }),
            total: None,
            series: Vec::new(),
            breaks: Vec::new(),
            provisional: Vec::new(),
            first_day: *days.start() as i32,
            periods,
        };
        grid.fill(selection, kinds)?;
        grid.provisional = selection.provisional(kinds, &grid);
        grid.breaks = grid
            .source_changes()
            .map(|(period, source_change)| {
                selection.to_break(kinds, calendar.period(period), source_change)
            })
            .collect();
        Ok(Some(grid))
    }

    /// The sources that join or leave between whole periods, each with the first period it changes.
    pub fn source_changes(&self) -> impl Iterator<Item = (usize, SourceChange)> {
        let (first, last) = whole_periods(&self.covered).unwrap_or_default();
        let period_of = |source_change: SourceChange| {
            self.calendar.offset(day_of(
                source_change.time + Seconds::from(!source_change.joins),
            ))
        };
        // A source that comes and goes within one period spoils that period, and no more.
        let lasting = self
            .coverage
            .source_changes()
            .filter(|&[joining, leaving]| period_of(joining) < period_of(leaving));
        let placed = lasting.flatten().filter_map(|source_change| {
            Some((
                usize::try_from(period_of(source_change)).ok()?,
                source_change,
            ))
        });
        let mut breaks: Vec<_> = placed
            .filter(|(period, _)| (first + 1..=last).contains(period))
            .collect();
        breaks.sort();
        breaks.into_iter()
    }

    fn fill(&mut self, selection: &Selection, kinds: &[Kind]) -> Result<()> {
        let (series, periods) = (selection.tally.series.len(), self.covered.len());
        if series.saturating_mul(periods) > MAX_COUNTS {
            return Err(Error::Usage(format!(
                "{series} series of {periods} periods are over the limit of {MAX_COUNTS} counts; narrow them with --name, --where or a longer --every"
            )));
        }
        let mut table = vec![Vec::new(); series];
        for count in selection.counts(kinds) {
            let counts = &mut table[count.series as usize];
            counts.resize(periods, 0);
            counts[self.periods[(count.day - self.first_day) as usize]] += count.count;
        }
        for count in selection
            .tally
            .totals
            .iter()
            .filter(|count| kinds.contains(&count.kind))
        {
            let total = self.total.get_or_insert_with(|| GridSeries {
                name: TOTAL.to_owned(),
                role: Role::Total,
                counts: vec![0; periods],
            });
            total.counts[self.periods[(count.day - self.first_day) as usize]] += count.count;
        }
        let present = (0..).zip(table).filter(|(_, counts)| !counts.is_empty());
        self.series = present
            .map(|(series, counts)| {
                let (name, role) = selection.name_and_role(series);
                GridSeries { name, role, counts }
            })
            .collect();
        self.series.sort_by_cached_key(|series| {
            (
                series.role == Role::Unlabelled,
                std::cmp::Reverse(series.counts.iter().sum::<u64>()),
                series.name.clone(),
            )
        });
        Ok(())
    }
}
