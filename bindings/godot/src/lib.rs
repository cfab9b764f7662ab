//! The Godot 4 extension.
