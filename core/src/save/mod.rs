//! Saves and replays.
