//! One field of many beings, or all the items of a value, as an array.

use std::cell::Cell;

use keel_core::base::{BeingId, Result};
use keel_core::knowledge::{Kind, Scalar};
use keel_core::{error, refuse};

use super::names::{check_concept, check_field};
use super::values::check_value;
use super::{KNOWLEDGE, KeelKnowledge};
use crate::abi::array::*;
use crate::abi::{Array, KeelStatus, Out, Outcome, require_room, with_kept};

thread_local! {
    // Converted values are kept here until all have converted, so that a refusal writes no output.
    static CONVERTED: Cell<Vec<Option<u64>>> = const { Cell::new(Vec::new()) };
}

pub(super) fn scalar(element_type: KeelType) -> Result<Scalar> {
    Ok(match element_type {
        KEEL_TYPE_U8 => Scalar::U8,
        KEEL_TYPE_U16 => Scalar::U16,
        KEEL_TYPE_U32 => Scalar::U32,
        KEEL_TYPE_U64 => Scalar::U64,
        KEEL_TYPE_I32 => Scalar::I32,
        KEEL_TYPE_I64 => Scalar::I64,
        KEEL_TYPE_F32 => Scalar::F32,
        KEEL_TYPE_F64 => Scalar::F64,
        KEEL_TYPE_FIXED => Scalar::Fixed,
        _ => refuse!(InvalidArgument, "{element_type} is no KEEL_TYPE_*"),
    })
}

/// Writes the elements that `convert` gives, and a flag for each in `present`.
fn fill(
    (values, present): (Array, Option<Array>),
    count: usize,
    needed: &Out<usize>,
    convert: impl Fn(usize, Scalar) -> Result<Option<u64>>,
) -> Outcome {
    if present.is_some_and(|present| present.element_type() != KEEL_TYPE_U8) {
        refuse!(InvalidArgument, "`present` must be an array of KEEL_TYPE_U8");
    }
    require_room(count, present.map_or(values.count(), |present| present.count().min(values.count())), needed)?;
    let scalar = scalar(values.element_type())?;
    with_kept(&CONVERTED, |converted| {
        converted.clear();
        (0..count).try_for_each(|index| convert(index, scalar).map(|bits| converted.push(bits)))?;
        for (index, &bits) in converted.iter().enumerate() {
            present.inspect(|present| present.set(index, u8::from(bits.is_some())));
            match (bits, scalar.width()) {
                (None, _) => {}
                (Some(bits), 1) => values.set(index, bits as u8),
                (Some(bits), 2) => values.set(index, bits as u16),
                (Some(bits), 4) => values.set(index, bits as u32),
                (Some(bits), _) => values.set(index, bits),
            }
        }
        Ok(())
    })
}

/// One field of each being of a concept, in the order of `keel_knowledge_list_members`, or of every
/// being if the concept is zero. Integer types take whole numbers that fit, and true or false;
/// `KEEL_TYPE_U32` also takes a reference, as its being. The others take any number. Anything else
/// gives `KEEL_ERROR_WRONG_TYPE`. `present` is null or a `KEEL_TYPE_U8` array that gets a flag for
/// each being; with it, the element of a being that lacks the field stays as it is, and without
/// it, such a being gives `KEEL_ERROR_NOT_FOUND`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_read_column(
    knowledge: KeelKnowledge,
    concept_id: u32,
    field: u32,
    values: *const KeelArray,
    present: *const KeelArray,
    needed: *mut usize,
) -> KeelStatus {
    KNOWLEDGE.with(knowledge, |knowledge| {
        let (field, values) = (check_field(knowledge, field)?, Array::new(values, "values")?);
        let present = Array::optional(present, "present")?;
        let members = (concept_id != 0).then(|| check_concept(knowledge, concept_id)).transpose()?;
        let members = members.map(|concept| knowledge.members(concept));
        let count = members.map_or(knowledge.being_count() as usize, <[_]>::len);
        fill((values, present), count, &Out::optional(needed), |index, scalar| {
            let being = members.map_or(BeingId(index as u32 + 1), |members| members[index]);
            match present {
                Some(_) => knowledge.read_optional(being, field, scalar),
                None => knowledge.read(being, field, scalar.phrase(), |value| scalar.bits_of(value)).map(Some),
            }
        })
    })
}

/// All the items of a list or an object, converted as in `keel_knowledge_read_column`.
/// `KEEL_ERROR_WRONG_TYPE` if the value is neither, or an item does not fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_read_items(
    knowledge: KeelKnowledge,
    value: u32,
    items: *const KeelArray,
    needed: *mut usize,
) -> KeelStatus {
    KNOWLEDGE.with(knowledge, |knowledge| {
        let (list, items) = (check_value(knowledge, value)?, Array::new(items, "items")?);
        if !matches!(list.kind(), Kind::List | Kind::Object) {
            refuse!(WrongType, "the value is {}, not a list or an object", list.describe());
        }
        fill((items, None), list.len(), &Out::optional(needed), |index, scalar| {
            let Some(item) = list.item(index) else { return Ok(None) };
            let misfit = || error!(WrongType, "item {index} is {}, not {}", item.describe(), scalar.phrase());
            scalar.bits_of(item).map(Some).ok_or_else(misfit)
        })
    })
}
