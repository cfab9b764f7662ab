//! A view of one value.

use std::fmt;

use serde::{Serialize, Serializer};

use super::Knowledge;
use super::flat::{Node, by_id, tag};
use crate::base::names::same;
use crate::base::{BeingId, Fixed, Place};

/// A value's number in one knowledge, from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct ValueId(pub u32);

/// What a value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `null`, which only a list can hold.
    Null,
    /// `true` or `false`.
    Bool,
    /// A whole number of 64 bits.
    Int,
    /// An `f64`.
    Float,
    /// Fixed point, which only a schema makes.
    Fixed,
    /// Text, or one of an enum's values.
    Text,
    /// A reference to a being. It may dangle.
    Ref,
    /// Items in order.
    List,
    /// Values under keys.
    Object,
}

/// The kind as a sentence names it: "a list".
impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Null => "null",
            Self::Bool => "true or false",
            Self::Int => "a whole number",
            Self::Float | Self::Fixed => "a number",
            Self::Text => "text",
            Self::Ref => "a reference",
            Self::List => "a list",
            Self::Object => "an object",
        })
    }
}

impl Node {
    #[inline]
    pub(super) fn kind(&self) -> Kind {
        match self.tag {
            tag::NULL => Kind::Null,
            tag::BOOL => Kind::Bool,
            tag::INT => Kind::Int,
            tag::FLOAT => Kind::Float,
            tag::FIXED => Kind::Fixed,
            tag::TEXT => Kind::Text,
            tag::REF | tag::LINK => Kind::Ref,
            tag::LIST => Kind::List,
            _ => Kind::Object,
        }
    }

    #[inline]
    pub(super) fn as_int(&self) -> Option<i64> {
        // From here up, a float stands for more than one whole number.
        const EXACT: f64 = (1u64 << 53) as f64;
        let (bits, float) = (self.data as i64, f64::from_bits(self.data));
        match self.tag {
            tag::INT => Some(bits),
            tag::FLOAT => (float.abs() < EXACT && float as i64 as f64 == float).then_some(float as i64),
            tag::FIXED => (bits as u32 == 0).then_some(bits >> 32),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn as_float(&self) -> Option<f64> {
        match self.tag {
            tag::FLOAT => Some(f64::from_bits(self.data)),
            tag::INT => Some(self.data as i64 as f64),
            tag::FIXED => Some(Fixed::from_bits(self.data as i64).to_f64()),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn as_fixed(&self) -> Option<Fixed> {
        match self.tag {
            tag::FIXED => Some(Fixed::from_bits(self.data as i64)),
            tag::INT => i32::try_from(self.data as i64).ok().map(|whole| Fixed::from_int(whole.into())),
            tag::FLOAT => Fixed::from_f64(f64::from_bits(self.data)),
            _ => None,
        }
    }
}

/// One value of a [`Knowledge`]. The `as_` methods give `None` for a value of another type.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub(super) knowledge: &'a Knowledge,
    pub(super) node: &'a Node,
}

impl Knowledge {
    /// The value with an id.
    #[inline]
    pub fn value(&self, id: ValueId) -> Option<Value<'_>> {
        by_id(&self.flat.nodes, id.0).map(|node| Value { knowledge: self, node })
    }

    #[inline]
    pub(super) fn text_of(&self, node: &Node) -> Option<&str> {
        match node.tag {
            tag::TEXT | tag::LINK => Some(self.flat.text(node.span())),
            tag::REF => self.being_name(BeingId(node.data as u32)),
            _ => None,
        }
    }

    /// A value for a message: a scalar as JSON, cut short, and a container by its size.
    pub(super) fn describe(&self, node: &Node) -> String {
        const LONGEST: usize = 60;
        let value = Value { knowledge: self, node };
        match (value.as_text(), node.tag) {
            (Some(text), _) if text.len() > LONGEST => format!("\"{}...\"", &text[..text.floor_char_boundary(LONGEST)]),
            (_, tag::LIST) => format!("a list of {}", node.children().len()),
            _ if node.is_container() => "an object".to_owned(),
            _ => value.to_string(),
        }
    }
}

impl<'a> Value<'a> {
    /// The id by which [`Knowledge::value`] finds it again.
    #[inline]
    pub fn id(self) -> ValueId {
        let offset = std::ptr::from_ref(self.node).addr() - self.knowledge.flat.nodes.as_ptr().addr();
        ValueId((offset / size_of::<Node>()) as u32 + 1)
    }

    /// What it is.
    #[inline]
    pub fn kind(self) -> Kind {
        self.node.kind()
    }

    /// `true` or `false`.
    #[inline]
    pub fn as_bool(self) -> Option<bool> {
        (self.node.tag == tag::BOOL).then_some(self.node.data != 0)
    }

    /// A number that is exactly whole, such as `5` or `5.0`.
    #[inline]
    pub fn as_int(self) -> Option<i64> {
        self.node.as_int()
    }

    /// Any number, as the nearest `f64`.
    #[inline]
    pub fn as_float(self) -> Option<f64> {
        self.node.as_float()
    }

    /// Any number in fixed point's range, as the nearest.
    #[inline]
    pub fn as_fixed(self) -> Option<Fixed> {
        self.node.as_fixed()
    }

    /// Text, or the name that a reference stands for.
    #[inline]
    pub fn as_text(self) -> Option<&'a str> {
        self.knowledge.text_of(self.node)
    }

    /// The being that a reference or a text names, which is [`BeingId::NONE`] if there is no such being.
    #[inline]
    pub fn as_being(self) -> Option<BeingId> {
        match self.node.tag {
            tag::REF => Some(BeingId(self.node.data as u32)),
            _ => self.as_text().map(|name| self.knowledge.find_being(name).unwrap_or_default()),
        }
    }

    /// How many items or entries it holds; 0 for a scalar.
    #[inline]
    pub fn len(self) -> usize {
        self.nodes().len()
    }

    /// Whether it holds no item or entry.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// A list's items or an object's values, in file order; nothing for a scalar.
    #[inline]
    pub fn items(self) -> impl ExactSizeIterator<Item = Value<'a>> + DoubleEndedIterator + Clone {
        self.nodes().iter().map(move |node| Self { node, ..self })
    }

    /// One of [`items`](Self::items).
    #[inline]
    pub fn item(self, index: usize) -> Option<Self> {
        self.nodes().get(index).map(|node| Self { node, ..self })
    }

    /// An object's keys and values in file order (a declared struct's, in the schema's); nothing for another kind.
    pub fn entries(self) -> impl ExactSizeIterator<Item = (&'a str, Value<'a>)> + Clone {
        let count = if self.node.tag == tag::OBJECT { self.len() } else { 0 };
        self.items().take(count).map(|value| (value.key(), value))
    }

    /// The value under a key: in that spelling if there is one, and else in any. It searches the entries one by one.
    pub fn get(self, key: &str) -> Option<Self> {
        let exact = self.entries().find(|entry| entry.0 == key);
        exact.or_else(|| self.entries().find(|entry| same(entry.0, key))).map(|entry| entry.1)
    }

    /// The key it stands under; empty for a list's item or a whole being.
    #[inline]
    pub fn key(self) -> &'a str {
        self.knowledge.flat.key(self.node.key)
    }

    /// Where it was last set. It counts lines, so call it only for a diagnostic.
    pub fn place(self) -> Place {
        self.knowledge.place(self.node.at)
    }

    /// Where its key stands, or the value itself if it has no key.
    pub fn key_place(self) -> Place {
        self.knowledge.place(self.node.key_at())
    }

    /// The value for a message: `5.5`, `"fast"`, `a list of 3`, `an object`.
    pub fn describe(self) -> String {
        self.knowledge.describe(self.node)
    }

    #[inline]
    fn nodes(self) -> &'a [Node] {
        if self.node.is_container() { &self.knowledge.flat.nodes[self.node.children()] } else { &[] }
    }

    pub(super) fn for_each_reference(self, visit: &mut impl FnMut(BeingId)) {
        if self.node.tag == tag::REF {
            visit(BeingId(self.node.data as u32));
        }
        self.items().for_each(|item| item.for_each_reference(visit));
    }
}

/// References are written as their names.
impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let data = self.node.data;
        match self.kind() {
            Kind::Null => out.serialize_unit(),
            Kind::Bool => out.serialize_bool(data != 0),
            Kind::Int => out.serialize_i64(data as i64),
            Kind::Float => out.serialize_f64(f64::from_bits(data)),
            // By way of its shortest decimal, so that 0.1 is written as 0.1.
            Kind::Fixed => out.serialize_f64(Fixed::from_bits(data as i64).to_string().parse().unwrap_or_default()),
            Kind::Text | Kind::Ref => out.serialize_str(self.as_text().unwrap_or_default()),
            Kind::List => out.collect_seq(self.items()),
            Kind::Object => out.collect_map(self.entries()),
        }
    }
}

/// Compact JSON.
impl fmt::Display for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
