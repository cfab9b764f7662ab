//! Turns what the checker has resolved into text and places for an editor.

use super::{Symbol, SymbolKind, built_ins};
use crate::base::{BeingId, Place};
use crate::knowledge::{ConceptId, Knowledge};
use crate::rules::check::{Field, Referent};
use crate::rules::program::{ColumnKind, GLOBALS, NameKind, Parameter, Program, Rows};
use crate::rules::types::Type;
use crate::syntax::Span;

pub struct Describer<'a> {
    pub knowledge: &'a Knowledge,
    pub program: &'a Program,
}

impl Symbol {
    pub(super) fn new(name: &str, kind: SymbolKind, signature: String) -> Self {
        Self { name: name.into(), kind, signature, doc: String::new(), definition: None }
    }
}

impl Describer<'_> {
    pub fn symbol(&self, referent: Referent) -> Option<Symbol> {
        Some(match referent {
            Referent::Local(local) => {
                let signature = format!("{}{}", local.name, self.typed(": ", &local.ty));
                Symbol { definition: self.place(local.span), ..Symbol::new(&local.name, SymbolKind::Local, signature) }
            }
            Referent::Column(column) => self.column(column),
            Referent::Declared(kind, name, index) => self.declared(kind, &name, index)?,
            Referent::Being(being) => self.being(being)?,
            Referent::Concept(concept) => self.concept(concept)?,
            Referent::Field(field) => self.field(&field),
            Referent::BuiltInValue(name, ty) => {
                Symbol::new(&name, SymbolKind::Local, format!("{name}{}", self.typed(": ", &ty)))
            }
            Referent::BuiltInFunction(name, ty) => {
                let (parameters, doc) = built_ins::describe(&name)?;
                let signature = format!("{name}({parameters}){}", self.typed(": ", &ty));
                Symbol { doc: doc.into(), ..Symbol::new(&name, SymbolKind::Function, signature) }
            }
            Referent::Word(word) => Symbol::new(&word, SymbolKind::Other, String::new()),
            Referent::Keyword(word) => Symbol::new(word, SymbolKind::Keyword, String::new()),
        })
    }

    /// A type after some lead, or nothing if there is no type to show.
    fn typed(&self, lead: &str, ty: &Type) -> String {
        match ty {
            _ if ty.has_fault() || *ty == Type::Nothing => String::new(),
            Type::Record(_) => format!("{lead}object"),
            _ => format!("{lead}{}", self.program.spell(self.knowledge, ty)),
        }
    }

    fn parameters<'p>(&self, parameters: impl IntoIterator<Item = &'p Parameter>) -> String {
        let one = |it: &Parameter| {
            format!("{}{}{}", it.name, self.typed(": ", &it.ty), if it.is_optional { "?" } else { "" })
        };
        format!("({})", Vec::from_iter(parameters.into_iter().map(one)).join(", "))
    }

    fn place(&self, span: Span) -> Option<Place> {
        (span != Span::default()).then(|| self.knowledge.span_place(span))
    }

    /// Adds the place of a declaration, and the comment lines right above it.
    fn located(&self, symbol: Symbol, span: Span) -> Symbol {
        let definition = self.place(span);
        let file = definition.as_ref().and_then(|place| self.knowledge.file_snippet(&place.file));
        let before = file.and_then(|file| file.text.get(..(span.start - file.start) as usize)).unwrap_or_default();
        let (above, lead) = before.rsplit_once('\n').unwrap_or_default();
        // The comment above `table t { gold: int }` is about the table.
        let lines = above.lines().rev().take_while(|_| !lead.contains(['{', ';']));
        let mut comment = Vec::from_iter(lines.map_while(|line| Some(line.trim().strip_prefix('#')?.trim())));
        comment.reverse();
        Symbol { doc: comment.join("\n"), definition, ..symbol }
    }

    fn column(&self, index: usize) -> Symbol {
        let (program, column) = (self.program, &self.program.columns[index]);
        let kind = match column.kind {
            _ if program.stats.iter().any(|stat| stat.column == index) => "stat ",
            _ if matches!(column.ty, Type::State(_)) => "machine ",
            ColumnKind::Derived { .. } => "derived ",
            _ => "",
        };
        let table = &program.tables[column.table].name;
        let joint = if column.table == GLOBALS { ' ' } else { '.' };
        // A derived column that nothing reads has only its formula's type.
        let ty =
            column.formula().filter(|_| column.ty == Type::Unknown).map_or(&column.ty, |it| &program.bodies[it].result);
        let signature = format!("{kind}{table}{joint}{}{}", column.name, self.typed(": ", ty));
        self.located(Symbol::new(&column.name, SymbolKind::Column, signature), column.span)
    }

    fn declared(&self, kind: NameKind, written: &str, index: usize) -> Option<Symbol> {
        let program = self.program;
        let of_table = |word, table: Option<usize>| {
            table.map_or(String::new(), |it| format!(" {word} {}", program.tables[it].name))
        };
        let body = |index: usize| &program.bodies[index];
        let (icon, name, rest, span) = match kind {
            NameKind::Table => {
                let table = &program.tables[index];
                let concept =
                    if let Rows::From(concept) = table.rows { self.knowledge.concept_name(concept) } else { None };
                (SymbolKind::Table, &table.name, concept.map_or(String::new(), |it| format!(" from ${it}")), None)
            }
            NameKind::Function => {
                let it = body(index);
                let rest = self.parameters(&it.parameters) + &self.typed(": ", &it.result);
                (SymbolKind::Function, &it.key.name, rest, Some(it.span))
            }
            // A rule that was dropped, or whose head has an error, has no index.
            NameKind::Rule => {
                let it = body(program.rules.get(index)?.body);
                (SymbolKind::Event, &it.key.name, of_table("for", it.table), Some(it.span))
            }
            NameKind::Event => {
                let it = &program.events[index];
                (SymbolKind::Event, &it.name, self.parameters(&it.parameters), None)
            }
            NameKind::Action => {
                let it = &program.actions[index];
                let rest = self.parameters(&it.parameters) + &of_table("for", it.actors.map(|actors| actors.0));
                (SymbolKind::Function, &it.name, rest, None)
            }
            NameKind::Choice => {
                let it = &program.choices[index];
                let rest = self.parameters(&it.parameters) + &of_table("for", Some(program.columns[it.player].table));
                (SymbolKind::Event, &program.tables[it.table].name, rest, None)
            }
            NameKind::Route => {
                let it = body(program.routes[index].body);
                let rest = self.parameters(&it.parameters) + &of_table("on", it.table);
                (SymbolKind::Function, &it.key.name, rest, Some(it.span))
            }
        };
        let span = span.or_else(|| Some(program.names.of(kind).all(written).iter().find(|it| it.index == index)?.span));
        Some(self.located(Symbol::new(name, icon, format!("{} {name}{rest}", kind.keyword())), span?))
    }

    pub fn being(&self, being: BeingId) -> Option<Symbol> {
        const MOST_SHOWN: usize = 8;
        let (knowledge, name, value) =
            (self.knowledge, self.knowledge.being_name(being)?, self.knowledge.being(being)?);
        let concepts = knowledge.concepts_of(being).iter().filter_map(|&concept| knowledge.concept_name(concept));
        let concepts = Vec::from_iter(concepts.map(|name| format!("${name}"))).join(", ");
        let shortened = |text: String| {
            if text.len() > 100 { format!("{}...", &text[..text.floor_char_boundary(100)]) } else { text }
        };
        let aspects = value.entries().take(MOST_SHOWN).map(|(key, value)| shortened(format!("{key}: {value}")));
        let aspects = aspects.chain((value.len() > MOST_SHOWN).then(|| "...".into()));
        let signature = format!("@{name}: {}", if concepts.is_empty() { "being" } else { &concepts });
        let symbol = Symbol::new(name, SymbolKind::Being, signature);
        Some(Symbol { doc: Vec::from_iter(aspects).join("\n"), definition: Some(value.key_place()), ..symbol })
    }

    pub fn concept(&self, concept: ConceptId) -> Option<Symbol> {
        let (name, members) = (self.knowledge.concept_name(concept)?, self.knowledge.members(concept));
        let declaration = self.schema("$concepts").and_then(|concepts| concepts.get(name));
        let definition = declaration.or_else(|| self.knowledge.being(*members.first()?)).map(|it| it.key_place());
        let doc = if members.len() == 1 { "1 being".into() } else { format!("{} beings", members.len()) };
        Some(Symbol { doc, definition, ..Symbol::new(name, SymbolKind::Concept, format!("concept ${name}")) })
    }

    fn field(&self, Field { name, parent, first, ty, signature }: &Field) -> Symbol {
        let first = self.knowledge.value(*first);
        let name = first.map_or(&**name, |value| value.key());
        let rest = match signature {
            Some(signature) => {
                let row = signature.table.map(|table| Parameter::new("row", Type::Row(table)));
                self.parameters(row.iter().chain(&signature.parameters)) + &self.typed(": ", &signature.result)
            }
            None => self.typed(": ", ty),
        };
        let path = Vec::from_iter(parent.split('.').filter(|key| !key.is_empty()).chain([name]));
        self.field_symbol(&path, &rest, first)
    }
}
