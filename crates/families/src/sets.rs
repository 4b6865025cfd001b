//! Disjoint sets of numbers, which can be joined.

/// Each set is known by its lowest member.
#[derive(Debug, Clone)]
pub(crate) struct DisjointSets {
    parents: Vec<u32>,
    count: usize,
}

impl DisjointSets {
    /// A set of its own for each number below `members`.
    pub(crate) fn new(members: usize) -> Self {
        Self {
            parents: (0..members as u32).collect(),
            count: members,
        }
    }

    /// The lowest member of this one's set.
    pub(crate) fn find(&mut self, mut member: usize) -> usize {
        while self.parents[member] as usize != member {
            self.parents[member] = self.parents[self.parents[member] as usize];
            member = self.parents[member] as usize;
        }
        member
    }

    pub(crate) fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.parents[a.max(b)] = a.min(b) as u32;
        self.count -= usize::from(a != b);
    }

    /// How many sets there are.
    pub(crate) fn count(&self) -> usize {
        self.count
    }

    /// Each member's set, the sets being numbered from 0 in the order of their lowest members.
    pub(crate) fn numbers(&self) -> Vec<u32> {
        let (mut numbers, mut unused) = (Vec::with_capacity(self.parents.len()), 0..);
        for (member, &parent) in self.parents.iter().enumerate() {
            let known = (parent as usize != member).then(|| numbers[parent as usize]);
            numbers.extend(known.or_else(|| unused.next()));
        }
        numbers
    }
}
