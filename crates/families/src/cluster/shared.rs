//! The content that a cluster's files share, and that few other files hold.

use foldhash::HashMap;
use malcast_samples::Handle;

use super::community::Community;
use super::files::FileSpace;
use super::sketched::{ContentKind, SketchedFile};
use super::{Background, MemberContent};
use crate::reading::Reading;
use crate::sketch::key_hash;
use crate::{Error, Evidence, Holders};

/// So many pieces of content describe a cluster.
const PIECES: usize = 5;

/// A hash of the exemplar's sketch.
struct Candidate {
    kind: ContentKind,
    hash: u32,
    /// How many members hold it, copies included.
    holders: usize,
    /// The share of the members that hold it, times the share of its holders that are members.
    score: f32,
}

/// The most telling pieces, as the exemplar holds them. A member stands for so many `copies`.
pub(super) fn shared_content(
    space: &FileSpace<'_>,
    community: &Community,
    copies: impl Fn(usize) -> usize,
    exemplar: &Handle,
    background: &Background,
) -> Result<Vec<MemberContent>, Error> {
    let members = Vec::from_iter(community.members.iter().map(|it| (it.0, copies(it.0))));
    let size: usize = members.iter().map(|it| it.1).sum();
    if size < 2 {
        return Ok(Vec::new());
    }
    let of_kind = |kind| candidates(space, kind, community.exemplar, &members);
    let mut best = Vec::from_iter(ContentKind::ALL.into_iter().flat_map(of_kind));
    best.sort_by(|one, other| other.score.total_cmp(&one.score));
    best.truncate(PIECES);

    let reading = Reading::new(exemplar, SketchedFile::request())?;
    let mut pieces = Vec::new();
    for kind in ContentKind::ALL {
        let mut wanted = Vec::from_iter(best.iter().enumerate().filter(|it| it.1.kind == kind));
        let keys = (!wanted.is_empty()).then(|| kind.keys(&reading, background));
        for (sampling, keys) in keys.into_iter().flatten() {
            let content_at = sampling.contents(&reading);
            wanted.retain(|&(rank, candidate)| {
                let found = keys.iter().find(|it| key_hash(it.0) == candidate.hash);
                let Some((content, offset)) = found.and_then(|it| content_at(it.1)) else {
                    return true;
                };
                let evidence = Evidence::new(sampling.view, content, None, offset, candidate.score);
                let piece = MemberContent {
                    text: evidence.text,
                    content: evidence.content,
                    holders: Holders {
                        samples: candidate.holders,
                        of: size,
                    },
                };
                pieces.push((rank, piece));
                false
            });
        }
    }
    pieces.sort_by_key(|it| it.0);
    Ok(pieces.into_iter().map(|it| it.1).collect())
}

/// The exemplar's hashes of one kind that another member holds too. Only those in the range that
/// all members' sketches cover are taken, so that the counts are exact.
fn candidates(
    space: &FileSpace<'_>,
    kind: ContentKind,
    exemplar: usize,
    members: &[(usize, usize)],
) -> Vec<Candidate> {
    let Some(own) = space.sketch(kind, exemplar) else {
        return Vec::new();
    };
    let (mut covered, mut counts) = (own.hashes().len(), HashMap::<u32, [usize; 2]>::default());
    for &(member, copies) in members {
        let Some(sketch) = space.sketch(kind, member) else {
            continue;
        };
        covered = covered.min(own.covered_by(sketch));
        for &hash in sketch.hashes() {
            let [distinct, all] = counts.entry(hash).or_default();
            (*distinct, *all) = (*distinct + 1, *all + copies);
        }
    }
    let candidate = |(&hash, in_space): (&u32, usize)| {
        let [distinct, holders] = counts[&hash];
        (holders > 1).then(|| Candidate {
            kind,
            hash,
            holders,
            score: (distinct * distinct) as f32 / (members.len() * in_space) as f32,
        })
    };
    let hashes = own.hashes()[..covered].iter();
    (hashes.zip(space.holders(kind, exemplar)))
        .filter_map(candidate)
        .collect()
}
