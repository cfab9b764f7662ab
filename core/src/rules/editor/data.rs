//! The names in data files, outside formulas: beings, concepts and fields.

use super::symbols::Describer;
use super::{Symbol, SymbolKind, line_at, word_at};
use crate::base::names;
use crate::knowledge::{Form, Kind, Knowledge, Type, Value, ValueId};
use crate::rules::check::Referent;
use crate::syntax::{CURSOR, Snippet};

/// A value of a being, with the keys that lead to it and its type.
struct Found<'a> {
    value: Value<'a>,
    path: Vec<&'a str>,
    ty: Option<&'a Type>,
}

/// The first value of any being that `is_it` accepts, inner values before those that hold them.
fn search<'a>(knowledge: &'a Knowledge, is_it: &dyn Fn(Value<'_>) -> bool) -> Option<Found<'a>> {
    fn below<'a>(value: Value<'a>, is_it: &dyn Fn(Value<'_>) -> bool) -> Option<Vec<Value<'a>>> {
        value.items().find_map(|item| {
            let mut chain = below(item, is_it).or_else(|| is_it(item).then(Vec::new))?;
            chain.insert(0, item);
            Some(chain)
        })
    }
    let chain = knowledge.beings().find_map(|being| below(knowledge.being(being)?, is_it))?;
    let member = |members: &'a crate::knowledge::Members, key| {
        members.as_slice().iter().find(|member| names::same(&member.name, key)).map(|member| &member.ty)
    };
    let inner = |ty: &'a Type, value: &Value<'a>| match &ty.form {
        Form::List(inner) | Form::Map(inner) => Some(&**inner),
        Form::Struct(members) => member(members, value.key()),
        _ => None,
    };
    let ty =
        member(knowledge.aspect_types(), chain[0].key()).and_then(|aspect| chain[1..].iter().try_fold(aspect, inner));
    let path = chain.iter().map(|value| value.key()).filter(|key| !key.is_empty()).collect();
    Some(Found { value: *chain.last()?, path, ty })
}

/// The text of the JSON string, the cell or the list's item around an offset, and where it starts.
fn phrase_at(text: &str, offset: usize) -> (usize, &str) {
    const SEPARATORS: [char; 10] = ['"', ',', ';', '|', '\t', ':', '[', ']', '{', '}'];
    let line = line_at(text, offset);
    let start = text[line.start..offset].rfind(SEPARATORS).map_or(line.start, |at| line.start + at + 1);
    let phrase = text[start..line.end].split(SEPARATORS).next().unwrap_or_default();
    (start + phrase.len() - phrase.trim_start().len(), phrase.trim())
}

impl<'a> Describer<'a> {
    /// `$aspects` or `$concepts`, merged from all sources.
    pub fn schema(&self, section: &str) -> Option<Value<'a>> {
        self.knowledge.value(ValueId(1))?.get(section)
    }

    fn declaration(&self, path: &[&str]) -> Option<Value<'a>> {
        let inner = |outer: Value<'a>, key: &&str| {
            let holder = |it: &Value<'a>| ["fields", "items", "values", "of"].into_iter().find_map(|key| it.get(key));
            std::iter::successors(Some(outer), holder).filter_map(|it| it.get(key)).last()
        };
        path.iter().try_fold(self.schema("$aspects")?, inner)
    }

    /// A field, which is defined by its declaration in the schema, or else by one of its values.
    pub fn field_symbol(&self, path: &[&str], rest: &str, value: Option<Value<'_>>) -> Symbol {
        let declaration = self.declaration(path);
        let description =
            declaration.and_then(|it| it.get("description").or_else(|| it.get("$description"))?.as_text());
        Symbol {
            doc: description.unwrap_or_default().into(),
            definition: declaration.map(Value::key_place).or(value.map(Value::key_place)),
            ..Symbol::new(path.last().unwrap_or(&""), SymbolKind::Field, path.join(".") + rest)
        }
    }

    pub fn symbol_in_data(&self, file: Snippet<'_>, offset: usize) -> Option<Symbol> {
        let (knowledge, (start, phrase)) = (self.knowledge, phrase_at(file.text, offset));
        let at = file.start + start as u32;
        // A value or a key is at its opening quote, if it has one.
        let is_here = |position: u32| position == at || (position + 1 == at && file.text[..start].ends_with('"'));
        let is_key = |value: Value<'_>| is_here(value.key_span().start) && names::same(value.key(), phrase);
        let found = search(knowledge, &|value| is_key(value) || (value.is_empty() && is_here(value.span().start)));
        let field = |Found { value, path, ty }: Found<'_>| {
            let form = ty.map_or("any", |ty| if ty.logic.is_some() { "formula" } else { ty.form.name() });
            self.field_symbol(&path, &format!(": {form}"), Some(value))
        };
        let named = |name: &str| match name.strip_prefix('$') {
            Some(name) => self.concept(knowledge.find_concept(name)?),
            None => (knowledge.find_being(name).and_then(|being| self.being(being)))
                .or_else(|| self.concept(knowledge.find_concept(name)?)),
        };
        let header = || {
            let field = knowledge.find_field(phrase)?;
            let rest = knowledge.field_type(field).map_or(String::new(), |ty| format!(": {}", ty.form.name()));
            Some(self.field_symbol(&Vec::from_iter(phrase.split('.')), &rest, None))
        };
        match found {
            // The keys of a map may be beings, where an aspect or a declared field only shares a being's name.
            Some(found) if is_key(found.value) && found.path.len() > 1 && self.declaration(&found.path).is_none() => {
                knowledge.find_being(phrase).and_then(|being| self.being(being)).or_else(|| Some(field(found)))
            }
            Some(found) if !is_key(found.value) && matches!(found.value.kind(), Kind::Ref | Kind::Text) => {
                found.value.as_being().and_then(|being| self.being(being)).or_else(|| Some(field(found)))
            }
            Some(found) => Some(field(found)),
            None => named(phrase).or_else(header).or_else(|| named(&file.text[word_at(file.text, offset)])),
        }
    }
}

/// The text before the cursor in the name that holds it, and what that name could be.
pub fn candidates(knowledge: &Knowledge, file: Snippet<'_>, offset: usize) -> Option<(String, Vec<Referent>)> {
    let (start, _) = phrase_at(file.text, offset);
    let typed = file.text.get(start..offset)?;
    if let Some(typed) = typed.strip_prefix('$') {
        return Some((typed.into(), knowledge.concepts().map(Referent::Concept).collect()));
    }
    let found = search(knowledge, &|value| value.as_text().is_some_and(|text| text.contains(CURSOR)));
    let last_key = || file.text[line_at(file.text, offset).start..offset].rsplit_once(':').map(|it| it.0.trim_end());
    let beings = match found.as_ref().and_then(|found| found.ty).map(|ty| &ty.form) {
        Some(Form::Ref(Some(concept))) => knowledge.members_of(concept).to_vec(),
        _ if found.is_some_and(|found| found.value.kind() == Kind::Ref) => knowledge.beings().collect(),
        _ if last_key()?.ends_with("\"$inherits\"") => knowledge.beings().collect(),
        _ => return None,
    };
    Some((typed.into(), beings.into_iter().map(Referent::Being).collect()))
}
