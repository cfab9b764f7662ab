//! What the searches need to know about costs.
//!
//! Costs are the bits of a [`Fixed`](crate::base::Fixed), unsigned so that a sum of two cannot wrap.

/// The highest cost that can be reported.
pub(super) const HIGHEST: u64 = i64::MAX as u64;
/// Stands for any cost above [`HIGHEST`].
pub(super) const TOO_HIGH: u64 = HIGHEST + 1;
/// In place of a toll or a cost: there is no such step.
pub(super) const BLOCKED: u64 = u64::MAX;
/// A length or a factor of 1.
pub(super) const ONE: u64 = 1 << 32;

/// The costs of a map's steps. A province's *toll* is the factor that all edges into it share, such as the
/// cost of its terrain times the charge for its owner.
pub(super) trait Costs {
    /// A number for [`step`](Self::step), or [`BLOCKED`].
    fn toll(&mut self, province: u32) -> u64;

    /// The cost of an edge whose target has this toll: at most [`TOO_HIGH`], or [`BLOCKED`].
    fn step(&self, edge: usize, toll: u64) -> u64;

    /// Whether an open, plain border costs its length times the toll, for any toll below 2^62.
    fn borders_cost_toll(&self) -> bool {
        true
    }

    /// Whether steps are priced by their edges' lengths. If not, every edge counts as 1 long.
    fn uses_lengths(&self) -> bool {
        true
    }

    /// No step into a province with this toll costs less than its length times this.
    fn least_factor(&self, toll: u64) -> u64;
}

/// Rounded down, and at most [`TOO_HIGH`].
#[inline]
pub(super) fn product(a: u64, b: u64) -> u64 {
    ((u128::from(a) * u128::from(b)) >> 32).min(u128::from(TOO_HIGH)) as u64
}
