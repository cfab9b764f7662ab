use std::borrow::Cow;
use std::ffi::c_char;

use bytemuck::cast_slice;
use keel_core::base::{BeingId, Result};
use keel_core::knowledge::{ConceptId, FieldId, Knowledge};
use keel_core::{error, refuse};

use super::values::kind_number;
use super::{KNOWLEDGE, KeelKnowledge};
use crate::abi::{Buffer, KeelStatus, Out, OutStruct, TextBuffer, growable, text};

/// The name of a being.
pub const KEEL_KNOWLEDGE_NAME_BEING: u32 = 0;
/// The name of a concept, without its `$`.
pub const KEEL_KNOWLEDGE_NAME_CONCEPT: u32 = 1;
/// The name of an aspect or a field, such as `Max`.
pub const KEEL_KNOWLEDGE_NAME_FIELD: u32 = 2;
/// The dotted path of a field, such as `Health.Max`.
pub const KEEL_KNOWLEDGE_NAME_FIELD_PATH: u32 = 3;
/// The name of a source.
pub const KEEL_KNOWLEDGE_NAME_SOURCE: u32 = 4;
/// The version in a source's `keel.json`, or nothing.
pub const KEEL_KNOWLEDGE_NAME_SOURCE_VERSION: u32 = 5;

/// What is known of an aspect or a field.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelFieldInfo {
    /// `sizeof(KeelFieldInfo)`.
    pub struct_size: u32,
    /// The field that holds it; zero for an aspect.
    pub parent: u32,
    /// The `KEEL_VALUE_*` that all its values can be read as; zero if there is none.
    pub kind: u32,
    /// A flag: a schema declares it. If not, `kind` is inferred from the values.
    pub declared: u32,
}
growable!(KeelFieldInfo);

pub(super) fn check_concept(knowledge: &Knowledge, concept: u32) -> Result<ConceptId> {
    let found = knowledge.concept_name(ConceptId(concept)).map(|_| ConceptId(concept));
    found.ok_or_else(|| error!(NotFound, "there is no concept with id {concept}"))
}

pub(super) fn check_field(knowledge: &Knowledge, field: u32) -> Result<FieldId> {
    let found = knowledge.field_parent(FieldId(field)).map(|_| FieldId(field));
    found.ok_or_else(|| error!(NotFound, "there is no field with id {field}"))
}

fn check_being(knowledge: &Knowledge, being: u32) -> Result<BeingId> {
    knowledge.require(BeingId(being), FieldId::NONE).map(|_| BeingId(being))
}

/// The id of the being with a name, in any letter case, or else of the one that is
/// `$renamedFrom` it. `KEEL_ERROR_NOT_FOUND` if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_find_being(
    knowledge: KeelKnowledge,
    name: *const c_char,
    name_length: usize,
    being: *mut u32,
) -> KeelStatus {
    KNOWLEDGE.with(knowledge, |knowledge| {
        let (name, out) = (text(name, name_length, "name")?, Out::new(being, "being")?);
        out.set(knowledge.find_being_or_renamed(name).map_or_else(|| knowledge.require_being(name), Ok)?.0)
    })
}

/// The id of the concept with a name, given without its `$`. `KEEL_ERROR_NOT_FOUND` if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_find_concept(
    knowledge: KeelKnowledge,
    name: *const c_char,
    name_length: usize,
    concept_id: *mut u32,
) -> KeelStatus {
    KNOWLEDGE.with(knowledge, |knowledge| {
        Out::new(concept_id, "concept_id")?.set(knowledge.require_concept(text(name, name_length, "name")?)?.0)
    })
}

/// The id of the aspect or field at a dotted path, such as `Health.Max`, from the field `parent`
/// or, if that is zero, from a being. `KEEL_ERROR_NOT_FOUND` if no being has it and no schema declares it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_find_field(
    knowledge: KeelKnowledge,
    parent: u32,
    path: *const c_char,
    path_length: usize,
    field: *mut u32,
) -> KeelStatus {
    KNOWLEDGE.with(knowledge, |knowledge| {
        let (path, out) = (text(path, path_length, "path")?, Out::new(field, "field")?);
        let parent = if parent == 0 { FieldId::NONE } else { check_field(knowledge, parent)? };
        out.set(knowledge.require_field_below(parent, path)?.0)
    })
}

/// The `KEEL_KNOWLEDGE_NAME_*` of whatever has the id. `KEEL_ERROR_NOT_FOUND` if nothing has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_get_name(
    knowledge: KeelKnowledge,
    which: u32,
    id: u32,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    KNOWLEDGE.with(knowledge, |knowledge| {
        let buffer = TextBuffer::new(buffer, capacity, needed)?;
        let source = || knowledge.sources().nth(id.checked_sub(1)? as usize);
        let (what, name) = match which {
            KEEL_KNOWLEDGE_NAME_BEING => ("being", knowledge.being_name(BeingId(id)).map(Cow::from)),
            KEEL_KNOWLEDGE_NAME_CONCEPT => ("concept", knowledge.concept_name(ConceptId(id)).map(Cow::from)),
            KEEL_KNOWLEDGE_NAME_FIELD => ("field", knowledge.field_name(FieldId(id)).map(Cow::from)),
            KEEL_KNOWLEDGE_NAME_FIELD_PATH => ("field", knowledge.field_path(FieldId(id)).map(Cow::from)),
            KEEL_KNOWLEDGE_NAME_SOURCE => ("source", source().map(|source| source.name.into())),
            KEEL_KNOWLEDGE_NAME_SOURCE_VERSION => ("source", source().map(|source| source.version.into())),
            _ => refuse!(InvalidArgument, "{which} is no KEEL_KNOWLEDGE_NAME_*"),
        };
        buffer.set(&name.ok_or_else(|| error!(NotFound, "there is no {what} with id {id}"))?)
    })
}

/// The ids of a concept's beings, ascending.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_list_members(
    knowledge: KeelKnowledge,
    concept_id: u32,
    buffer: *mut u32,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    KNOWLEDGE.with(knowledge, |knowledge| {
        Buffer::new(buffer, capacity, needed)?.set(cast_slice(knowledge.members(check_concept(knowledge, concept_id)?)))
    })
}

/// The ids of a being's concepts, ascending.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_list_concepts(
    knowledge: KeelKnowledge,
    being: u32,
    buffer: *mut u32,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    KNOWLEDGE.with(knowledge, |knowledge| {
        Buffer::new(buffer, capacity, needed)?.set(cast_slice(knowledge.concepts_of(check_being(knowledge, being)?)))
    })
}

/// A flag: whether a being belongs to a concept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_is_member(
    knowledge: KeelKnowledge,
    being: u32,
    concept_id: u32,
    is_member: *mut u32,
) -> KeelStatus {
    KNOWLEDGE.with(knowledge, |knowledge| {
        let found = knowledge.is_member(check_being(knowledge, being)?, check_concept(knowledge, concept_id)?);
        Out::new(is_member, "is_member")?.set(found.into())
    })
}

/// The ids of the beings that hold a reference to `being`, ascending.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_list_referrers(
    knowledge: KeelKnowledge,
    being: u32,
    buffer: *mut u32,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    KNOWLEDGE.with(knowledge, |knowledge| {
        Buffer::new(buffer, capacity, needed)?.set(cast_slice(knowledge.referrers(check_being(knowledge, being)?)))
    })
}

/// The ids of the fields directly inside `parent`, or of all aspects if that is zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_list_fields(
    knowledge: KeelKnowledge,
    parent: u32,
    buffer: *mut u32,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    KNOWLEDGE.with(knowledge, |knowledge| {
        let parent = if parent == 0 { FieldId::NONE } else { check_field(knowledge, parent)? };
        Buffer::new(buffer, capacity, needed)?.set(cast_slice(knowledge.child_fields(parent)))
    })
}

/// The parent and the type of an aspect or a field.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_get_field_info(
    knowledge: KeelKnowledge,
    field: u32,
    info: *mut KeelFieldInfo,
) -> KeelStatus {
    KNOWLEDGE.with(knowledge, |knowledge| {
        let (field, out) = (check_field(knowledge, field)?, OutStruct::new(info, "info")?);
        let ty = knowledge.field_type(field);
        out.set(KeelFieldInfo {
            parent: knowledge.field_parent(field).unwrap_or_default().0,
            kind: ty.and_then(|ty| ty.form.kind()).map_or(0, kind_number),
            declared: ty.is_some_and(|ty| ty.declared).into(),
            ..Default::default()
        })
    })
}
