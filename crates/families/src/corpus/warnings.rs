//! What a user should know of how samples were read.

use malcast_source::Unreadable;

const EXAMPLES: usize = 3;

/// What was odd or left out.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Warnings {
    pub warnings: Vec<String>,
    pub unreadable: Vec<Unreadable>,
}

impl Warnings {
    /// One warning for all of some things, if there are any: what they are, how many, and a few.
    pub fn count<S: AsRef<str>>(&mut self, what: &str, things: impl IntoIterator<Item = S>) {
        let mut things = things.into_iter();
        let examples: Vec<S> = things.by_ref().take(EXAMPLES).collect();
        let (named, more) = (
            examples.iter().map(S::as_ref).collect::<Vec<_>>(),
            things.count(),
        );
        if !named.is_empty() {
            let rest = if more > 0 { ", ..." } else { "" };
            self.warnings.push(format!(
                "{what}: {} ({}{rest})",
                named.len() + more,
                named.join(", ")
            ));
        }
    }
}
