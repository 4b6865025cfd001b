//! The model that gave the verdicts.

use malcast_families::{BENIGN, Summary};

use crate::layout::{Block, Detail, Section, percent, plural};

pub(super) fn section(model: &Summary) -> Section {
    let (benign, families): (Vec<_>, Vec<_>) =
        model.families.iter().partition(|it| it.family == BENIGN);
    let mut trained = format!(
        "{} of {}",
        plural(
            families.iter().map(|it| it.samples).sum(),
            "sample",
            "samples"
        ),
        plural(families.len(), "family", "families")
    );
    if let Some(benign) = benign.first() {
        trained += &format!(
            ", and {}",
            plural(benign.samples, "benign sample", "benign samples")
        );
    }
    let views = Vec::from_iter(model.views.iter().map(|it| it.view.name())).join(", ");
    let estimate = model.estimate.map(|it| {
        format!(
            "At the default precision, {} of {} training samples were given a family's name, and {} of those names were wrong",
            percent(it.named, 0),
            if it.is_in_time_order { "the newest" } else { "held-out" },
            percent(it.wrong_names, 1)
        )
    });
    let unknown_named = model.estimate.and_then(|it| it.unknown_named).map(|share| {
        format!(
            "{} of the samples of a hidden family were given another's name",
            percent(share, 1)
        )
    });
    let details = [
        Detail::texts("Identity", [&model.model]),
        Detail::texts("Trained on", [trained]),
        Detail::texts("Learner", [model.learner]),
        Detail::texts("Views", [views]),
        Detail::texts(
            "Estimated errors",
            estimate.into_iter().chain(unknown_named),
        ),
    ];
    Section::new(
        "Model",
        [Block::Details(details.into_iter().flatten().collect())],
    )
}
