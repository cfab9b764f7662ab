//! Reads the knowledge for rules. Each path that they use becomes an array of its values, by being.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Checker, Code, Field, Referent, Typed};
use crate::base::{BeingId, names};
use crate::knowledge::{self, ConceptId, Form, Kind, Value, ValueId};
use crate::rules::expr::{Constant, Expr, Lookup, Op};
use crate::rules::program::{Body, Key, Parameter, Signature};
use crate::rules::types::Type;
use crate::syntax::tree::Name;
use crate::syntax::{Parser, Span};

/// The objects at one path of the data. A value of this type is an index of `records`.
#[derive(Debug)]
pub struct DataPath {
    pub name: String,
    /// Each object (or no value) with the being that holds it. Outside lists and maps, the index is that being's id.
    pub records: Vec<(ValueId, BeingId)>,
    concept: Option<ConceptId>,
    declared: Option<knowledge::Type>,
}

impl PartialEq for DataPath {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.records == other.records
    }
}

#[derive(Default)]
pub(super) struct Paths {
    roots: HashMap<Option<ConceptId>, Arc<DataPath>>,
    /// A cache, by the parent's address and the folded name. It holds the parent, so that the address is not reused.
    members: HashMap<(usize, String), (Arc<DataPath>, Member)>,
}

#[derive(Clone)]
enum Member {
    Failed,
    Record(Arc<DataPath>),
    Value(Arc<Lookup>),
    Logic(Arc<Lookup>, ValueId),
}

impl DataPath {
    fn inner(&self, name: &str, declared: Option<&knowledge::Type>, records: Vec<(ValueId, BeingId)>) -> Self {
        let name = if self.name.is_empty() { name.into() } else { format!("{}.{name}", self.name) };
        Self { name, records, concept: self.concept, declared: declared.filter(|it| it.declared).cloned() }
    }

    fn values<'k>(&self, knowledge: &'k knowledge::Knowledge) -> impl Iterator<Item = Option<Value<'k>>> {
        self.records.iter().map(|record| knowledge.value(record.0).filter(|value| value.kind() != Kind::Null))
    }
}

fn members_of(ty: &knowledge::Type) -> &[knowledge::Member] {
    if let Form::Struct(members) = &ty.form { members.as_slice() } else { &[] }
}

impl Checker<'_> {
    fn path_of(&mut self, ty: &Type) -> Arc<DataPath> {
        let (knowledge, concept) = match ty {
            Type::Record(path) => return Arc::clone(path),
            Type::Being(concept) => (self.knowledge, *concept),
            _ => (self.knowledge, None),
        };
        Arc::clone(self.paths.roots.entry(concept).or_insert_with(|| {
            let root = |being| (knowledge.being(being).map(Value::id).unwrap_or_default(), being);
            let records = [BeingId::NONE].into_iter().chain(knowledge.beings()).map(root).collect();
            Arc::new(DataPath { name: String::new(), records, concept, declared: None })
        }))
    }

    fn find_member(&mut self, owner: &Type, name: Name<'_>) -> Member {
        let parent = self.path_of(owner);
        if self.wants_candidates(name.text) {
            let fields = self.readable_fields(&parent);
            self.offer(name.text, || fields);
        }
        let found = self.cached_member(&parent, name);
        if !matches!(found, Member::Failed) {
            self.resolved(name, || self.field(&parent, name.text, &found));
        }
        found
    }

    fn field(&self, parent: &DataPath, name: &str, member: &Member) -> Referent {
        let (ty, signature) = match member {
            Member::Failed => (Type::Unknown, None),
            Member::Record(path) => (Type::Record(Arc::clone(path)), None),
            Member::Value(lookup) => (lookup.ty.clone(), None),
            Member::Logic(_, declaration) => (Type::Unknown, self.program.signatures.get(declaration).cloned()),
        };
        let first = self.objects(parent).find_map(|object| object.get(name)).map(Value::id).unwrap_or_default();
        Referent::Field(Field { name: name.into(), parent: parent.name.clone(), first, ty, signature })
    }

    /// The objects at a path, in the beings of its concept if it has one.
    fn objects(&self, path: &DataPath) -> impl Iterator<Item = Value<'_>> {
        let is_member = |being| path.concept.is_none_or(|concept| self.knowledge.is_member(being, concept));
        let records = path.records.iter().filter(move |record| is_member(record.1));
        records.filter_map(|record| self.knowledge.value(record.0))
    }

    /// For completion: the keys that the objects at a path have or are declared to have, if rules can read them.
    fn readable_fields(&mut self, parent: &Arc<DataPath>) -> Vec<Referent> {
        // Each takes a pass over all beings, and an object that is used as a map may have any number of keys.
        const MOST_FIELDS: usize = 200;
        let declared = match &parent.declared {
            None if parent.name.is_empty() && parent.concept.is_none() => self.knowledge.aspect_types().as_slice(),
            declared => declared.as_ref().map_or(&[][..], members_of),
        };
        let mut keys = names::NameTable::default();
        let written = self.objects(parent).flat_map(Value::entries).map(|entry| entry.0);
        declared.iter().map(|member| &*member.name).chain(written).for_each(|key| _ = keys.intern(key));
        let field = |text| match self.cached_member(parent, Name { text, span: Span::default() }) {
            Member::Failed => None,
            member => Some(self.field(parent, text, &member)),
        };
        keys.iter().take(MOST_FIELDS).filter_map(field).collect()
    }

    fn cached_member(&mut self, parent: &Arc<DataPath>, name: Name<'_>) -> Member {
        let key = (Arc::as_ptr(parent).addr(), names::fold(name.text).into_owned());
        if let Some((_, found)) = self.paths.members.get(&key) {
            return found.clone();
        }
        let found = self.read_member(parent, name);
        if !matches!(found, Member::Failed) {
            self.paths.members.insert(key, (Arc::clone(parent), found.clone()));
        }
        found
    }

    fn read_member(&mut self, parent: &DataPath, name: Name<'_>) -> Member {
        let knowledge = self.knowledge;
        let members = match &parent.declared {
            None if parent.name.is_empty() => knowledge.aspect_types().as_slice(),
            declared => declared.as_ref().map_or(&[][..], members_of),
        };
        let declared = match parent.declared.as_ref().map(|ty| &ty.form) {
            Some(Form::Map(values)) => Some(&**values),
            _ => members.iter().find(|member| names::same(&member.name, name.text)).map(|member| &member.ty),
        };
        let inner = |(value, record): (Option<Value<'_>>, &(ValueId, BeingId))| {
            (value.and_then(|value| value.get(name.text)).map(Value::id).unwrap_or_default(), record.1)
        };
        let path =
            parent.inner(name.text, declared, parent.values(knowledge).zip(&parent.records).map(inner).collect());
        if path.declared.is_none() && path.values(knowledge).flatten().next().is_none() {
            let keys: Vec<_> = parent
                .values(knowledge)
                .flatten()
                .flat_map(|it| it.entries().map(|entry| entry.0))
                .take(100_000)
                .collect();
            let suggestion =
                names::suggest(name.text, members.iter().map(|member| &*member.name).chain(keys)).map(String::from);
            let message = format!("no being has `{}`, and no schema declares it", path.name);
            self.problems
                .push(super::Problem { suggestion, ..super::Problem::error("unknown-field", name.span, message) });
            return Member::Failed;
        } else if path.declared.as_ref().is_some_and(|ty| ty.cosmetic) {
            self.wrong(
                name.span,
                format!("`{}` is cosmetic, so players may differ in it, and rules cannot read it", path.name),
            );
            return Member::Failed;
        } else if let Some(declaration) = path.declared.as_ref().and_then(|ty| ty.logic) {
            let body =
                |record: &(ValueId, BeingId)| self.program.logic.get(&record.0).map_or(0, |&body| body as i64 + 1);
            return Member::Logic(
                Lookup::new(path.records.iter().map(body).collect(), Vec::new(), Type::Int),
                declaration,
            );
        }
        match self.convert(path, name, true) {
            Some((Type::Record(path), _)) => Member::Record(path),
            Some((ty, values)) => {
                let mut constants = Vec::new();
                let lane = |value| match value {
                    Constant::Lane(lane) => lane,
                    other => {
                        constants.push(other);
                        constants.len() as i64
                    }
                };
                let lanes = values.into_iter().map(lane).collect();
                Member::Value(Lookup::new(lanes, constants, ty))
            }
            None => Member::Failed,
        }
    }

    /// The kind that all the values at a path have. Where they differ, only the beings of its concept count.
    fn kind_of(&mut self, path: &DataPath, name: Name<'_>) -> Option<Kind> {
        let class = |value: Value<'_>| {
            if value.kind() == Kind::Int || value.kind() == Kind::Fixed { Kind::Float } else { value.kind() }
        };
        let values =
            || path.values(self.knowledge).zip(&path.records).filter_map(|(value, record)| Some((value?, record.1)));
        let is_member = |being| path.concept.is_some_and(|concept| self.knowledge.is_member(being, concept));
        let has_members = values().any(|(_, being)| is_member(being));
        let mut values = values().filter(|&(_, being)| !has_members || is_member(being)).map(|(value, _)| value);
        let Some(first) = values.next() else { return Some(Kind::Null) };
        let is_named = |kind| matches!(kind, Kind::Text | Kind::Ref);
        let mut kind = class(first);
        for other in values {
            if is_named(kind) && is_named(class(other)) {
                kind = if class(other) == Kind::Ref { Kind::Ref } else { kind };
            } else if class(other) != kind {
                let (a, b) = (first.place(), other.place());
                self.wrong(
                    name.span,
                    format!(
                        "`{}` is {} at {a} but {} at {b}, so it has no one type",
                        path.name,
                        first.kind(),
                        other.kind()
                    ),
                );
                return None;
            }
        }
        Some(kind)
    }

    /// The type of a path, and the value of each of its records.
    fn convert(&mut self, path: DataPath, name: Name<'_>, is_whole: bool) -> Option<(Type, Vec<Constant>)> {
        let (knowledge, form) = (self.knowledge, path.declared.as_ref().map(|ty| &ty.form));
        let kind = match form.and_then(Form::kind) {
            Some(kind) => kind,
            None => self.kind_of(&path, name)?,
        };
        let concept = |name: &Option<String>| name.as_ref().and_then(|name| knowledge.find_concept(name));
        let keys = path.declared.as_ref().and_then(|ty| ty.keys.as_ref());
        let (ty, read): (Type, fn(Value<'_>) -> Option<Constant>) = match (kind, form) {
            (Kind::List, _) => return self.convert_items(&path, name, None),
            (Kind::Object, _) if keys.is_some() => {
                return self.convert_items(&path, name, Some(concept(&keys.cloned())));
            }
            (Kind::Object, _) => {
                let records = (0..path.records.len() as i64).filter(|_| !is_whole).map(Constant::Lane).collect();
                return Some((Type::Record(Arc::new(path)), records));
            }
            (Kind::Null, _) => (Type::None, |_| None),
            (Kind::Bool, _) => (Type::Bool, |it| Some(Constant::Lane(it.as_bool()?.into()))),
            (Kind::Int, _) => (Type::Int, |it| it.as_int().map(Constant::Lane)),
            (Kind::Float | Kind::Fixed, _) => (Type::Fixed, |it| Some(Constant::Lane(it.as_fixed()?.to_bits()))),
            (Kind::Text, _) => {
                (Type::Text, |it| Some(Constant::Text(it.as_text().filter(|text| !text.is_empty())?.into())))
            }
            (Kind::Ref, _) => {
                let concept = if let Some(Form::Ref(name)) = form { concept(name) } else { None };
                (Type::Being(concept), |it| Some(Constant::Lane(it.as_being()?.0.into())))
            }
        };
        let is_too_large =
            |value: &Value<'_>| ty == Type::Fixed && value.as_float().is_some() && value.as_fixed().is_none();
        if let Some(large) = path.values(knowledge).flatten().find(is_too_large) {
            let message = format!(
                "`{}` reads as fixed, which cannot hold the {large} at {}; declare it as an `int`",
                path.name,
                large.place()
            );
            self.wrong(name.span, message);
        }
        Some((ty, path.values(knowledge).map(|value| value.and_then(read).unwrap_or(Constant::Lane(0))).collect()))
    }

    /// Like [`convert`](Self::convert), for lists and for maps whose keys are beings of a concept.
    fn convert_items(
        &mut self,
        path: &DataPath,
        name: Name<'_>,
        keys: Option<Option<ConceptId>>,
    ) -> Option<(Type, Vec<Constant>)> {
        let knowledge = self.knowledge;
        let wholes =
            || path.values(knowledge).map(|whole| whole.filter(|it| keys.is_some() || it.kind() == Kind::List));
        let mut records = vec![Default::default()];
        for (whole, record) in wholes().zip(&path.records) {
            records.extend(whole.into_iter().flat_map(Value::items).map(|item| (item.id(), record.1)));
        }
        let declared = match path.declared.as_ref().map(|ty| &ty.form) {
            Some(Form::List(inner) | Form::Map(inner)) => Some(&**inner),
            _ => None,
        };
        let inner = DataPath { name: path.name.clone(), ..path.inner("", declared, records) };
        let (item, values) = self.convert(inner, name, false)?;
        let mut values = values.into_iter().skip(1);
        let whole = |whole: Option<Value<'_>>| {
            let entries = whole.into_iter().flat_map(Value::items).zip(values.by_ref());
            let is_kept = |value: &Constant| *value != Constant::Lane(0) || !(keys.is_some() || item.is_reference());
            let entries = entries.filter(|(_, value)| is_kept(value));
            let lanes: Vec<_> = match keys {
                None => entries.map(|(_, value)| value).collect(),
                Some(_) => {
                    let mut entries: Vec<_> =
                        entries.filter_map(|(it, value)| Some((knowledge.find_being(it.key())?, value))).collect();
                    entries.sort_by_key(|entry| entry.0);
                    entries.into_iter().flat_map(|(key, value)| [Constant::Lane(key.0.into()), value]).collect()
                }
            };
            if lanes.is_empty() { Constant::Lane(0) } else { Constant::Lanes(lanes) }
        };
        let values = wholes().map(whole).collect();
        Some((keys.map_or(Type::list(item.clone()), |keys| Type::Map(Arc::new([Type::Being(keys), item]))), values))
    }

    pub(super) fn data_member(&mut self, owner: Typed, name: Name<'_>) -> Typed {
        let span = owner.expr.span.to(name.span);
        match (self.find_member(&owner.ty, name), owner.expr.as_const()) {
            (Member::Failed, _) => Typed::unknown(),
            (Member::Record(path), _) => Typed::new(owner.expr, Type::Record(path)),
            (Member::Value(lookup), Some(key)) if !lookup.ty.is_on_heap() => {
                Typed::new(Expr::constant(lookup.get(key)), lookup.ty.clone())
            }
            (Member::Value(lookup), _) => {
                Typed::of(Op::Lookup(Arc::clone(&lookup)), [owner.expr], lookup.ty.clone(), span)
            }
            (Member::Logic(..), _) => self.wrong(span, format!("`{0}` is code; call it, as in `.{0}(row)`", name.text)),
        }
    }

    pub(super) fn logic_member(&mut self, owner: &Type, name: Name<'_>) -> Option<(Arc<Lookup>, Signature)> {
        match self.find_member(owner, name) {
            Member::Logic(lookup, declaration) => {
                return Some((lookup, self.program.signatures.get(&declaration)?.clone()));
            }
            Member::Failed => {}
            _ => {
                _ = self.wrong(
                    name.span,
                    format!(
                        "`{}` cannot be called, since no schema declares it as a `formula` or an `effect`",
                        name.text
                    ),
                )
            }
        }
        None
    }

    /// Checks the parts of the data that only rules understand: formulas, effects, and maps whose keys are beings.
    pub(super) fn declare_logic(&mut self) {
        let knowledge = self.knowledge;
        for aspect in knowledge
            .aspect_types()
            .as_slice()
            .iter()
            .filter(|aspect| self.declare_signatures(&aspect.ty))
            .collect::<Vec<_>>()
        {
            for (being, value) in knowledge.beings_with(&aspect.name) {
                self.declare_logic_in(value, &aspect.ty, being);
            }
        }
    }

    /// Returns whether a type has anything for [`Self::declare_logic_in`].
    fn declare_signatures(&mut self, ty: &knowledge::Type) -> bool {
        if let Some(declaration) = ty.logic.and_then(|id| self.knowledge.value(id)) {
            self.scope.source = crate::rules::program::HOST;
            let signature = self.signature(declaration);
            self.edit().signatures.insert(declaration.id(), signature);
        }
        let has_inner = match &ty.form {
            Form::List(inner) | Form::Map(inner) => self.declare_signatures(inner),
            _ => members_of(ty).iter().fold(false, |any, member| self.declare_signatures(&member.ty) | any),
        };
        has_inner || ty.logic.is_some() || ty.keys.is_some()
    }

    fn written_type(&mut self, written: Value<'_>) -> Type {
        let mut errors = Vec::new();
        let parsed = written.snippet().and_then(|text| Parser::new(text, &mut errors).whole_type());
        self.take_syntax_errors(errors);
        parsed.map_or(Type::Unknown, |parsed| self.resolve_type(&parsed))
    }

    fn signature(&mut self, declaration: Value<'_>) -> Signature {
        let table =
            declaration.get("for").and_then(|it| self.find_table(Name { text: it.as_text()?, span: it.span() }));
        let arguments = declaration.get("args").into_iter().flat_map(Value::entries);
        let parameter = |(name, ty): (&str, Value<'_>)| Parameter {
            span: ty.key_span(),
            ..Parameter::new(name, self.written_type(ty))
        };
        let parameters = arguments.map(parameter).collect();
        let result = declaration.get("gives").map_or(Type::Nothing, |gives| self.written_type(gives));
        Signature { table, parameters, result }
    }
}

impl<'a> Checker<'a> {
    fn declare_logic_in(&mut self, value: Value<'a>, ty: &knowledge::Type, being: BeingId) {
        if let Some(Signature { table, parameters, result }) =
            ty.logic.and_then(|id| self.program.signatures.get(&id).cloned())
        {
            let name = format!("{}.{}", self.knowledge.being_name(being).unwrap_or_default(), value.key());
            let body = Body::new(Key::plain(&name), value.span(), table, parameters);
            if let Some(body) = self.add_data_task(body, value, result, being) {
                self.edit().logic.insert(value.id(), body);
            }
            return;
        }
        for item in value.items() {
            let is_key = |keys: &String, being| self.knowledge.members_of(keys).binary_search(&being).is_ok();
            if let Some(keys) = ty
                .keys
                .as_ref()
                .filter(|keys| !self.knowledge.find_being(item.key()).is_some_and(|it| is_key(keys, it)))
            {
                let name = Name { text: item.key(), span: item.key_span() };
                self.unknown(
                    name,
                    format!("the keys of this map are beings of `{keys}`, and `{}` is none", name.text),
                    |it| {
                        it.knowledge
                            .members_of(keys)
                            .iter()
                            .filter_map(|&being| it.knowledge.being_name(being))
                            .collect()
                    },
                );
            }
            let inner = match &ty.form {
                Form::List(inner) | Form::Map(inner) => Some(&**inner),
                _ => {
                    members_of(ty).iter().find(|member| names::same(&member.name, item.key())).map(|member| &member.ty)
                }
            };
            inner.into_iter().for_each(|inner| self.declare_logic_in(item, inner, being));
        }
    }

    /// Adds the code that a value of the data holds, unless it is blank. A number or a bool is a formula too.
    pub(super) fn add_data_task(&mut self, body: Body, value: Value<'a>, result: Type, this: BeingId) -> Option<usize> {
        let Some(text) = value.snippet() else {
            let constant = |lane: Option<i64>, ty| lane.map(|lane| Typed::of(Op::Const(lane), [], ty, value.span()));
            let found = constant(value.as_bool().map(i64::from), Type::Bool).or(constant(value.as_int(), Type::Int));
            let found = found.or(constant(value.as_fixed().map(|it| it.to_bits()), Type::Fixed));
            let found = found
                .unwrap_or_else(|| self.wrong(value.span(), format!("expected a formula, found {}", value.describe())));
            let expr = self.coerce(found, &result);
            return Some(self.add_body(Body { expr, result, ..body }));
        };
        if text.text.trim().is_empty() {
            return None;
        }
        let mut errors = Vec::new();
        let parser = Parser::new(text, &mut errors);
        let code = if result == Type::Nothing { Code::Block(parser.effect()) } else { Code::Formula(parser.formula()) };
        self.take_syntax_errors(errors);
        let body = self.add_task(body, value.source(), code, Some(result));
        self.scope_of(body).this = Some(this);
        Some(body)
    }
}
