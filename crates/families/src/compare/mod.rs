//! What two samples share, and what of that is common.
//!
//! - `side`: a sample, read with its runtime and without
//! - `runs`: shared keys, grown to runs
//! - `matches`: the shared strings, imports, bytes or tokens
//! - `background`: which of those clean files or a model hold too
//! - `result`: the [`Comparison`]

mod background;
mod matches;
mod result;
mod runs;
mod side;

use malcast_progress::Progress;
use malcast_samples::Handle;

use crate::cluster::Background;
use crate::content::Sampling;
use crate::reading::Request;
use crate::{Error, Feature, View, Warnings};
use matches::Matches;
pub use result::{Common, Comparison, Location, SharedContent, Total};
use side::Side;

type Find = fn(&'static str, Sampling, [&Side; 2]) -> Matches;

/// The kinds of content, in the order in which they are listed.
const KINDS: [(&str, View, Feature, Find); 6] = [
    ("strings", View::Bytes, Feature::Strings, Matches::of_words),
    (
        "imports",
        View::Headers,
        Feature::Imports,
        Matches::of_words,
    ),
    (
        "summary",
        View::Summary,
        Feature::Strings,
        Matches::of_words,
    ),
    ("bytes", View::Bytes, Feature::Bytes, Matches::of_bytes),
    (
        "opcodes",
        View::Opcodes,
        Feature::Opcodes,
        Matches::of_tokens,
    ),
    ("calls", View::Calls, Feature::Calls, Matches::of_tokens),
];

impl Comparison {
    /// Compares two samples. What the `benign` files or the `known` background hold too is marked as common.
    pub fn new(
        samples: [&Handle; 2],
        benign: &[Handle],
        known: &Background,
        progress: &Progress,
    ) -> Result<(Self, Warnings), Error> {
        // An executable's opcodes have no offsets in its file, so its bytes are compared instead.
        let have_bytes = samples.iter().all(|it| View::Bytes.may_be_in(it));
        let mut kinds = Vec::new();
        for (name, view, feature, find) in KINDS {
            if !(have_bytes && view.extractor().has_tokens()) {
                kinds.extend(Sampling::all(view, &[feature]).map(|it| (name, it, find)));
            }
        }
        let requests = kinds.iter().map(|it| it.1.request());
        let request = requests.fold(Request::default(), Request::and);
        let read = |side: usize| Side::read(samples[side], request);
        let (a, b) = rayon::join(|| read(0), || read(1));
        let sides = [&a?, &b?];

        let mut found = Vec::new();
        for (name, sampling, find) in kinds {
            progress.check()?;
            if sides.iter().any(|side| side.whole.has(sampling.view)) {
                found.push(find(name, sampling, sides));
            }
        }
        found
            .iter_mut()
            .for_each(|it| background::mark_known(it, known));
        let warnings = Warnings {
            unreadable: background::mark_benign(&mut found, benign, progress)?,
            ..Warnings::default()
        };
        let (totals, shared): (Vec<_>, Vec<_>) = found.into_iter().map(Matches::finish).unzip();
        let [a, b] = samples.map(|it| it.name().to_owned());
        let shared = shared.into_iter().flatten().collect();
        Ok((
            Self {
                a,
                b,
                totals,
                shared,
            },
            warnings,
        ))
    }
}
