//! The map, from its files to its saves.

mod building;
mod content;
mod edits;
mod images;
mod manual;
mod saves;
mod scanning;
mod sheets;
mod support;
mod tables;
