//! The study's tables.

use malcast_forecast::{Part, SeriesStudy, Study};

use super::diagnose::{descriptive_table, ratio_table};
use crate::{Cell, Table, Tabular, row};

fn parts(study: &Study) -> impl Iterator<Item = (&SeriesStudy, &'static str, Part)> {
    study.series.iter().flat_map(|series| {
        [
            (series, "training", series.training),
            (series, "test", series.test),
        ]
    })
}

impl Tabular for Study {
    fn table(&self) -> Table {
        let columns = [
            "series",
            "lags",
            "hidden",
            "activation",
            "optimiser",
            "rate",
            "part",
            "periods",
            "scaled_rmse",
            "scaled_smape",
            "rmse",
            "smape",
            "naive_scaled_rmse",
            "naive_scaled_smape",
            "naive_rmse",
            "naive_smape",
        ];
        let row = |(series, name, part): (&SeriesStudy, &str, Part)| {
            let network = series.network;
            let mut cells = row![
                &series.summary.series,
                network.lags,
                network.hidden,
                network.activation.name(),
                network.optimiser.name(),
                network.rate,
                name,
                part.periods
            ];
            let errors = [part.scaled, part.counts, part.naive_scaled, part.naive];
            cells.extend(
                errors
                    .iter()
                    .flat_map(|errors| row![errors.rmse, errors.smape]),
            );
            cells
        };
        Table::new(columns, parts(self).map(row))
    }

    fn display(&self) -> Vec<Table> {
        let summaries = || self.series.iter().map(|series| &series.summary);
        let row = |(series, name, part): (&SeriesStudy, &str, Part)| {
            let mut cells = row![&series.summary.series, series.network.to_string(), name];
            cells.extend(
                [part.scaled, part.counts, part.naive]
                    .iter()
                    .flat_map(|errors| row![errors.rmse, Cell::percent(errors.smape, 1)]),
            );
            cells
        };
        let columns = [
            "series",
            "network",
            "part",
            "scaled RMSE",
            "scaled SMAPE",
            "RMSE",
            "SMAPE",
            "naive RMSE",
            "naive SMAPE",
        ];
        let errors = Table::new(columns, parts(self).map(row))
            .titled(format!("The best of {} fits, one {} ahead; training on the first 70%", self.fits, self.frequency.name()))
            .noting("The study reports scaled errors, which look smaller. To judge a network, compare its errors on counts with those of the naive forecast.");
        vec![
            descriptive_table(self.frequency, summaries()),
            ratio_table(summaries()),
            errors,
        ]
    }
}
