//! Between Godot's colours and the core's.

use godot::prelude::*;
use keel_core::map::Colour;

pub fn colour(color: Color) -> Colour {
    let [red, green, blue] = [color.r, color.g, color.b].map(|part| (part * 255.0).round() as u8);
    Colour::rgb(red, green, blue)
}

pub fn color(colour: Colour) -> Color {
    let [red, green, blue] = colour.to_rgb();
    Color::from_rgba8(red, green, blue, u8::MAX)
}
