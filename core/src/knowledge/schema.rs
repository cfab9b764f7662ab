//! Reads the merged `$aspects` and `$concepts` as types.

use std::ops::RangeInclusive;

use super::build::faults::Faults;
use super::types::{Form, Members, Type};
use super::{Kind, Knowledge, Value, ValueId};
use crate::base::Fixed;
use crate::base::names::{NameTable, same};

const TYPE_NAMES: [&str; 13] =
    ["int", "float", "fixed", "bool", "string", "ref", "enum", "list", "map", "struct", "any", "formula", "effect"];
const SETTINGS: [&str; 11] =
    ["type", "default", "description", "cosmetic", "min", "max", "concept", "values", "items", "of", "fields"];

#[derive(Default)]
pub(super) struct Schema {
    pub aspects: Members,
    pub concepts: Vec<DeclaredConcept>,
}

pub(super) struct DeclaredConcept {
    pub key: u32,
    /// Indexes of [`Schema::aspects`].
    pub aspects: Vec<usize>,
}

pub(super) fn compile(knowledge: &Knowledge, faults: &mut Faults) -> Schema {
    let mut compiler = Compiler { faults };
    let mut schema = Schema::default();
    let section = |name| knowledge.value(ValueId(1)).and_then(|root| root.get(name));
    for (_, aspect) in section("$aspects").into_iter().flat_map(|all| compiler.object(all)).collect::<Vec<_>>() {
        *schema.aspects.entry(aspect) = compiler.declaration(aspect);
    }
    let mut names = NameTable::default();
    for aspect in schema.aspects.as_slice() {
        names.intern(&aspect.name);
    }
    for (_, concept) in section("$concepts").into_iter().flat_map(|all| compiler.object(all)).collect::<Vec<_>>() {
        schema.concepts.push(compiler.concept(concept, &names));
    }
    schema
}

/// Whether an object gives the settings of a type, and is not a struct that has a field called `Type`.
fn has_settings(object: Value<'_>) -> bool {
    let is_type_name =
        |value: Value<'_>| value.as_text().is_some_and(|text| TYPE_NAMES.iter().any(|it| same(it, text)));
    let is_setting = |(key, value): (&str, Value<'_>)| match SETTINGS.iter().find(|setting| same(setting, key)) {
        Some(&"min" | &"max" | &"description") => !is_type_name(value),
        Some(&"cosmetic") => value.kind() == Kind::Bool,
        found => found.is_some(),
    };
    // A field is never declared by a number or a list, so such values must be settings, even under a misspelt key.
    let has_bare_value = object.items().any(|value| !matches!(value.kind(), Kind::Text | Kind::Object));
    object.get("type").filter(|name| name.kind() == Kind::Text).is_some_and(|name| {
        let is_explicit = name.key() == "type";
        let names_no_type = |value: Value<'_>| value.kind() == Kind::Text && !is_type_name(value);
        has_bare_value
            || (is_explicit && is_logic(object))
            || (is_explicit && object.items().any(names_no_type))
            || (object.entries().all(is_setting) && (is_explicit || object.len() > 1))
    })
}

/// Whether a declaration is that of a formula or an effect.
fn is_logic(declaration: Value<'_>) -> bool {
    let name = declaration.get("type").unwrap_or(declaration).as_text();
    name.is_some_and(|name| same(name, "formula") || same(name, "effect"))
}

struct Compiler<'a> {
    faults: &'a mut Faults,
}

impl Compiler<'_> {
    fn expected(&mut self, value: Value<'_>, wanted: &str) {
        self.faults.error("bad-schema", value.node.at, format!("expected {wanted}, found {}", value.describe()));
    }

    fn object<'a>(&mut self, value: Value<'a>) -> impl Iterator<Item = (&'a str, Value<'a>)> + use<'a> {
        if value.kind() != Kind::Object {
            self.expected(value, "an object");
        }
        value.entries()
    }

    fn text<'a>(&mut self, value: Value<'a>) -> Option<&'a str> {
        if value.as_text().is_none() {
            self.expected(value, "text");
        }
        value.as_text()
    }

    fn flag(&mut self, value: Value<'_>) -> bool {
        if value.kind() != Kind::Bool {
            self.expected(value, "true or false");
        }
        value.as_bool() == Some(true)
    }

    fn list<'a>(&mut self, value: Value<'a>) -> Vec<(&'a str, Value<'a>)> {
        if value.kind() != Kind::List {
            self.expected(value, "a list of names");
            return Vec::new();
        }
        value.items().filter_map(|item| Some((self.text(item)?, item))).collect()
    }

    fn check_keys(&mut self, object: Value<'_>, allowed: &[&str], owner: &str) {
        for (key, value) in object.entries().filter(|(key, _)| !allowed.iter().any(|known| same(known, key))) {
            let near = self.faults.suggest(key, allowed.iter().copied());
            self.faults.error("bad-schema", value.node.key_at(), format!("{owner} has no setting `{key}`")).near(near);
        }
    }

    fn concept(&mut self, concept: Value<'_>, declared: &NameTable) -> DeclaredConcept {
        self.check_keys(concept, &["aspects", "description"], "a concept");
        let list = self.object(concept).find(|(key, _)| same(key, "aspects"));
        let mut aspects = Vec::new();
        for (name, item) in list.map(|(_, list)| self.list(list)).unwrap_or_default() {
            if let Some(index) = declared.find(name) {
                aspects.push(index as usize);
            } else {
                let near = self.faults.suggest(name, declared.iter());
                let message = format!("`{name}` is not in `$aspects`, so `{}` cannot give it", concept.key());
                self.faults.warning("undeclared-aspect", item.node.at, message).near(near);
            }
        }
        DeclaredConcept { key: concept.node.key, aspects }
    }

    fn declaration(&mut self, value: Value<'_>) -> Type {
        let plain = |form: Form| Type { cosmetic: form.is_all_cosmetic(), form, declared: true, ..Type::default() };
        match value.kind() {
            Kind::Text => Type { logic: is_logic(value).then(|| value.id()), ..plain(self.form(value, value)) },
            Kind::Object if has_settings(value) => {
                let mut ty = plain(self.form(value.get("type").unwrap_or(value), value));
                ty.description = value.get("description").and_then(|it| self.text(it)).unwrap_or_default().to_owned();
                ty.cosmetic |= value.get("cosmetic").is_some_and(|it| self.flag(it));
                ty.logic = is_logic(value).then(|| value.id());
                ty.keys =
                    value.get("keys").and_then(|it| self.text(it)).map(|name| name.trim_start_matches('$').to_owned());
                value.get("default").inspect(|&default| self.set_default(&mut ty, default));
                ty
            }
            Kind::Object => plain(self.structure(value)),
            _ => {
                self.expected(value, "a type, such as \"int\" or {\"type\": \"int\", \"default\": 1}");
                plain(Form::Any)
            }
        }
    }

    fn structure(&mut self, fields: Value<'_>) -> Form {
        let mut members = Members::default();
        for (_, field) in self.object(fields) {
            *members.entry(field) = self.declaration(field);
        }
        Form::Struct(members)
    }

    /// A struct's default is split among its fields, so that each missing field gets its own.
    fn set_default(&mut self, ty: &mut Type, default: Value<'_>) {
        let Form::Struct(members) = &mut ty.form else {
            ty.default = Some(default.id());
            return;
        };
        for (key, value) in self.object(default) {
            if members.position(value.knowledge.flat.name_of(value.node.key)).is_some() {
                self.set_default(members.entry(value), value);
            } else {
                let near = self.faults.suggest(key, members.as_slice().iter().map(|member| member.name.as_str()));
                let message = format!("the struct has no field `{key}`");
                self.faults.error("unknown-field", value.node.key_at(), message).near(near);
            }
        }
    }

    /// `settings` is the object that holds `name`, or `name` again if it stands alone.
    fn form(&mut self, name: Value<'_>, settings: Value<'_>) -> Form {
        let written = name.as_text().unwrap_or_default();
        let Some(&known) = TYPE_NAMES.iter().find(|known| same(known, written)) else {
            let near = self.faults.suggest(written, TYPE_NAMES);
            let message = format!("{} is not a type; the types are {}", name.describe(), TYPE_NAMES.join(", "));
            self.faults.error("bad-schema", name.node.at, message).near(near);
            return Form::Any;
        };
        let (form, own): (_, &[&str]) = match known {
            "int" => (Form::Int(self.range(settings, i64::MIN..=i64::MAX, |it| it.as_int())), &["min", "max"]),
            "float" => (Form::Float(self.range(settings, f64::MIN..=f64::MAX, |it| it.as_float())), &["min", "max"]),
            "fixed" => {
                let exact = |it: Value<'_>| it.knowledge.exact_fixed(it.node);
                (Form::Fixed(self.range(settings, Fixed::MIN..=Fixed::MAX, exact)), &["min", "max"])
            }
            "bool" => (Form::Bool, &[]),
            "string" => (Form::Text, &[]),
            "ref" => (Form::Ref(settings.get("concept").and_then(|it| self.text(it)).map(str::to_owned)), &["concept"]),
            "enum" => (self.enumeration(name, settings.get("values")), &["values"]),
            "list" => (Form::List(self.element(settings)), &["items", "of"]),
            "map" => (Form::Map(self.element(settings)), &["values", "items", "of", "keys"]),
            "formula" => (self.logic(settings, true), &["for", "gives", "args"]),
            "effect" => (self.logic(settings, false), &["for", "args"]),
            "struct" => {
                (settings.get("fields").map_or(Form::Struct(Members::default()), |it| self.structure(it)), &["fields"])
            }
            _ => (Form::Any, &[]),
        };
        self.check_keys(settings, &[own, &SETTINGS[..4]].concat(), &format!("the type `{known}`"));
        form
    }

    /// Reads the declaration of a formula or an effect. The compiler of rules checks the names in it.
    fn logic(&mut self, settings: Value<'_>, gives_value: bool) -> Form {
        let arguments: Vec<_> =
            settings.get("args").into_iter().flat_map(|all| self.object(all)).map(|argument| argument.1).collect();
        arguments
            .into_iter()
            .chain(settings.get("for"))
            .chain(settings.get("gives"))
            .for_each(|name| _ = self.text(name));
        if gives_value && settings.get("gives").is_none() {
            self.faults.error(
                "bad-schema",
                settings.node.at,
                "a formula needs `gives`, the type of its value, such as \"bool\"".to_owned(),
            );
        }
        Form::Text
    }

    fn element(&mut self, settings: Value<'_>) -> Box<Type> {
        let given = ["items", "values", "of"].into_iter().find_map(|key| settings.get(key));
        Box::new(given.map_or(Type { form: Form::Any, declared: true, ..Type::default() }, |it| self.declaration(it)))
    }

    fn enumeration(&mut self, name: Value<'_>, values: Option<Value<'_>>) -> Form {
        let mut names = NameTable::default();
        for (value, _) in values.map(|values| self.list(values)).unwrap_or_default() {
            names.intern(value);
        }
        if names.is_empty() {
            self.faults.error("bad-schema", name.node.at, "an enum needs `values`, a list of names".to_owned());
            return Form::Any;
        }
        Form::Enum(Box::new(names))
    }

    fn range<T: Copy + PartialOrd>(
        &mut self,
        settings: Value<'_>,
        widest: RangeInclusive<T>,
        read: impl Fn(Value<'_>) -> Option<T>,
    ) -> RangeInclusive<T> {
        let mut bound = |key| {
            let value = settings.get(key)?;
            if read(value).is_none() {
                self.expected(value, "a number of the field's type");
            }
            read(value)
        };
        let range = bound("min").unwrap_or(*widest.start())..=bound("max").unwrap_or(*widest.end());
        if range.is_empty() {
            self.faults.error("bad-schema", settings.node.at, "`min` is above `max`".to_owned());
            return widest;
        }
        range
    }
}
