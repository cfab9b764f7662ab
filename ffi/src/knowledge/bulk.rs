use std::cell::Cell;
use std::ffi::c_void;
use std::sync::Arc;

use bytemuck::cast_slice;
use keel_core::base::{BeingId, Result};
use keel_core::knowledge::{Binding, FieldId, Kind, Layout, Presence, Scalar};
use keel_core::{error, refuse};

use super::names::{check_concept, check_field};
use super::values::check_value;
use super::{KNOWLEDGE, KeelKnowledge};
use crate::abi::array::*;
use crate::abi::{Array, KEEL_ERROR_BUFFER_TOO_SMALL, KeelStatus, Out, Outcome, Refusal, Registry};
use crate::abi::{growable, read_structs, slice, slice_mut};

/// How to fill one of the host's structs from a being.
pub type KeelLayout = u64;

static LAYOUTS: Registry<Arc<Layout>> = Registry::new(0x12, "layout");

/// The member takes the field's value, and a being that lacks the field is refused.
pub const KEEL_MEMBER_REQUIRED: u32 = 0;
/// The member takes the field's value, or stays as it is if the being lacks the field.
pub const KEEL_MEMBER_OPTIONAL: u32 = 1;
/// The member, a `KEEL_TYPE_U32`, takes the field's value id, or zero: for text, lists and objects.
pub const KEEL_MEMBER_VALUE_ID: u32 = 2;

/// One member of a host's struct.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelLayoutMember {
    /// `sizeof(KeelLayoutMember)`.
    pub struct_size: u32,
    /// The field that fills it. Unless it is required it may be zero, which no being has.
    pub field: u32,
    /// Its type. Values convert as in `keel_knowledge_read_column`.
    pub element_type: KeelType,
    /// Its offset in bytes.
    pub offset: u32,
    /// A `KEEL_MEMBER_*`.
    pub mode: u32,
}
growable!(KeelLayoutMember);

thread_local! {
    // Values wait here until all are known to fit. It is kept, so that a steady call does not allocate.
    static CONVERTED: Cell<Vec<Option<u64>>> = const { Cell::new(Vec::new()) };
}

fn scalar(element_type: KeelType) -> Result<Scalar> {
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
    needed.set(count)?;
    let room = present.map_or(values.count(), |present| present.count().min(values.count()));
    if present.is_some_and(|present| present.element_type() != KEEL_TYPE_U8) {
        refuse!(InvalidArgument, "`present` must be an array of KEEL_TYPE_U8");
    } else if room < count {
        return Err(Refusal::new(
            KEEL_ERROR_BUFFER_TOO_SMALL,
            format!("the array has room for {room} of {count} elements"),
        ));
    }
    let (scalar, mut converted) = (scalar(values.element_type())?, CONVERTED.take());
    converted.clear();
    let outcome = (0..count).try_for_each(|index| convert(index, scalar).map(|bits| converted.push(bits)));
    for (index, &bits) in converted.iter().enumerate().take_while(|_| outcome.is_ok()) {
        present.inspect(|present| present.set(index, u8::from(bits.is_some())));
        match (bits, scalar.width()) {
            (None, _) => {}
            (Some(bits), 1) => values.set(index, bits as u8),
            (Some(bits), 2) => values.set(index, bits as u16),
            (Some(bits), 4) => values.set(index, bits as u32),
            (Some(bits), _) => values.set(index, bits),
        }
    }
    CONVERTED.set(converted);
    Ok(outcome?)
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

/// Makes a layout, which the caller destroys. Its members may come from one aspect or several.
/// `KEEL_ERROR_NOT_FOUND` for an unknown field, `KEEL_ERROR_INVALID_ARGUMENT` if members overlap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_layout_create(
    knowledge: KeelKnowledge,
    members: *const KeelLayoutMember,
    count: usize,
    stride: usize,
    layout: *mut KeelLayout,
) -> KeelStatus {
    KNOWLEDGE.with(knowledge, |knowledge| {
        let out = Out::new(layout, "layout")?;
        let bind = |member: Outcome<KeelLayoutMember>| {
            let KeelLayoutMember { field, element_type, offset, mode, .. } = member?;
            let presence = match mode {
                KEEL_MEMBER_REQUIRED => Presence::Required,
                KEEL_MEMBER_OPTIONAL => Presence::Optional,
                KEEL_MEMBER_VALUE_ID => Presence::ValueId,
                _ => refuse!(InvalidArgument, "{mode} is no KEEL_MEMBER_*"),
            };
            Ok(Binding { field: FieldId(field), scalar: scalar(element_type)?, offset: offset as usize, presence })
        };
        let bindings = read_structs(members, count, stride, "members")?.map(bind).collect::<Outcome<_>>()?;
        out.set(LAYOUTS.insert(Arc::new(Layout::new(Arc::clone(knowledge), bindings)?))?)
    })
}

/// Destroys a layout.
#[unsafe(no_mangle)]
pub extern "C" fn keel_layout_destroy(layout: KeelLayout) -> KeelStatus {
    LAYOUTS.destroy(layout)
}

/// Fills one struct for each of `count` beings; `stride` is the size of the struct. Bytes that no
/// member covers stay as they are. `KEEL_ERROR_NOT_FOUND` or `KEEL_ERROR_WRONG_TYPE` name the first
/// value that is missing or does not fit, and then nothing is written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_layout_read(
    layout: KeelLayout,
    beings: *const u32,
    count: usize,
    structs: *mut c_void,
    stride: usize,
) -> KeelStatus {
    LAYOUTS.with(layout, |layout| {
        let structs = slice_mut(structs.cast::<u8>(), count.saturating_mul(stride), "structs")?;
        Ok(layout.read(cast_slice(slice(beings, count, "beings")?), structs, stride)?)
    })
}
