//! Which families are taken for which.

use std::cmp::Reverse;
use std::collections::HashMap;

use malcast_families::evaluate::{Confusion, FamilyScore, Score};

use crate::layout::{Block, Cell, Grid, Section};

/// A matrix of more families cannot be read, so it gives way to a list of the mistakes.
const LARGEST_MATRIX: usize = 24;
/// The tint of a cell that holds a whole family, under which text still stands out.
pub(super) const FULL_HEAT: f64 = 55.0;

pub(super) fn section(score: &Score) -> Section {
    let (note, grid) = if score.families.len() <= LARGEST_MATRIX {
        (
            "Each row is a true family, and each column the guess.",
            matrix(score),
        )
    } else {
        (
            "The cells of the confusion matrix that are mistakes, the commonest first.",
            mistakes(score),
        )
    };
    Section::new("Confusion", [Block::Note(note.into()), Block::Grid(grid)])
}

fn matrix(score: &Score) -> Grid {
    let counts: HashMap<_, _> = score
        .confusion
        .iter()
        .map(|cell| ((&cell.family, &cell.guess), cell.samples))
        .collect();
    let row = |actual: &FamilyScore| {
        let cell = |guess: &FamilyScore| match counts.get(&(&actual.family, &guess.family)) {
            Some(&count) => Cell {
                heat: Some((FULL_HEAT * (count as f64 / actual.samples as f64).sqrt()) as u8),
                ..Cell::count(count)
            },
            None => Cell::number(0.0, |_| "·".into()),
        };
        std::iter::once(Cell::text(&actual.family))
            .chain(score.families.iter().map(cell))
            .collect::<Vec<_>>()
    };
    let columns = std::iter::once("True family")
        .chain(score.families.iter().map(|family| family.family.as_str()));
    Grid {
        is_matrix: true,
        ..Grid::new("confusion matrix", columns, score.families.iter().map(row))
    }
}

fn mistakes(score: &Score) -> Grid {
    let mut cells: Vec<_> = score
        .confusion
        .iter()
        .filter(|cell| cell.family != cell.guess)
        .collect();
    cells.sort_by_key(|cell| Reverse(cell.samples));
    let row = |cell: &Confusion| {
        vec![
            Cell::text(&cell.family),
            Cell::text(&cell.guess),
            Cell::count(cell.samples),
        ]
    };
    let columns = ["True family", "Guess", "Samples"];
    Grid {
        prints_whole: true,
        ..Grid::new("mistakes", columns, cells.into_iter().map(row))
    }
}
