//! The learners that a blend combines.

/// Which components a blend uses.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Components {
    pub(super) forest: bool,
    pub(super) boosting: bool,
    pub(super) svm: bool,
    /// Neighbours among the rows of the matrix.
    pub(super) neighbours: bool,
    /// Neighbours that the caller found.
    pub(super) external: bool,
}

impl Components {
    pub(super) const NONE: Self = Self {
        forest: false,
        boosting: false,
        svm: false,
        neighbours: false,
        external: false,
    };
    pub(super) const EXTERNAL: Self = Self {
        external: true,
        ..Self::NONE
    };
    pub(crate) const ALL: Self = Self {
        forest: true,
        boosting: true,
        svm: true,
        neighbours: true,
        external: true,
    };
    pub(crate) const BOOSTING: Self = Self {
        boosting: true,
        ..Self::NONE
    };
    pub(crate) const FOREST: Self = Self {
        forest: true,
        ..Self::NONE
    };
    pub(crate) const NEIGHBOURS: Self = Self {
        neighbours: true,
        ..Self::EXTERNAL
    };
}
