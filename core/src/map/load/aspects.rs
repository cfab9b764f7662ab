//! Reads the aspects of one being, and reports those of the wrong form.

use super::report::Report;
use crate::base::{BeingId, Fixed, Place};
use crate::knowledge::{Kind, Knowledge, Value};
use crate::map::Colour;

const A_COLOUR: &str = "a colour, as \"#RRGGBB\" or [red, green, blue]";

pub struct Aspects<'k, 'r> {
    pub knowledge: &'k Knowledge,
    pub being: BeingId,
    pub report: &'r mut Report,
}

impl<'k> Aspects<'k, '_> {
    pub fn key(&self) -> &'k str {
        self.knowledge.being_name(self.being).unwrap_or_default()
    }

    /// A function that gives the place of the being's key. It is lazy because finding a line number is slow.
    pub fn lazy_place(&self) -> impl Fn() -> Place + Copy + use<'k> {
        let being = self.knowledge.being(self.being);
        move || being.map(Value::key_place).unwrap_or_default()
    }

    pub fn get(&self, aspect: &str) -> Option<Value<'k>> {
        self.knowledge.aspect(self.being, aspect)
    }

    /// `None` if the aspect is absent, or `convert` does not take it.
    pub fn read<T>(&mut self, aspect: &str, wanted: &str, convert: impl FnOnce(Value<'k>) -> Option<T>) -> Option<T> {
        let value = self.get(aspect)?;
        self.check(aspect, value, wanted, convert(value))
    }

    pub fn check<T>(&mut self, aspect: &str, value: Value<'_>, wanted: &str, converted: Option<T>) -> Option<T> {
        if converted.is_none() {
            let key = self.key();
            let message = || format!("`{key}.{aspect}` must be {wanted}, not {}", value.describe());
            self.report.error("bad-map-aspect", || (value.place(), message()));
        }
        converted
    }

    pub fn text(&mut self, aspect: &str) -> Option<&'k str> {
        self.read(aspect, "text", |value| value.as_text().filter(|text| !text.is_empty()))
    }

    pub fn whole(&mut self, aspect: &str, highest: u32) -> Option<u32> {
        let value = self.get(aspect)?;
        let number = whole(value).filter(|&number| number <= highest);
        number.or_else(|| self.check(aspect, value, &format!("a whole number from 0 to {highest}"), None))
    }

    pub fn cost(&mut self, aspect: &str) -> Option<Fixed> {
        self.read(aspect, "a number that is not negative", |value| value.as_fixed().filter(|&cost| cost >= Fixed::ZERO))
    }

    pub fn colour(&mut self) -> Option<Colour> {
        self.read(self.colour_aspect(), A_COLOUR, colour)
    }

    /// One colour, or a list of them.
    pub fn colours(&mut self) -> Vec<Colour> {
        let several = |value: Value<'_>| value.items().map(colour).collect::<Option<_>>();
        let colours = |value: Value<'_>| match colour(value) {
            Some(colour) => Some(vec![colour]),
            None => several(value).filter(|_| value.kind() == Kind::List),
        };
        self.read(self.colour_aspect(), &format!("{A_COLOUR}, or a list of colours"), colours).unwrap_or_default()
    }

    fn colour_aspect(&self) -> &'static str {
        if self.get("Colour").is_some() { "Colour" } else { "Color" }
    }
}

pub fn whole(value: Value<'_>) -> Option<u32> {
    value.as_int()?.try_into().ok()
}

fn colour(value: Value<'_>) -> Option<Colour> {
    if let Some(text) = value.as_text() {
        let digits = text.strip_prefix('#').unwrap_or(text);
        let is_hex = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        return u32::from_str_radix(digits, 16).ok().filter(|_| is_hex).map(Colour);
    }
    let channel = |index| value.item(index)?.as_int()?.try_into().ok();
    let colour = Colour::rgb(channel(0)?, channel(1)?, channel(2)?);
    (value.kind() == Kind::List && value.len() == 3).then_some(colour)
}
