use anyhow::Result;

use super::mirrors::Api;
use super::source::Abi;
use super::{csharp, godot};

const MIRRORS: &str = r#"
    [enums.KEEL_TINT_]
    csharp = "Tint"
    godot = { name = "KeelMap.Tint", prefix = "TINT_", core = "map::Tint" }
    [options.KeelPaint]
    csharp = "Paint"
"#;

/// All that is generated for one enum and one struct, given more constants and more fields.
fn generate(constants: &str, fields: &str, mirrors: &str) -> Result<String> {
    let mut abi = Abi::default();
    abi.add(&format!(
        "/// Plain.\npub const KEEL_TINT_NONE: u32 = 0;\n{constants}\n\
         /// A coat.\npub struct KeelPaint {{ pub struct_size: u32,\n{fields} }}"
    ))?;
    let api = Api { abi, mirrors: toml::from_str(&format!("{MIRRORS}{mirrors}"))? };
    Ok(csharp::files(&api)?.map(|(_, text)| text).concat() + &godot::enums(&api)?)
}

fn assert_has(text: &str, lines: &[&str]) {
    for line in lines {
        assert!(text.contains(line), "{line} is not in\n{text}");
    }
}

#[test]
fn a_new_constant_reaches_both_languages_with_its_doc() {
    let constant = "/// Not `KEEL_TINT_NONE`, and < 2.\npub const KEEL_TINT_OWN_COLOUR: u32 = 0x10;";
    assert_has(
        &generate(constant, "", "").unwrap(),
        &[
            "<summary>Not <see cref=\"Keel.Tint.None\"/>, and &lt; 2.</summary>",
            "OwnColor = KEEL_TINT_OWN_COLOUR,",
            "/// Not `TINT_NONE`, and < 2.",
            "TINT_OWN_COLOR = 16 => keel_core::map::Tint::OwnColour,",
        ],
    );
}

#[test]
fn a_new_field_becomes_a_property() {
    let fields = "/// 1 if it is wet.\npub wet: u32,\n/// A `KEEL_TINT_*`.\npub tint: u32,\n\
        pub has_cost: u32,\n/// Only if `wet`.\npub cost: KeelFixed,\npub brand: *const c_char,\npub brand_length: usize,";
    assert_has(
        &generate("", fields, "fields.wet = \"IsWet = true\"").unwrap(),
        &[
            "<summary>Whether it is wet.</summary>",
            "public bool IsWet { get; set; } = true;",
            "raw.wet = Calls.Flag(IsWet);",
            "public Tint Tint { get; set; }",
            "<summary>Only if <c>IsWet</c>.</summary>",
            "public Fixed? Cost { get; set; }",
            "raw.has_cost = Calls.Flag(Cost.HasValue);",
            "raw.brand = arena.Text(Brand, out raw.brand_length);",
        ],
    );
}

#[test]
fn what_cannot_be_mirrored_is_refused_by_name() {
    for (constants, fields, mirrors, named) in [
        ("pub const KEEL_TINT_TEXT_NAME: u32 = 0;", "", "", "KEEL_TINT_TEXT_NAME"),
        ("pub const KEEL_TINT_SUM: u32 = 1 + 1;", "", "", "KEEL_TINT_SUM"),
        ("/// See `keel_paint`.\npub const KEEL_TINT_RED: u32 = 1;", "", "", "only C has `keel_paint`"),
        ("", "pub layers: *const u8,", "", "layers"),
        ("", "", "fields.gone = \"int\"", "gone"),
        ("", "", "fields.gone = \"-\"", "gone"),
    ] {
        let fault = format!("{:#}", generate(constants, fields, mirrors).unwrap_err());
        assert!(fault.contains(named), "{fault}");
    }
}
