//! Subsystems, worlds and saves.
