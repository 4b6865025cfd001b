//! Generated classes to learn.

use malcast_learn::{Column, Fitted, Kind, Learner, Matrix, Training};
use malcast_progress::Progress;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// Half of the columns are boolean.
pub const COLUMNS: usize = 24;

pub fn matrix(kinds: impl IntoIterator<Item = Kind>, rows: &[Vec<f32>]) -> Matrix {
    let mut matrix = Matrix::new(
        kinds
            .into_iter()
            .map(|kind| Column {
                kind,
                feature_set: 0,
            })
            .collect(),
    );
    rows.iter().for_each(|row| matrix.push(row));
    matrix
}

pub fn learners() -> impl Iterator<Item = Learner> {
    Learner::names()
        .into_iter()
        .map(|name| name.parse().unwrap())
}

pub fn fit(learner: Learner, training: &Training<'_>) -> Fitted {
    learner.fit(training, 0, &Progress::default()).unwrap()
}

/// Draws rows around one centre for each class.
pub struct Clouds {
    /// The chance that a value is drawn without regard to the class.
    noise: f64,
    random: Pcg64Mcg,
}

impl Clouds {
    pub fn new(noise: f64) -> Self {
        Self {
            noise,
            random: Pcg64Mcg::seed_from_u64(u64::MAX),
        }
    }

    pub fn row(&mut self, class: u32) -> Vec<f32> {
        let mut centre = Pcg64Mcg::seed_from_u64(class.into());
        let value = |column| {
            let (own, any): (f32, f32) = (centre.random(), self.random.random());
            let level = if self.random.random_bool(self.noise) {
                any
            } else {
                own
            };
            if column < COLUMNS / 2 {
                level.round()
            } else {
                100.0 * level + 5.0 * any
            }
        };
        (0..COLUMNS).map(value).collect()
    }

    /// So many rows of each class, with the classes interleaved.
    pub fn draw(&mut self, classes: u32, each: usize) -> Dataset {
        let labels: Vec<_> = (0..classes).cycle().take(classes as usize * each).collect();
        Dataset {
            rows: labels.iter().map(|&class| self.row(class)).collect(),
            labels,
        }
    }
}

pub struct Dataset {
    pub rows: Vec<Vec<f32>>,
    pub labels: Vec<u32>,
}

impl Dataset {
    pub fn matrix(&self) -> Matrix {
        let kind = |column| {
            if column < COLUMNS / 2 {
                Kind::Boolean
            } else {
                Kind::Numeric
            }
        };
        matrix((0..COLUMNS).map(kind), &self.rows)
    }

    pub fn fit(&self, learner: Learner) -> Fitted {
        let classes = self.labels.iter().max().unwrap() + 1;
        fit(
            learner,
            &Training::new(&self.matrix(), &self.labels, classes as usize),
        )
    }

    /// The share of rows, with their labels, that `counts`.
    pub fn share(&self, counts: impl Fn(&[f32], u32) -> bool) -> f64 {
        let counted = self
            .rows
            .iter()
            .zip(&self.labels)
            .filter(|&(row, &label)| counts(row, label));
        counted.count() as f64 / self.rows.len() as f64
    }

    pub fn accuracy(&self, fitted: &Fitted) -> f64 {
        self.share(|row, label| fitted.model.predict(row, &[]).class == label)
    }
}
