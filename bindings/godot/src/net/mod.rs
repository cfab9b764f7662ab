//! Multiplayer: the match node, and what carries its bytes.

mod node;
mod transport;
