//! Sequential patterns: tokens that come in order, with any others between them.
//!
//! They are mined as PrefixSpan does, by growing the best patterns one token at a time.

const NOWHERE: usize = usize::MAX;
const BLOCK: usize = 32;

/// Where each token first and last stands in a sample, which answers most questions of order.
pub(crate) struct Occurrences<'a> {
    tokens: &'a [u32],
    first: Vec<usize>,
    /// One past the last index; 0 for a token that is not there.
    past_last: Vec<usize>,
}

impl<'a> Occurrences<'a> {
    /// Only tokens below `alphabet` can be part of a pattern.
    pub(crate) fn new(tokens: &'a [u32], alphabet: usize) -> Self {
        let (mut first, mut past_last) = (vec![NOWHERE; alphabet], vec![0; alphabet]);
        for (index, &token) in tokens.iter().enumerate() {
            if let Some(last) = past_last.get_mut(token as usize) {
                if *last == 0 {
                    first[token as usize] = index;
                }
                *last = index + 1;
            }
        }
        Self {
            tokens,
            first,
            past_last,
        }
    }

    /// Where the pattern's earliest occurrence starts, if it has one.
    pub(crate) fn find(&self, pattern: &[u32]) -> Option<usize> {
        let (&last, prefix) = pattern.split_last()?;
        self.follows(last, self.end(prefix)?)
            .then(|| self.first[pattern[0] as usize])
    }

    /// Every token that makes `prefix` a longer pattern of this sample.
    pub(crate) fn extensions(&self, prefix: &[u32]) -> impl Iterator<Item = u32> {
        let end = self.end(prefix).unwrap_or(NOWHERE);
        (0..self.first.len() as u32).filter(move |&token| self.follows(token, end))
    }

    fn follows(&self, token: u32, from: usize) -> bool {
        self.past_last
            .get(token as usize)
            .is_some_and(|&past| past > from)
    }

    /// One past the index where the pattern is first complete.
    fn end(&self, pattern: &[u32]) -> Option<usize> {
        pattern.iter().try_fold(0, |from, &token| {
            let from = self
                .follows(token, from)
                .then(|| from.max(self.first[token as usize]))?;
            // Whole blocks are passed over by vector code.
            let lacks = |block: &&[u32]| {
                !block
                    .iter()
                    .fold(false, |any, &other| any | (other == token))
            };
            let from = from
                + BLOCK
                    * self.tokens[from..]
                        .chunks_exact(BLOCK)
                        .take_while(lacks)
                        .count();
            Some(
                from + 1
                    + self.tokens[from..]
                        .iter()
                        .position(|&other| other == token)?,
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    fn is_subsequence(pattern: &[u32], tokens: &[u32]) -> bool {
        let mut rest = tokens.iter();
        pattern
            .iter()
            .all(|wanted| rest.any(|token| token == wanted))
    }

    #[test]
    fn patterns_are_found_exactly_where_they_are_subsequences() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(2);
        let mut draw = |length: usize| -> Vec<u32> {
            (0..length).map(|_| random.random_range(0..5)).collect()
        };
        for round in 0..2000 {
            let (tokens, pattern) = (
                [draw(round % 7), vec![9; round % 100], draw(round % 9)].concat(),
                draw(1 + round % 4),
            );
            let occurrences = Occurrences::new(&tokens, 5);
            let start = tokens.iter().position(|&token| token == pattern[0]);
            assert_eq!(
                occurrences.find(&pattern),
                start.filter(|_| is_subsequence(&pattern, &tokens))
            );
            let longer =
                (0..5).filter(|&token| is_subsequence(&[&pattern[..], &[token]].concat(), &tokens));
            assert!(occurrences.extensions(&pattern).eq(longer));
        }
    }
}
