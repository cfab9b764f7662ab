//! Converts between a script's values and those of the rules.

use std::sync::Arc;

use godot::meta::PackedElement;
use godot::prelude::*;
use keel_core::base::Result;
use keel_core::refuse;
use keel_core::rules::Value;
use keel_core::rules::limits::MOST_VALUE_DEPTH;
use keel_core::time::Calendar;

use crate::bridge::{Any, fixed, text};
use crate::runtime::WorldRef;
use crate::time::KeelDate;

/// Spares a query the formatter of `to_string`, which takes a letter at a time.
pub fn string(given: &GString) -> String {
    let letters = given.chars();
    if letters.iter().fold(0, |all, &letter| all | u32::from(letter)) < 128 {
        String::from_utf8(letters.iter().map(|&letter| letter as u8).collect()).unwrap_or_default()
    } else {
        letters.iter().collect()
    }
}

fn as_string(given: &Variant) -> Option<String> {
    match given.get_type() {
        VariantType::STRING => Some(string(&given.to())),
        VariantType::STRING_NAME => Some(string(&GString::from(&given.to::<StringName>()))),
        _ => None,
    }
}

/// Converts for one world, whose calendar gives dates their meaning.
pub struct Converter<'a> {
    world: &'a WorldRef,
    gives_bits: bool,
}

impl<'a> Converter<'a> {
    pub fn new(world: &'a WorldRef) -> Self {
        Self { world, gives_bits: false }
    }

    /// Fixed point then leaves as its bits.
    pub fn giving_bits(self) -> Self {
        Self { gives_bits: true, ..self }
    }

    fn calendar(&self) -> Result<Arc<Calendar>> {
        self.world.with(|world| Ok(Arc::clone(world.clock().read().calendar())))
    }

    /// Gives `take` the arguments of a formula.
    pub fn with_named<T>(&self, given: &AnyDictionary, take: impl FnOnce(&[(&str, Value)]) -> Result<T>) -> Result<T> {
        let count = given.len();
        if count == 0 {
            return take(&[]);
        }
        let (mut names, mut arguments) = (Vec::with_capacity(count), Vec::with_capacity(count));
        for (key, value) in given.iter_shared().take(count) {
            let name = as_string(&key).ok_or_else(|| Any(key).mismatch("an argument's name", "a string"))?;
            let value = self.import(&value, 0).map_err(|cause| cause.within(format_args!("the argument `{name}`")))?;
            arguments.push(("", value));
            names.push(name);
        }
        arguments.iter_mut().zip(&names).for_each(|(argument, name)| argument.0 = name);
        take(&arguments)
    }

    /// The arguments of an action. Null stands for none.
    pub fn listed(&self, given: &Any) -> Result<Vec<Value>> {
        match self.import(&given.0, 0)? {
            Value::Nothing => Ok(Vec::new()),
            Value::List(items) => Ok(items),
            _ => Err(given.mismatch("the arguments of an action", "an Array")),
        }
    }

    fn import(&self, given: &Variant, depth: usize) -> Result<Value> {
        fn list<T: PackedElement>(items: PackedArray<T>, item: fn(&T) -> Result<Value>) -> Result<Value> {
            items.as_slice().iter().map(item).collect::<Result<_>>().map(Value::List)
        }
        let inner = |item: Variant| self.import(&item, depth + 1);
        Ok(match given.get_type() {
            VariantType::NIL => Value::Nothing,
            VariantType::INT => Value::Int(given.to()),
            VariantType::FLOAT => Value::Fixed(fixed(given.to())?),
            VariantType::BOOL => Value::Bool(given.to()),
            VariantType::STRING | VariantType::STRING_NAME => Value::Text(as_string(given).unwrap_or_default()),
            VariantType::ARRAY | VariantType::DICTIONARY if depth >= MOST_VALUE_DEPTH => {
                refuse!(LimitExceeded, "a value nests at most {MOST_VALUE_DEPTH} arrays or dictionaries")
            }
            VariantType::ARRAY => Value::List(given.to::<AnyArray>().iter_shared().map(inner).collect::<Result<_>>()?),
            VariantType::DICTIONARY => {
                let pair = |(key, value)| Ok((inner(key)?, inner(value)?));
                Value::Map(given.to::<AnyDictionary>().iter_shared().map(pair).collect::<Result<_>>()?)
            }
            VariantType::PACKED_BYTE_ARRAY => list::<u8>(given.to(), |&it| Ok(Value::Int(it.into())))?,
            VariantType::PACKED_INT32_ARRAY => list::<i32>(given.to(), |&it| Ok(Value::Int(it.into())))?,
            VariantType::PACKED_INT64_ARRAY => list::<i64>(given.to(), |&it| Ok(Value::Int(it)))?,
            VariantType::PACKED_FLOAT32_ARRAY => list::<f32>(given.to(), |&it| fixed(it.into()).map(Value::Fixed))?,
            VariantType::PACKED_FLOAT64_ARRAY => list::<f64>(given.to(), |&it| fixed(it).map(Value::Fixed))?,
            VariantType::PACKED_STRING_ARRAY => list::<GString>(given.to(), |it| Ok(string(it).into()))?,
            _ if given.try_to::<Gd<KeelDate>>().is_ok() => {
                let calendar = self.calendar()?;
                Value::Date(calendar.to_hours(KeelDate::argument(&Any(given.clone()), &calendar)?)?)
            }
            _ => {
                let wanted = "a number, a bool, a string, a KeelDate, null, or an array or a dictionary of them";
                return Err(Any(given.clone()).mismatch("a value for the rules", wanted));
            }
        })
    }

    pub fn export(&self, value: &Value) -> Result<Variant> {
        Ok(match value {
            Value::Nothing => Variant::nil(),
            Value::Int(number) => number.to_variant(),
            Value::Fixed(number) if self.gives_bits => number.to_bits().to_variant(),
            Value::Fixed(number) => number.to_f64().to_variant(),
            Value::Bool(is_true) => is_true.to_variant(),
            Value::Text(words) => text(words).to_variant(),
            Value::Date(hours) => {
                let calendar = self.calendar()?;
                KeelDate::wrap(&calendar, calendar.to_date(*hours)?).to_variant()
            }
            Value::Row(id) => id.to_variant(),
            Value::Being(being) => being.0.to_variant(),
            Value::List(items) => {
                // From a slice, an array is filled where it lies.
                let items: Vec<_> = items.iter().map(|item| self.export(item)).collect::<Result<_>>()?;
                VarArray::from(items.as_slice()).to_variant()
            }
            Value::Map(_) => self.dictionary(value)?.to_variant(),
        })
    }

    /// It is empty for any value but a map.
    pub fn dictionary(&self, value: &Value) -> Result<VarDictionary> {
        let mut dictionary = VarDictionary::new();
        if let Value::Map(entries) = value {
            for (key, value) in entries {
                dictionary.set(&self.export(key)?, &self.export(value)?);
            }
        }
        Ok(dictionary)
    }
}
