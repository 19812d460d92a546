//! Testing a model's settings on its own training examples.

/// Which examples to leave out while one is tested: itself, and those near it in the caller's order,
/// which are often frames of one video or views of one specimen.
pub(crate) struct HoldOut<'a> {
    /// The place in the caller's order of each example that the model keeps.
    pub rows: &'a [usize],
    /// How many the caller gave.
    pub given: usize,
}

impl HoldOut<'_> {
    /// Up to `count` examples, evenly spaced in the caller's order.
    pub(crate) fn probes(&self, count: usize) -> Vec<usize> {
        let mut examples: Vec<usize> = (0..self.rows.len()).collect();
        examples.sort_by_key(|&example| self.rows[example]);
        let count = count.min(examples.len());
        (0..count).map(|probe| examples[probe * examples.len() / count]).collect()
    }

    /// Whether each example may be used to explain `probe`. At least one may.
    pub(crate) fn allowed(&self, probe: usize) -> Vec<bool> {
        let beyond = |gap: usize| {
            self.rows.iter().map(|row| row.abs_diff(self.rows[probe]) > gap).collect::<Vec<_>>()
        };
        Some(beyond(self.given / 16))
            .filter(|allowed| allowed.contains(&true))
            .unwrap_or_else(|| beyond(0))
    }
}
