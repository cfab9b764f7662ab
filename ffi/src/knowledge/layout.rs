//! Filling the host's own structs from beings.

use std::ffi::c_void;
use std::sync::Arc;

use bytemuck::cast_slice;
use keel_core::knowledge::{Binding, FieldId, Layout, Presence};
use keel_core::refuse;

use super::bulk::scalar;
use super::{KNOWLEDGE, KeelKnowledge};
use crate::KeelType;
use crate::abi::{KeelStatus, Out, Outcome, Registry, growable, output, read_structs, slice};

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

/// Makes a layout, which the caller destroys. Its members may come from one aspect or several.
/// `KEEL_ERROR_NOT_FOUND` for an unknown field, `KEEL_ERROR_INVALID_ARGUMENT` if members overlap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_layout_create(
    knowledge: KeelKnowledge,
    members: *const KeelLayoutMember,
    member_count: usize,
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
        let bindings = read_structs(members, member_count, stride, "members")?.map(bind).collect::<Outcome<_>>()?;
        out.set(LAYOUTS.insert(Arc::new(Layout::new(Arc::clone(knowledge), bindings)?))?)
    })
}

/// Destroys a layout.
#[unsafe(no_mangle)]
pub extern "C" fn keel_layout_destroy(layout: KeelLayout) -> KeelStatus {
    LAYOUTS.destroy(layout)
}

/// Fills one struct for each of `being_count` beings; `stride` is the size of the struct. Bytes that no
/// member covers stay as they are. `KEEL_ERROR_NOT_FOUND` or `KEEL_ERROR_WRONG_TYPE` name the first
/// value that is missing or does not fit, and then nothing is written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_layout_read(
    layout: KeelLayout,
    beings: *const u32,
    being_count: usize,
    structs: *mut c_void,
    stride: usize,
) -> KeelStatus {
    LAYOUTS.with(layout, |layout| {
        let structs = output(structs.cast::<u8>(), being_count.saturating_mul(stride), "structs")?;
        Ok(layout.read(cast_slice(slice(beings, being_count, "beings")?), structs, stride)?)
    })
}
