//! Exactly shortest paths.
