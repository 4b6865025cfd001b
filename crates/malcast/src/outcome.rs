use malcast_families::Warnings;

use crate::Unreadable;

/// A command's result, and what its user should know besides.
#[derive(Debug, Clone, PartialEq)]
pub struct Outcome<T> {
    /// The result.
    pub value: T,
    /// What was odd but did not spoil the result.
    pub warnings: Vec<String>,
    /// The inputs that were left out. Any makes the exit status 1.
    pub unreadable: Vec<Unreadable>,
}

impl<T> Outcome<T> {
    /// A result with nothing to add.
    pub fn new(value: T) -> Self {
        Self {
            value,
            warnings: Vec::new(),
            unreadable: Vec::new(),
        }
    }

    /// Another result with the same warnings.
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Outcome<U> {
        Outcome {
            value: change(self.value),
            warnings: self.warnings,
            unreadable: self.unreadable,
        }
    }

    /// Adds one warning for all of some things, if there are any.
    pub(crate) fn warn_of(&mut self, what: &str, things: impl IntoIterator<Item: AsRef<str>>) {
        let mut counted = Warnings::default();
        counted.count(what, things);
        self.warnings.extend(counted.warnings);
    }

    /// Takes over the warnings of a step, and gives its result.
    pub fn absorb<U>(&mut self, step: Outcome<U>) -> U {
        self.warnings.extend(step.warnings);
        self.unreadable.extend(step.unreadable);
        step.value
    }
}
