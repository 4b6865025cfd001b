//! Which of the shared content clean files hold too, or a model knows to be common.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::fast::FixedState;
use malcast_progress::Progress;
use malcast_samples::{Handle, Wanted};
use malcast_source::Unreadable;
use rayon::prelude::*;

use super::matches::Matches;
use crate::Error;
use crate::cluster::Background;
use crate::reading::{Reading, Request};

/// Marks each match of which the background holds more than half of the keys that it knows about.
pub(super) fn mark_known(matches: &mut Matches, background: &Background) {
    let sampling = background.narrowed(matches.sampling);
    for it in &mut matches.all {
        it.mark_if_held(sampling.limit, |key| background.holds(sampling, key));
    }
}

/// Marks each match of which the clean files hold more than half of the keys. It returns those
/// that could not be read.
pub(super) fn mark_benign(
    kinds: &mut [Matches],
    benign: &[Handle],
    progress: &Progress,
) -> Result<Vec<Unreadable>, Error> {
    if benign.is_empty() {
        return Ok(Vec::new());
    }
    let wanted = |matches: &Matches| {
        let open = matches.all.iter().filter(|it| it.shared.common.is_none());
        let keys = open.flat_map(|it| &it.keys);
        HashMap::<_, _, FixedState>::from_iter(keys.map(|&key| (key, AtomicBool::new(false))))
    };
    let held = Vec::from_iter(kinds.iter().map(wanted));
    let requests = kinds.iter().map(|it| it.sampling.request());
    let request = requests.fold(Request::loading(Wanted::RUNTIME), Request::and);

    progress.stage("Reading clean files", benign.len() as u64);
    let search = |handle: &Handle| -> Result<Option<Unreadable>, Error> {
        progress.advance(1)?;
        let reading = match Reading::new(handle, request) {
            Ok(reading) => reading,
            Err(problem) => return Ok(Some(problem.of_sample(handle.name()))),
        };
        for (matches, held) in kinds.iter().zip(&held) {
            let keys = matches.sampling.keys(&reading);
            let found = keys.iter().filter_map(|(key, _)| held.get(key));
            found.for_each(|is_held| is_held.store(true, Ordering::Relaxed));
        }
        Ok(None)
    };
    let problems: Vec<_> = benign.par_iter().map(search).collect::<Result<_, _>>()?;

    for (matches, held) in kinds.iter_mut().zip(&held) {
        for it in &mut matches.all {
            it.mark_if_held(u64::MAX, |key| held[&key].load(Ordering::Relaxed));
        }
    }
    Ok(problems.into_iter().flatten().collect())
}
