use askama::Template;

use super::{Chart, Detail, Grid, Link, Tone};
use crate::Error;
use crate::text::printable;

const STYLE: &str = concat!(
    include_str!("../../vendor/uplot/uPlot.min.css"),
    "\n",
    include_str!("../../assets/page.css")
);
const SCRIPT: &str = concat!(
    "/* uPlot\n",
    include_str!("../../vendor/uplot/LICENSE"),
    "\n*/\n",
    include_str!("../../vendor/uplot/uPlot.iife.min.js"),
    include_str!("../../assets/page.js"),
    include_str!("../../assets/plot.js"),
    include_str!("../../assets/zoom.js"),
    include_str!("../../assets/chart.js"),
    include_str!("../../assets/selection.js"),
    include_str!("../../assets/fit.js"),
    include_str!("../../assets/grid.js"),
);

#[derive(Debug, Template)]
#[template(path = "page.html", whitespace = "minimize")]
pub(crate) struct Page {
    pub title: String,
    pub subtitle: String,
    pub sections: Vec<Section>,
}

#[derive(Debug)]
pub(crate) struct Section {
    pub title: String,
    pub blocks: Vec<Block>,
}

/// Any name in a block's sentences has to be [`isolated`](super::isolated).
#[derive(Debug)]
pub(crate) enum Block {
    Cards(Vec<Card>),
    /// What the reader should take from the section.
    Lead(String),
    /// What the reader has to know before relying on it.
    Caution(String),
    /// How to read it.
    Note(String),
    List(Vec<String>),
    /// A list that stays closed under its summary until the reader opens it.
    Folded(String, Vec<String>),
    Details(Vec<Detail>),
    Grid(Grid),
    /// Side by side where there is room.
    Charts(Vec<Chart>),
}

/// One headline figure.
#[derive(Debug)]
pub(crate) struct Card {
    pub label: String,
    pub value: String,
    pub detail: String,
    pub tone: Tone,
    pub link: Option<Link>,
}

impl Page {
    pub(crate) fn html(&self) -> Result<String, Error> {
        Ok(self.render()?)
    }
}

impl Section {
    pub(crate) fn new(title: impl Into<String>, blocks: impl IntoIterator<Item = Block>) -> Self {
        Self {
            title: title.into(),
            blocks: blocks.into_iter().collect(),
        }
    }
}

impl Card {
    pub(crate) fn new(
        label: impl Into<String>,
        value: impl Into<String>,
        detail: impl Into<String>,
    ) -> Self {
        Self {
            label: label.into(),
            value: value.into(),
            detail: detail.into(),
            tone: Tone::Plain,
            link: None,
        }
    }
}
