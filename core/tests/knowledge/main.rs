//! The knowledge, from files to reads.

mod merging;
mod support;
