//! Clusters as tables.

use super::{Cluster, ClusteredSample, Clustering};
use crate::{Cell, Table, Tabular, row};

impl Tabular for Clustering {
    fn table(&self) -> Table {
        let cells = |member: &ClusteredSample| {
            let cluster = &self.clusters[member.cluster - 1];
            let shared = Vec::from_iter(cluster.shared.iter().map(ToString::to_string));
            row![
                &member.sample,
                member.cluster,
                cluster.samples,
                member.nearest.as_ref(),
                member.similarity,
                member.sha256.as_ref(),
                (!shared.is_empty()).then(|| shared.join("; "))
            ]
        };
        Table::new(
            [
                "sample",
                "cluster",
                "size",
                "nearest",
                "similarity",
                "sha256",
                "shared",
            ],
            self.samples.iter().map(cells),
        )
    }

    fn display(&self) -> Vec<Table> {
        let plural: Vec<&Cluster> = self
            .clusters
            .iter()
            .filter(|cluster| cluster.samples > 1)
            .collect();
        let alone = self.clusters.len() - plural.len();
        let tally = format!(
            "Samples: {}. Clusters of two or more: {}. Singletons: {alone}.",
            self.samples.len(),
            plural.len()
        );
        let mut members: Vec<&ClusteredSample> = self.samples.iter().collect();
        members.sort_by_key(|member| member.cluster);
        let members = members
            .iter()
            .map(|member| row![&member.sample, member.cluster, rounded(member.similarity)]);
        let clusters = plural.iter().map(|cluster| {
            row![
                cluster.cluster,
                cluster.samples,
                rounded(cluster.similarity),
                &cluster.exemplar
            ]
        });
        let shared = plural.iter().flat_map(|cluster| {
            cluster.shared.iter().map(|it| {
                let holders = format!("{} of {}", it.holders.samples, it.holders.of);
                row![cluster.cluster, Cell::Figure(holders), &it.text]
            })
        });
        let mut tables = vec![
            Table::new(["sample", "cluster", "similarity"], members),
            Table::new(
                ["cluster", "samples", "similarity", "look first at"],
                clusters,
            )
            .titled("Candidate families"),
            Table::new(["cluster", "members", "content"], shared).titled("What the members share"),
        ];
        tables.retain(|table| !table.rows.is_empty());
        tables.push(Table::default().noting(tally));
        tables
    }
}

fn rounded(similarity: Option<f32>) -> Option<Cell> {
    similarity.map(|similarity| Cell::Figure(format!("{similarity:.2}")))
}
