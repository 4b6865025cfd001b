//! Communities of a weighted graph, by the Louvain method (Blondel and others, 2008).
//!
//! Each node moves to the community that gains most modularity,
//! `link - resolution * degree * total / all`: its weight into that community, less what chance
//! would give. Communities then become nodes.

use malcast_progress::{Cancelled, Progress};

use crate::sets::DisjointSets;

/// Later sweeps move next to nothing.
const MOST_SWEEPS: usize = 20;
/// Modularity joins ever larger communities as a graph grows. Past so many nodes, chance is
/// reckoned as in a graph of this size, so that small families stay apart in a large corpus.
const MOST_NODES: f64 = 10_000.0;

/// Two nodes and the weight between them.
pub(super) type Edge = (u32, u32, f64);

/// An undirected graph. An edge is listed at both of its ends.
struct Graph(Vec<Vec<(u32, f64)>>);

/// The communities, each connected, as ascending lists of nodes.
pub(super) fn communities(
    nodes: usize,
    edges: &[Edge],
    resolution: f64,
    progress: &Progress,
) -> Result<Vec<Vec<usize>>, Cancelled> {
    let resolution = resolution * (nodes as f64 / MOST_NODES).max(1.0);
    let both_ways = edges
        .iter()
        .flat_map(|&(a, b, weight)| [(a, b, weight), (b, a, weight)]);
    let mut graph = Graph::new(nodes, both_ways);
    let mut assigned: Vec<u32> = (0..nodes as u32).collect();
    loop {
        let (parts, count) = graph.connected_parts(&graph.move_nodes(resolution, progress)?);
        if count == graph.0.len() {
            let mut lists = vec![Vec::new(); count];
            (0..nodes).for_each(|node| lists[assigned[node] as usize].push(node));
            return Ok(lists);
        }
        assigned
            .iter_mut()
            .for_each(|node| *node = parts[*node as usize]);
        graph = graph.contract(&parts, count);
    }
}

impl Graph {
    fn new(nodes: usize, arcs: impl Iterator<Item = Edge>) -> Self {
        let mut lists = vec![Vec::new(); nodes];
        arcs.for_each(|(from, to, weight)| lists[from as usize].push((to, weight)));
        for list in &mut lists {
            list.sort_by_key(|&(to, _)| to);
            list.dedup_by(|next, kept| {
                let is_same = next.0 == kept.0;
                kept.1 += if is_same { next.1 } else { 0.0 };
                is_same
            });
        }
        Self(lists)
    }

    fn move_nodes(&self, resolution: f64, progress: &Progress) -> Result<Vec<u32>, Cancelled> {
        let degree = |list: &Vec<(u32, f64)>| list.iter().map(|&(_, weight)| weight).sum();
        let degrees: Vec<f64> = self.0.iter().map(degree).collect();
        let all: f64 = degrees.iter().sum::<f64>() / resolution;
        let mut totals = degrees.clone();
        let mut community: Vec<u32> = (0..self.0.len() as u32).collect();
        let mut links = vec![0.0; self.0.len()];
        let mut targets = Vec::new();
        // A node is looked at again only once a neighbour has moved to another community than its own.
        let mut is_due = vec![true; self.0.len()];
        for _ in 0..MOST_SWEEPS {
            progress.check()?;
            for (node, list) in self.0.iter().enumerate() {
                if !std::mem::take(&mut is_due[node]) {
                    continue;
                }
                let others = || list.iter().filter(|&&(to, _)| to as usize != node);
                for &(to, weight) in others() {
                    let target = community[to as usize] as usize;
                    if links[target] == 0.0 {
                        targets.push(target);
                    }
                    links[target] += weight;
                }
                let own = community[node] as usize;
                totals[own] -= degrees[node];
                let gain = |target: usize| links[target] - degrees[node] * totals[target] / all;
                let better = |best: (usize, f64), next: (usize, f64)| match next.1 > best.1 {
                    true => next,
                    false => best,
                };
                let gains = targets.iter().map(|&target| (target, gain(target)));
                let (best, _) = gains.fold((own, gain(own)), better);
                targets.drain(..).for_each(|target| links[target] = 0.0);
                totals[best] += degrees[node];
                community[node] = best as u32;
                if best != own {
                    others().for_each(|&(to, _)| {
                        is_due[to as usize] |= community[to as usize] as usize != best
                    });
                }
            }
        }
        Ok(community)
    }

    /// Splits the communities that moves have cut in pieces; gives the parts and their number.
    fn connected_parts(&self, community: &[u32]) -> (Vec<u32>, usize) {
        let mut sets = DisjointSets::new(self.0.len());
        for (node, list) in self.0.iter().enumerate() {
            for &(to, _) in list
                .iter()
                .filter(|&&(to, _)| community[to as usize] == community[node])
            {
                sets.join(node, to as usize);
            }
        }
        (sets.numbers(), sets.count())
    }

    fn contract(&self, parts: &[u32], count: usize) -> Self {
        let arcs = (self.0.iter().zip(parts)).flat_map(|(list, &from)| {
            list.iter()
                .map(move |&(to, weight)| (from, parts[to as usize], weight))
        });
        Self::new(count, arcs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cliques_on_a_ring_are_communities_and_a_lone_node_stays_alone() {
        let inside = (0..20).flat_map(|a| (a + 1..a / 5 * 5 + 5).map(move |b| (a, b, 1.0)));
        let ring = (0..4).map(|clique| (5 * clique, (5 * clique + 6) % 20, 1.0));
        let edges: Vec<Edge> = inside.chain(ring).collect();
        let found = communities(21, &edges, 1.0, &Progress::default()).unwrap();
        assert_eq!(
            found,
            [0..5, 5..10, 10..15, 15..20, 20..21].map(Vec::from_iter)
        );
    }
}
