//! Series with a known distribution.

use jiff::civil::date;
use malcast_forecast::{
    Calendar, Days, Forecast, Frequency, Grid, Method, Panel, Settings, forecast,
};
use malcast_progress::Progress;
use rand::{Rng, SeedableRng};
use rand_distr::{Gamma, Poisson, StandardNormal};
use rand_pcg::Pcg64Mcg;

pub struct Simulator(Pcg64Mcg);

impl Simulator {
    pub fn new(seed: u64) -> Self {
        Self(Pcg64Mcg::seed_from_u64(seed))
    }

    pub fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    pub fn uniform(&mut self) -> f64 {
        self.0.random()
    }

    /// A negative binomial count of size 10.
    pub fn count(&mut self, mean: f64) -> f64 {
        let rate = self.0.sample(Gamma::new(10.0, mean / 10.0).unwrap());
        self.0.sample(Poisson::new(rate).unwrap())
    }

    pub fn counts(&mut self, periods: usize, mean: impl Fn(f64) -> f64) -> Vec<f64> {
        (0..periods)
            .map(|time| self.count(mean(time as f64)))
            .collect()
    }
}

/// Series named `s000`, `s001`... from Monday, 1 January 2018. NaN is missing.
pub fn panel(frequency: Frequency, series: &[Vec<f64>]) -> Panel {
    let mut panel = Panel::new(Calendar::new(frequency, date(2018, 1, 1)), series[0].len());
    for (index, counts) in series.iter().enumerate() {
        let counts = counts
            .iter()
            .map(|&count| (!count.is_nan()).then_some(count));
        panel
            .push(format!("s{index:03}"), counts.collect())
            .unwrap();
    }
    panel
}

pub fn weekly(series: &[Vec<f64>]) -> Panel {
    panel(Frequency::Week, series)
}

/// The weeks of daily counts, with the days behind them. The last may be running.
pub fn weeks_of_days(series: &[Vec<f64>]) -> Panel {
    let sums = |days: &Vec<f64>| days.chunks(7).map(|week| week.iter().sum()).collect();
    let mut weeks = weekly(&series.iter().map(sums).collect::<Vec<_>>());
    let days = panel(Frequency::Day, series);
    weeks.partial = !days.periods.is_multiple_of(7);
    let counted = Days {
        first: days.calendar.first,
        count: days.periods,
    };
    weeks.set_days(
        counted,
        days.series
            .iter()
            .map(|series| (&*series.name, &*series.counts)),
    );
    weeks
}

/// Settings whose networks train in no time.
pub fn quick(method: Method, horizon: usize) -> Settings {
    let grid = Grid {
        lags: vec![1, 3],
        epochs: 10,
        ..Grid::default()
    };
    Settings {
        method,
        horizon,
        grid,
        ..Settings::default()
    }
}

/// The forecast, with its series in the order of their names.
pub fn run(panel: &Panel, settings: &Settings) -> Forecast {
    let mut forecast = forecast(panel, settings, &Progress::default()).unwrap();
    forecast.series.sort_by(|a, b| a.series.cmp(&b.series));
    forecast
}
