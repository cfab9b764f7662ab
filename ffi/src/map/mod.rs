//! The province map.
