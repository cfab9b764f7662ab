//! What generated code offers, in any language.

use std::ops::Range;

use crate::knowledge::outline::Outline;
use crate::knowledge::{Form, Knowledge, Member, Type};

/// What an accessor gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape<'a> {
    /// True or false.
    Bool,
    /// A whole number of 64 bits.
    Int,
    /// An `f64`.
    Float,
    /// Fixed point.
    Fixed,
    /// Text.
    Text,
    /// Text that is one of these names today. A mod may add more.
    Enum(Vec<&'a str>),
    /// A being, perhaps only of one concept.
    Ref(Option<&'a str>),
    /// A list.
    List(Box<Shape<'a>>),
    /// Values of one declared type under any keys.
    Map(Box<Shape<'a>>),
    /// A declared struct inside a list or a map, as an index of [`Model::records`].
    Record(usize),
    /// Something to walk as a nested value: mixed types, or an undeclared object inside a field.
    Value,
    /// Fields of its own, as indexes of [`Model::fields`].
    Struct(Range<usize>),
}

/// An aspect or a field.
#[derive(Clone, Debug)]
pub struct Field<'a> {
    /// Its name in the data.
    pub name: &'a str,
    /// The schema's note, or nothing. It is the user's text, so it must be escaped.
    pub description: &'a str,
    /// The index of the field that holds it, which is lower than its own; none for an aspect.
    pub parent: Option<usize>,
    /// What it gives.
    pub shape: Shape<'a>,
    /// Whether a schema says so.
    pub is_declared: bool,
}

/// A declared struct inside a list or a map. Its fields have no ids, so they are read by name.
#[derive(Clone, Debug)]
pub struct Record<'a> {
    /// The words that name it: the path of its list or map, and `Item`.
    pub label: String,
    /// Its fields, none of which has a parent.
    pub fields: Vec<Field<'a>>,
}

/// The names and types of a knowledge.
#[derive(Debug)]
pub struct Model<'a> {
    /// The knowledge itself.
    pub knowledge: &'a Knowledge,
    /// What the generated names start with, as the user gave it.
    pub name: &'a str,
    /// The beings, by id.
    pub beings: Vec<&'a str>,
    /// The concepts, by id.
    pub concepts: Vec<&'a str>,
    /// The aspects, and then the fields inside them.
    pub fields: Vec<Field<'a>>,
    /// The structs inside lists and maps, each after those that it holds.
    pub records: Vec<Record<'a>>,
    /// What its rules declare. It is empty until [`with_rules`](Self::with_rules).
    pub rules: Outline,
    aspect_count: usize,
}

/// The shape of a type whose parts have no field ids. It adds the structs among them to `records`.
fn plain_shape<'a>(ty: &'a Type, label: &str, records: &mut Vec<Record<'a>>) -> Shape<'a> {
    let mut element = |ty| Box::new(plain_shape(ty, &format!("{label} Item"), records));
    match &ty.form {
        Form::Bool => Shape::Bool,
        Form::Int(_) if ty.declared || ty.needs_64_bits => Shape::Int,
        // Without a declaration, a mod may give any number a fraction.
        Form::Int(_) | Form::Float(_) => Shape::Float,
        Form::Fixed(_) => Shape::Fixed,
        Form::Text => Shape::Text,
        Form::Enum(values) => Shape::Enum(values.iter().collect()),
        Form::Ref(concept) => Shape::Ref(concept.as_deref()),
        Form::List(items) => Shape::List(element(items)),
        Form::Map(values) if !matches!(values.form, Form::Any) => Shape::Map(element(values)),
        Form::Struct(members) if ty.declared && !members.as_slice().is_empty() => {
            let field = |Member { name, ty, .. }: &'a Member| {
                let shape = plain_shape(ty, &format!("{label} {name}"), records);
                Field { name, description: &ty.description, parent: None, shape, is_declared: true }
            };
            let fields = members.as_slice().iter().map(field).collect();
            records.push(Record { label: label.to_owned(), fields });
            Shape::Record(records.len() - 1)
        }
        Form::Unknown | Form::Any | Form::Map(_) | Form::Struct(_) => Shape::Value,
    }
}

impl<'a> Model<'a> {
    /// Describes a knowledge.
    pub fn new(knowledge: &'a Knowledge, name: &'a str) -> Self {
        let aspects = knowledge.aspect_types().as_slice();
        let mut members: Vec<(&Member, Option<usize>)> = aspects.iter().map(|aspect| (aspect, None)).collect();
        let (mut fields, mut records) = (Vec::<Field<'a>>::new(), Vec::new());
        while let Some(&(Member { name, ty, .. }, parent)) = members.get(fields.len()) {
            let shape = match &ty.form {
                Form::Struct(inner) if (ty.declared || parent.is_none()) && !inner.as_slice().is_empty() => {
                    let start = members.len();
                    members.extend(inner.as_slice().iter().map(|member| (member, Some(fields.len()))));
                    Shape::Struct(start..members.len())
                }
                _ => {
                    let holders = std::iter::successors(parent, |&index| fields[index].parent);
                    let label = holders.fold(name.clone(), |label, index| format!("{} {label}", fields[index].name));
                    plain_shape(ty, &label, &mut records)
                }
            };
            fields.push(Field { name, description: &ty.description, parent, shape, is_declared: ty.declared });
        }
        let concepts = knowledge.concepts().filter_map(|concept| knowledge.concept_name(concept)).collect();
        Self {
            knowledge,
            name,
            beings: knowledge.being_names().collect(),
            concepts,
            fields,
            records,
            rules: Outline::default(),
            aspect_count: aspects.len(),
        }
    }

    /// Adds the knowledge's `rules::outline`, which a later layer makes.
    pub fn with_rules(self, rules: Outline) -> Self {
        Self { rules, ..self }
    }

    /// The indexes of the aspects in [`fields`](Self::fields).
    pub fn aspects(&self) -> Range<usize> {
        0..self.aspect_count
    }

    /// The names from a field's aspect down to the field.
    pub fn path(&self, field: usize) -> Vec<&'a str> {
        let chain = std::iter::successors(Some(field), |&index| self.fields[index].parent);
        let mut names: Vec<_> = chain.map(|index| self.fields[index].name).collect();
        names.reverse();
        names
    }
}
