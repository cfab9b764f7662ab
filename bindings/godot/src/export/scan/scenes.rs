//! The nodes of a scene, or the resources of a `.tres` file, with the properties that may hold paths.

use std::collections::HashMap;

use godot::classes::{PackedScene, Script};
use godot::global::var_to_str;
use godot::prelude::*;

use super::tokens::Token::{self, Group, Line, Mark, Text, Word};
use super::tokens::{Language, split_once, tokenize};

#[derive(Default)]
pub struct Entry {
    /// `None` for a node that comes from an instanced scene.
    pub class: Option<String>,
    pub script: Option<String>,
    /// The scene that it is the root of.
    pub instance: Option<String>,
    /// Each with its line.
    pub properties: Vec<(String, Vec<Token>, u32)>,
}

#[derive(Default)]
pub struct Scene {
    /// The root comes first.
    pub nodes: Vec<Entry>,
    pub resources: Vec<Entry>,
    /// The path and the text of each script that is built in.
    pub scripts: Vec<(String, String)>,
}

impl Scene {
    pub fn of_text(path: &str, text: &str) -> Self {
        let (mut scene, mut paths) = (Self::default(), HashMap::new());
        let tokens = tokenize(text, Language::Scene);
        let starts_section = |line: &[Token]| matches!(line, [_, Group('[', _), ..]);
        let lines: Vec<_> = tokens.chunk_by(|_, next| !matches!(next, Line(..))).collect();
        for section in lines.chunk_by(|_, next| !starts_section(next)) {
            let [_, Group('[', header), ..] = section[0] else { continue };
            let field =
                |name: &str| Some(&header[header.iter().position(|token| token.is(name))?..]).and_then(value_of);
            let text = |name: &str| if let [Text(text), ..] = field(name)? { Some(text.clone()) } else { None };
            let id = text("id").unwrap_or_default();
            paths.insert(id.clone(), text("path").unwrap_or_else(|| format!("{path}::{id}")));
            let referred = |value: &[Token]| match value {
                [Word(_), Group('(', id), ..] => match &id[..] {
                    [Text(id)] => paths.get(id).cloned(),
                    _ => None,
                },
                _ => None,
            };
            let instance = field("instance").and_then(referred);
            let mut entry = Entry { class: text("type"), instance, ..Entry::default() };
            for line in &section[1..] {
                match line {
                    [_, name, Mark('='), value @ ..] if name.is("script") => entry.script = referred(value),
                    [_, name, Mark('/'), _, Mark('='), Text(source)] if name.is("script") => {
                        scene.scripts.push((format!("{path}::{id}"), source.clone()));
                    }
                    [Line(number, _), Word(name), Mark('='), value @ ..] => {
                        entry.properties.push((name.clone(), untyped(value).to_vec(), *number));
                    }
                    _ => {}
                }
            }
            if header.first().is_some_and(|kind| kind.is("node")) { &mut scene.nodes } else { &mut scene.resources }
                .push(entry);
        }
        scene
    }

    /// Only the engine can read a binary scene, and it loads all that the scene uses.
    pub fn of_binary(path: &str) -> Self {
        let Some(state) = try_load::<PackedScene>(path).ok().and_then(|scene| scene.get_state()) else {
            return Self::default();
        };
        let node = |node| {
            let mut entry = Entry {
                class: Some(state.get_node_type(node).to_string()).filter(|class| !class.is_empty()),
                instance: state.get_node_instance(node).map(|scene| scene.get_path().to_string()),
                ..Entry::default()
            };
            for index in 0..state.get_node_property_count(node) {
                let (name, value) =
                    (state.get_node_property_name(node, index), state.get_node_property_value(node, index));
                if name == "script" {
                    entry.script = value.try_to::<Gd<Script>>().ok().map(|script| script.get_path().to_string());
                } else if matches!(value.get_type(), VariantType::STRING | VariantType::PACKED_STRING_ARRAY) {
                    let tokens = tokenize(&var_to_str(&value).to_string(), Language::Scene);
                    entry.properties.push((name.to_string(), tokens[1..].to_vec(), 0));
                }
            }
            entry
        };
        Self { nodes: (0..state.get_node_count()).map(node).collect(), ..Self::default() }
    }
}

fn value_of(field: &[Token]) -> Option<&[Token]> {
    split_once(field, |token| *token == Mark('=')).map(|split| split.1)
}

/// `Array[String]([...])` without its type.
fn untyped(value: &[Token]) -> &[Token] {
    if let [Word(_), Group('[', _), Group('(', _)] = value { &value[2..] } else { value }
}
