//! The types of aspects and fields, declared or inferred.

use std::ops::RangeInclusive;

use foldhash::HashMap;

use super::{FieldId, Kind, Knowledge, Value, ValueId, schema};
use crate::base::Fixed;
use crate::base::names::NameTable;

/// What a field may hold.
#[derive(Clone, Debug, Default)]
pub enum Form {
    /// Nothing is known: no being has a value to infer from.
    #[default]
    Unknown,
    /// Any value.
    Any,
    /// `true` or `false`.
    Bool,
    /// A whole number in a range.
    Int(RangeInclusive<i64>),
    /// An `f64` in a range.
    Float(RangeInclusive<f64>),
    /// Fixed point in a range.
    Fixed(RangeInclusive<Fixed>),
    /// Text.
    Text,
    /// A reference, perhaps only to the beings of one concept.
    Ref(Option<String>),
    /// One of some names.
    Enum(Box<NameTable>),
    /// A list of one type.
    List(Box<Type>),
    /// Values of one type under any keys.
    Map(Box<Type>),
    /// Named fields.
    Struct(Members),
}

impl Form {
    /// The kind that all its values can be read as, if there is one.
    pub fn kind(&self) -> Option<Kind> {
        Some(match self {
            Self::Unknown | Self::Any => return None,
            Self::Bool => Kind::Bool,
            Self::Int(_) => Kind::Int,
            Self::Float(_) => Kind::Float,
            Self::Fixed(_) => Kind::Fixed,
            Self::Text | Self::Enum(_) => Kind::Text,
            Self::Ref(_) => Kind::Ref,
            Self::List(_) => Kind::List,
            Self::Map(_) | Self::Struct(_) => Kind::Object,
        })
    }

    /// Whether it has parts, and all of them are cosmetic.
    pub(super) fn is_all_cosmetic(&self) -> bool {
        match self {
            Self::List(items) | Self::Map(items) => items.cosmetic,
            Self::Struct(members) => !members.list.is_empty() && members.list.iter().all(|member| member.ty.cosmetic),
            _ => false,
        }
    }

    /// The word for it in a schema.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Unknown | Self::Any => "any",
            Self::Bool => "bool",
            Self::Int(_) => "int",
            Self::Float(_) => "float",
            Self::Fixed(_) => "fixed",
            Self::Text => "string",
            Self::Ref(_) => "ref",
            Self::Enum(_) => "enum",
            Self::List(_) => "list",
            Self::Map(_) => "map",
            Self::Struct(_) => "struct",
        }
    }
}

/// The type of an aspect, a field or a list's items.
#[derive(Clone, Debug, Default)]
pub struct Type {
    /// What it may hold.
    pub form: Form,
    /// Whether a schema says so. If not, the form is inferred from the values.
    pub declared: bool,
    /// The value to use where a being has none.
    pub default: Option<ValueId>,
    /// The schema's note on it, or nothing.
    pub description: String,
    /// Whether it is only for show, so that peers may differ in it. What lies inside it is then cosmetic too.
    pub cosmetic: bool,
    /// The declaration of a `formula` or an `effect`. Outside rules, such a value is plain text.
    pub(crate) logic: Option<ValueId>,
    /// For a map: the concept whose beings are its keys.
    pub(crate) keys: Option<String>,
    /// Whether an inferred type has a whole number that an `f64` cannot hold.
    pub(crate) needs_64_bits: bool,
}

/// A named part of a struct.
#[derive(Clone, Debug)]
pub struct Member {
    /// Its name.
    pub name: String,
    /// Its type.
    pub ty: Type,
    pub(super) key: u32,
}

/// The fields of a struct, or the aspects of a knowledge.
#[derive(Clone, Debug, Default)]
pub struct Members {
    list: Vec<Member>,
    by_name: HashMap<u32, usize>,
}

impl Members {
    /// The members, in the order they were declared or first met.
    pub fn as_slice(&self) -> &[Member] {
        &self.list
    }

    /// The index of the member whose keys have this `name` number.
    #[inline]
    pub(super) fn position(&self, name: u32) -> Option<usize> {
        self.by_name.get(&name).copied()
    }

    /// The type of the member that has the key of `value`, which is added if it is new.
    pub(super) fn entry(&mut self, value: Value<'_>) -> &mut Type {
        let key = value.node.key;
        let index = *self.by_name.entry(value.knowledge.flat.name_of(key)).or_insert_with(|| {
            self.list.push(Member { name: value.key().to_owned(), ty: Type::default(), key });
            self.list.len() - 1
        });
        &mut self.list[index].ty
    }
}

impl Type {
    /// The type of what stands under a key with this `name` number.
    #[inline]
    pub(super) fn inner(&self, name: u32) -> Option<&Self> {
        match &self.form {
            Form::Struct(members) => members.position(name).map(|index| &members.list[index].ty),
            Form::Map(values) => Some(values),
            _ => None,
        }
    }

    /// The type of a list's items.
    #[inline]
    pub(super) fn items(&self) -> Option<&Self> {
        if let Form::List(items) = &self.form { Some(items) } else { None }
    }

    /// Whether a missing value of this type gets a default.
    pub(super) fn fills_gap(&self) -> bool {
        match &self.form {
            Form::Struct(members) => members.list.iter().any(|member| member.ty.fills_gap()),
            _ => self.default.is_some(),
        }
    }

    /// Whether it, or anything inside it, is cosmetic.
    pub(super) fn has_cosmetic(&self) -> bool {
        match &self.form {
            _ if self.cosmetic => true,
            Form::List(items) | Form::Map(items) => items.has_cosmetic(),
            Form::Struct(members) => members.list.iter().any(|member| member.ty.has_cosmetic()),
            _ => false,
        }
    }

    /// Widens an inferred type until it holds `value`.
    fn widen(&mut self, value: Value<'_>) {
        if self.declared {
            return;
        }
        self.needs_64_bits |= value.kind() == Kind::Int && value.as_int().is_some_and(|it| it.unsigned_abs() > 1 << 53);
        match (&mut self.form, value.kind()) {
            (Form::Struct(members), Kind::Object) => value.items().for_each(|item| members.entry(item).widen(item)),
            (Form::List(items), Kind::List) => value.items().for_each(|item| items.widen(item)),
            (Form::Any, _) | (Form::Bool, Kind::Bool) | (Form::Int(_), Kind::Int) | (Form::Ref(_), Kind::Ref) => {}
            (Form::Float(_), Kind::Int | Kind::Float) | (Form::Text, Kind::Text | Kind::Ref) => {}
            (Form::Unknown, Kind::Bool) => self.form = Form::Bool,
            (Form::Unknown, Kind::Int) => self.form = Form::Int(i64::MIN..=i64::MAX),
            (Form::Unknown | Form::Int(_), Kind::Float) => self.form = Form::Float(f64::MIN..=f64::MAX),
            (Form::Unknown, Kind::Ref) => self.form = Form::Ref(None),
            (Form::Unknown | Form::Ref(_), Kind::Text) => self.form = Form::Text,
            (Form::Unknown, kind @ (Kind::List | Kind::Object)) => {
                self.form =
                    if kind == Kind::List { Form::List(Box::default()) } else { Form::Struct(Members::default()) };
                self.widen(value);
            }
            _ => self.form = Form::Any,
        }
    }
}

impl Knowledge {
    /// Every aspect with its type: the declared ones, then the others as their values suggest.
    pub fn aspect_types(&self) -> &Members {
        self.types.get_or_init(|| {
            let mut aspects = schema::compile(self, &mut Default::default()).aspects;
            for aspect in self.beings().filter_map(|being| self.being(being)).flat_map(Value::items) {
                aspects.entry(aspect).widen(aspect);
            }
            aspects
        })
    }

    /// Whether an aspect or a field is cosmetic, or lies inside one that is. A game must not depend on its value.
    pub fn is_cosmetic(&self, field: FieldId) -> bool {
        let mut path = std::iter::successors(Some(field), |&field| self.field_parent(field));
        path.any(|field| self.field_type(field).is_some_and(|ty| ty.cosmetic))
    }

    /// The type of an aspect or a field. Inside a value of any type, or of mixed types, there is none.
    pub fn field_type(&self, field: FieldId) -> Option<&Type> {
        let mut names = self.field_keys(field).into_iter().map(|key| self.flat.name_of(key));
        let aspects = self.aspect_types();
        let aspect = &aspects.list[aspects.position(names.next()?)?].ty;
        names.try_fold(aspect, Type::inner)
    }
}
