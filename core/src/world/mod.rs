//! Worlds: parts that tick, save and hash together.
