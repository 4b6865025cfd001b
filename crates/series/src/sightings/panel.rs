//! Sightings as the panel that forecasts, backtests and alerts work on.

use std::collections::BTreeSet;
use std::ops::Range;

use jiff::civil::Date;
use malcast_feeds::{DAY, Kind};
use malcast_forecast::{
    Break, Calendar, Change, Days, Frequency, Panel, Reported, Series, TOTAL, is_unusual_share,
};
use malcast_store::{Count, SourceChange};

use super::{Grid, GridSeries, Selection, day_of};
use crate::coverage::{commonest_kind, covered_panel, whole_periods};
use crate::{Error, Result};

impl Selection {
    /// The series with their total; `None` if there is no sighting. Periods that were not wholly
    /// covered are missing, but for a last one that is still running.
    pub fn panel(
        &self,
        every: Option<Frequency>,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Panel>> {
        let kinds = match self.kinds.is_empty() {
            true => Vec::from_iter(commonest_kind(&self.kinds_present(), warnings)),
            false => self.kinds.clone(),
        };
        let mut grid = Grid::new(self, &kinds, every.unwrap_or(Frequency::Week))?;
        let is_short = |grid: &Grid| whole_periods(&grid.covered).is_none();
        // Hosts were counted once a week, and cannot be laid out by day.
        if every.is_none()
            && self.tally.counted != Count::Hosts
            && grid.as_ref().is_some_and(is_short)
        {
            warnings
                .push("the sightings do not cover a whole week, so they are counted by day".into());
            grid = Grid::new(self, &kinds, Frequency::Day)?;
        }
        let Some(mut panel) = grid.map(|grid| grid.panel()).transpose()? else {
            return Ok(None);
        };
        panel.counted = Some(self.tally.counted.name().to_owned());
        let sources = BTreeSet::from_iter(self.counts(&kinds).map(|count| count.source));
        let name = |source: u32| self.tally.sources[source as usize].name.clone();
        panel.sources = sources.into_iter().map(name).collect();
        panel.sources.sort();
        // Distinct hosts do not add up over days.
        if self.tally.counted == Count::Hosts {
            return Ok(Some(panel));
        }
        // Days that are too many for a grid leave the running period to be forecast as a whole.
        if panel.calendar.frequency != Frequency::Day
            && let Ok(Some(days)) = Grid::new(self, &kinds, Frequency::Day)
        {
            days.add_days_to(&mut panel)?;
        }
        let day = |day: i32| day_of(i64::from(day) * DAY);
        let arrivals = self
            .tally
            .arrivals
            .iter()
            .filter(|arrival| kinds.contains(&arrival.kind));
        panel.reports = arrivals
            .map(|arrival| Reported {
                day: day(arrival.day),
                known: day(arrival.known),
                count: arrival.count as f64,
            })
            .collect();
        Ok(Some(panel))
    }

    /// The periods that still wait for names. Where no name is filtered away, the forecaster sees
    /// them in the unlabelled series.
    pub(super) fn provisional(&self, kinds: &[Kind], grid: &Grid) -> Vec<Date> {
        let Some((first, last)) = whole_periods(&grid.covered).filter(|_| self.filters_names)
        else {
            return Vec::new();
        };
        let mut volumes = vec![(0.0, 0.0); last + 1];
        for volume in self
            .tally
            .volumes
            .iter()
            .filter(|volume| kinds.contains(&volume.kind))
        {
            let period = grid.calendar.index(day_of(i64::from(volume.day) * DAY));
            if let Some((unlabelled, all)) = period.and_then(|period| volumes.get_mut(period)) {
                *unlabelled += volume.unlabelled as f64;
                *all += volume.all as f64;
            }
        }
        let busy = volumes
            .into_iter()
            .enumerate()
            .skip(first)
            .filter(|(_, (_, all))| *all > 0.0);
        let (periods, shares): (Vec<_>, Vec<_>) = busy
            .map(|(period, (unlabelled, all))| (period, unlabelled / all))
            .unzip();
        let unusual = (0..shares.len()).filter(|&at| is_unusual_share(shares[at], &shares[..at]));
        unusual
            .map(|at| grid.calendar.period(periods[at]))
            .collect()
    }

    pub(super) fn to_break(
        &self,
        kinds: &[Kind],
        period: Date,
        source_change: SourceChange,
    ) -> Break {
        let fed: BTreeSet<_> = self
            .counts(kinds)
            .filter(|count| count.source as usize == source_change.source)
            .map(|count| count.series)
            .collect();
        let mut series: BTreeSet<_> = fed
            .into_iter()
            .map(|series| self.name_and_role(series).0)
            .collect();
        series.insert(TOTAL.to_owned());
        Break {
            period,
            source: self.tally.sources[source_change.source].name.clone(),
            change: if source_change.joins {
                Change::Joined
            } else {
                Change::Left
            },
            series: series.into_iter().collect(),
        }
    }
}

impl Grid {
    fn series_in(&self, periods: Range<usize>) -> Vec<Series> {
        let to_series = |series: &GridSeries| Series {
            name: series.name.clone(),
            role: series.role,
            kind: self.kind.map(str::to_owned),
            counts: series.counts[periods.clone()]
                .iter()
                .map(|&count| Some(count as f64))
                .collect(),
            days: Vec::new(),
        };
        self.total
            .iter()
            .chain(&self.series)
            .map(to_series)
            .collect()
    }

    fn panel(&self) -> Result<Panel> {
        let panel = covered_panel(
            self.calendar,
            &self.covered,
            self.series_in(0..self.covered.len()),
        )?;
        Ok(Panel {
            breaks: self.breaks.clone(),
            provisional: self.provisional.clone(),
            ..panel.ok_or_else(|| self.too_short())?
        })
    }

    /// Gives the series of a panel of longer periods their latest counts in this grid of days.
    fn add_days_to(&self, panel: &mut Panel) -> Result<()> {
        let end = whole_periods(&self.covered).map_or(0, |(_, last)| last + 1);
        let first = end.saturating_sub(panel.days_kept());
        let calendar = Calendar::new(Frequency::Day, self.calendar.period(first));
        if let Some(daily) = covered_panel(
            calendar,
            &self.covered[first..end],
            self.series_in(first..end),
        )? {
            let days = Days {
                first: daily.calendar.first,
                count: daily.complete(),
            };
            // A series without a sighting on these days is zero wherever the total is known.
            let total = daily.series.iter().find(|series| series.is_total());
            let zeros: Vec<_> = total
                .iter()
                .flat_map(|total| &total.counts)
                .map(|count| count.map(|_| 0.0))
                .collect();
            let silent = self.series.iter().map(|series| (&*series.name, &*zeros));
            let counted = daily
                .series
                .iter()
                .map(|series| (&*series.name, &*series.counts));
            panel.set_days(days, silent.chain(counted));
        }
        Ok(())
    }

    fn too_short(&self) -> Error {
        let extent = self.coverage.extent().map(|(start, end)| {
            format!(
                " (collection runs from {} to {})",
                day_of(start),
                day_of(end)
            )
        });
        let (period, extent) = (self.calendar.frequency.name(), extent.unwrap_or_default());
        Error::Input(format!(
            "the sightings do not cover a whole {period}{extent}; ingest a longer export, or give a shorter --every"
        ))
    }
}
