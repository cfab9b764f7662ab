//! JSON values, and the engines' value types.

use keel_core::authoring::EngineType;
use keel_core::authoring::json::Json;
use keel_core::base::ErrorKind::*;

use crate::{assert_refused, json};

#[test]
fn numbers_keep_their_digits_and_compare_by_exact_value() {
    let text = "[18446744073709551615,2147483647.99999999976716935635,1.50,-0]";
    assert_eq!(json(text).to_string(), text);
    assert_eq!(
        json("[1., 1.e2, 1.50, -0, 1e-99999999999999999999]").to_string(),
        "[1,1e2,1.50,-0,1e-99999999999999999999]"
    );
    assert_eq!(json("[1.50, 100, -0, 0.010]"), json("[15e-1, 1E+2, 0.0, 1e-2]"));
    assert_ne!(json("9007199254740993"), json("9007199254740992"));
    let wholes = json("[5.0, -12e2, 0, 5.5, 1e19, -9223372036854775808]");
    let wholes: Vec<_> = wholes.items().iter().map(Json::as_i64).collect();
    assert_eq!(wholes, [Some(5), Some(-1200), Some(0), None, None, Some(i64::MIN)]);
}

#[test]
fn objects_keep_their_order_but_compare_without_it() {
    assert_eq!(json(r#"{"b": 1, "a": 2, "b": 3,} // x"#).to_string(), r#"{"b":3,"a":2}"#);
    assert_eq!(json(r#"{"b": 1, "a": 2}"#), json(r#"{"a": 2, "b": 1}"#));
    assert_ne!(json(r#"{"a": 1}"#), json(r#"{"A": 1}"#));
    assert_refused(Json::parse("text", ""), BadData, "text:1:1");
}

#[test]
fn engine_values_read_back_as_written() {
    let colour = EngineType::Colour.write_floats(&[0.1, 1.0, 1e-30, 0.5]).unwrap();
    assert_eq!(colour.to_string(), r#"{"r":0.1,"g":1,"b":1e-30,"a":0.5}"#);
    assert_eq!(EngineType::Colour.read_floats(&colour).unwrap(), [0.1, 1.0, 1e-30, 0.5]);
    assert_eq!(EngineType::Colour.read_floats(&json(r#"{"g": 1}"#)).unwrap(), [0.0, 1.0, 0.0, 1.0]);
    let cell = EngineType::Vector2.write_ints(&[i32::MAX, -1]).unwrap();
    assert_eq!(EngineType::Vector2.read_ints(&cell).unwrap(), [i32::MAX, -1]);
    assert_eq!([&colour, &cell].map(EngineType::of), [Some(EngineType::Colour), Some(EngineType::Vector2)]);
    assert_eq!(EngineType::of(&json(r#"{"x": 1, "y": "2"}"#)), None);

    assert_refused(EngineType::Vector2.write_floats(&[1.0]), InvalidArgument, "2 components");
    assert_refused(EngineType::Vector2.write_floats(&[1.0, f32::INFINITY]), InvalidArgument, "inf");
    assert_refused(EngineType::Vector2.read_floats(&json("[1, 2]")), WrongType, "`x`, `y`, not a list");
    assert_refused(EngineType::Vector2.read_floats(&json(r#"{"y": 1e300}"#)), WrongType, "`y`");
    assert_refused(EngineType::Vector2.read_ints(&json(r#"{"x": 0.5}"#)), WrongType, "whole");
}

#[test]
fn the_manual_shows_the_form_of_each_engine_value() {
    use EngineType::*;
    let rows = include_str!("../../../docs/authoring.md").lines().filter(|line| line.starts_with("| `{"));
    let shown: Vec<_> = rows.map(|row| EngineType::of(&json(row.split('`').nth(1).unwrap())).unwrap()).collect();
    assert_eq!(shown, [Vector2, Vector3, Vector4, Colour, Rectangle, Bounds]);
}
