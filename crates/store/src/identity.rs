//! Which of the rows that share a key, and so a value of `kin`, are the same sample or indicator.

use foldhash::HashMap;
use malcast_feeds::{Hashes, Subject};

use crate::row::Row;

/// Parts rows into subjects, in a way that depends on their content alone.
///
/// Rows that share their strongest hash are one sample. A weaker hash joins them only where no
/// other hash differs, so two samples with one MD5 stay two.
pub(crate) fn subjects(rows: &[Row]) -> Vec<Vec<&Row>> {
    if rows
        .windows(2)
        .all(|pair| pair[0].subject == pair[1].subject)
    {
        return vec![rows.iter().collect()];
    }
    let mut sorted: Vec<_> = rows.iter().collect();
    // Those with stronger and more hashes first, since they tie the others together.
    sorted.sort_by(|one, other| other.subject.cmp(&one.subject));
    let mut groups: Vec<(Hashes, Vec<&Row>)> = Vec::new();
    let mut group_of: HashMap<&[u8], usize> = HashMap::default();
    for same in sorted.chunk_by(|one, other| one.subject == other.subject) {
        let Subject::Hashed(hashes) = &same[0].subject else {
            groups.push((Hashes::default(), same.to_vec()));
            continue;
        };
        let names = || hashes.slots().into_iter().flatten();
        let mut known = names()
            .enumerate()
            .filter_map(|(rank, name)| Some((rank, *group_of.get(name)?)));
        let fitting =
            known.find(|&(rank, group)| rank == 0 || groups[group].0.join(hashes).is_some());
        let group = fitting.map_or(groups.len(), |(_, group)| group);
        if group == groups.len() {
            groups.push((*hashes, Vec::new()));
        }
        let (all, members) = &mut groups[group];
        *all = all.join(hashes).unwrap_or(*all);
        members.extend(same);
        for name in names() {
            group_of.entry(name).or_insert(group);
        }
    }
    groups.into_iter().map(|(_, members)| members).collect()
}
