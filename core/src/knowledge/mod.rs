//! Moddable game data: beings, concepts and aspects.
