//! Clusters as tables.

use super::{Cluster, ClusteredSample, Clustering};
use crate::{Cell, Table, Tabular, row};

impl Tabular for Clustering {
    fn table(&self) -> Table {
        let cells = |member: &ClusteredSample| {
            let size = self.clusters[member.cluster - 1].samples;
            row![
                &member.sample,
                member.cluster,
                size,
                member.nearest.as_ref(),
                member.similarity
            ]
        };
        Table::new(
            ["sample", "cluster", "size", "nearest", "similarity"],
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
            "Samples: {}. Clusters of two or more: {}. Like no other: {alone}.",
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
        let mut tables = vec![
            Table::new(["sample", "cluster", "similarity"], members),
            Table::new(
                ["cluster", "samples", "similarity", "look first at"],
                clusters,
            )
            .titled("Candidate families"),
        ];
        tables.retain(|table| !table.rows.is_empty());
        tables.push(Table::default().noting(tally));
        tables
    }
}

fn rounded(similarity: Option<f32>) -> Option<Cell> {
    similarity.map(|similarity| Cell::Figure(format!("{similarity:.2}")))
}
