//! The parts that every page is made of. The template escapes all of their text.

mod chart;
mod figures;
mod grid;
mod names;
mod page;
mod selection;

pub(crate) use chart::{Axis, Band, Chart, Line, Shade, Stroke};
pub(crate) use figures::{decimal, percent, plural, whole};
pub(crate) use grid::{Cell, Detail, Grid, Row, Tone};
pub(crate) use names::{isolated, listed};
pub(crate) use page::{Block, Card, Page, Section};
pub(crate) use selection::{Filter, Link, Record, Selection};
