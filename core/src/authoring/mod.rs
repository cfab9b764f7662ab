//! Tools for those who make a game.
