//! The part of the C# file that reaches the rules' tables, actions and events.

use std::fmt::Write;

use super::Model;
use super::csharp::{INHERITED, Types, literal};
use super::formulas::Formulas;
use super::identifiers::{Case, Scope, comment};
use crate::knowledge::outline::{OutlineCall, OutlineTable, OutlineType, ValueType};

const VALUE: &str = "global::Keel.RuleValue";
const WORLD: &str = "global::Keel.GameWorld";
const LINQ: &str = "global::System.Linq.Enumerable";
const GENERIC: &str = "global::System.Collections.Generic";

/// The generator's own variables start with `_`, as no name that comes from the game does.
struct Source<'a> {
    model: &'a Model<'a>,
    formulas: Formulas<'a>,
    /// By id, from 1.
    concepts: &'a [String],
    /// The struct of a row of each table.
    rows: Vec<String>,
    text: String,
}

/// The members of one type.
struct Body {
    scope: Scope,
    text: String,
}

impl Body {
    fn new(ty: &str, own: &[&str]) -> Self {
        Self { scope: Scope::new(Case::Pascal, INHERITED.iter().chain(own).copied().chain([ty])), text: String::new() }
    }

    fn add(&mut self, summary: &str, code: &str) {
        _ = write!(self.text, "\n        /// <summary>{}</summary>\n        {code}\n", comment(summary));
    }
}

impl Source<'_> {
    fn row_of(&self, ty: &OutlineType) -> Option<&str> {
        let tables = &self.model.rules.tables;
        tables.iter().position(|table| table.name == ty.spelling).map(|index| &*self.rows[index])
    }

    fn concept_of(&self, ty: &OutlineType) -> Option<&str> {
        let concept = self.model.knowledge.find_concept(ty.spelling.strip_prefix('$')?)?;
        Some(&self.concepts[concept.0 as usize - 1])
    }

    fn type_of(&self, ty: &OutlineType) -> String {
        let part = |index: usize| self.type_of(&ty.parts[index]);
        match ty.value_type {
            ValueType::Nothing => VALUE.into(),
            ValueType::Int => "long".into(),
            ValueType::Fixed => "global::Keel.Fixed".into(),
            ValueType::Bool => "bool".into(),
            ValueType::Text => "string".into(),
            ValueType::Date => "global::Keel.GameDate".into(),
            ValueType::Row => self.row_of(ty).unwrap_or("uint").into(),
            ValueType::Being => {
                self.concept_of(ty).map_or("global::Keel.Being".into(), |it| format!("global::Keel.Being<{it}>"))
            }
            ValueType::List => format!("{GENERIC}.IReadOnlyList<{}>", part(0)),
            ValueType::Map => format!("{GENERIC}.IReadOnlyDictionary<{}, {}>", part(0), part(1)),
        }
    }

    /// Converts a `RuleValue` to the type, in the world `_world`.
    fn read(&self, ty: &OutlineType, value: &str, depth: usize) -> String {
        let it = format!("_{depth}");
        let part = |index: usize, member| {
            format!("{it} => {}", self.read(&ty.parts[index], &format!("{it}{member}"), depth + 1))
        };
        let cast = || format!("({}){value}", self.type_of(ty));
        match ty.value_type {
            ValueType::Row => self.row_of(ty).map_or_else(cast, |row| format!("new {row}(_world, (uint){value})")),
            ValueType::Being => self.concept_of(ty).map_or_else(cast, |name| format!("{value}.AsBeing<{name}>()")),
            ValueType::List => format!("{value}.ToArray({})", part(0, "")),
            ValueType::Map => {
                let [key, item] = [0, 1].map(|index| self.type_of(&ty.parts[index]));
                let types = format!("{GENERIC}.KeyValuePair<{VALUE}, {VALUE}>, {key}, {item}");
                format!("{LINQ}.ToDictionary<{types}>({value}.Entries, {}, {})", part(0, ".Key"), part(1, ".Value"))
            }
            _ => cast(),
        }
    }

    /// Converts the other way.
    fn write(&self, ty: &OutlineType, value: &str, depth: usize) -> String {
        let it = format!("_{depth}");
        let part = |index: usize, member| self.write(&ty.parts[index], &format!("{it}{member}"), depth + 1);
        match ty.value_type {
            ValueType::Row if self.row_of(ty).is_some() => format!("{value}.Id"),
            ValueType::Being => format!("(global::Keel.Being){value}"),
            ValueType::List => format!("{VALUE}.List({value}, {it} => {})", part(0, "")),
            ValueType::Map => format!("{VALUE}.Map({value}, {it} => ({}, {}))", part(0, ".Key"), part(1, ".Value")),
            _ => value.into(),
        }
    }

    fn declare(&mut self, summary: &str, header: &str, start: &str, body: &Body) {
        let (summary, body) = (comment(summary), &body.text);
        _ = write!(
            self.text,
            "\n    /// <summary>{summary}</summary>\n    public {header}\n    {{\n        {start}\n{body}    }}\n"
        );
    }

    /// A property for each column, and a method for each that can be written.
    fn cells(&self, table: &OutlineTable, body: &mut Body) {
        let Formulas { row, value, .. } = &self.formulas;
        let row = if self.formulas.holds_globals(table) { String::new() } else { format!(", (\"{row}\", Id)") };
        for column in &table.columns {
            let query = format!("_world.Query({}{row})", literal(&self.formulas.get(table, column)));
            let (ty, read) = (self.type_of(&column.ty), self.read(&column.ty, &query, 0));
            let name = body.scope.claim(&column.name);
            let code = format!("public {ty} {name} {{ get {{ var _world = World; return {read}; }} }}");
            body.add(&format!("{}: {}", column.name, column.ty.spelling), &code);
        }
        // They are methods, since C# refuses to set a property of a struct that a call has given.
        for column in table.columns.iter().filter(|column| column.is_writable) {
            let code = format!(
                "public void {}({} value) => World.Execute({}{row}, (\"{value}\", {}));",
                body.scope.claim(&format!("Set {}", column.name)),
                self.type_of(&column.ty),
                literal(&self.formulas.set(table, column)),
                self.write(&column.ty, "value", 0)
            );
            body.add(&format!("Writes {}, in the set-up or in a tick.", column.name), &code);
        }
    }

    fn row(&mut self, table: &OutlineTable, ty: &str) {
        let mut body = Body::new(ty, &["World", "Id"]);
        body.add("Its world.", &format!("public {WORLD} World {{ get; }}"));
        body.add("Its id, or zero for none.", "public uint Id { get; }");
        self.cells(table, &mut body);
        body.add("Whether they have one id.", &format!("public bool Equals({ty} other) => Id == other.Id;"));
        body.add(
            "The same.",
            &format!("public override bool Equals(object other) => other is {ty} row && Equals(row);"),
        );
        for operator in ["==", "!="] {
            let code = format!(
                "public static bool operator {operator}({ty} left, {ty} right) => left.Id {operator} right.Id;"
            );
            body.add("Compares their ids.", &code);
        }
        body.add("Its id.", "public override int GetHashCode() => (int)Id;");
        let start = format!("internal {ty}({WORLD} world, uint id) {{ World = world; Id = id; }}");
        let header = format!("readonly partial struct {ty} : global::System.IEquatable<{ty}>");
        self.declare(&format!("A row of {}. Each property asks its world.", table.name), &header, &start, &body);
    }

    fn table(&mut self, table: &OutlineTable, ty: &str, row: &str) {
        let (mut body, name) = (Body::new(ty, &["World", "Rows", "Item"]), literal(&table.name));
        body.add("Its world.", &format!("public {WORLD} World {{ get; }}"));
        body.add("The row with an id.", &format!("public {row} this[uint id] => new {row}(World, id);"));
        let all = format!(
            "_world.Query({}).ToArray(_0 => new {row}(_world, (uint)_0))",
            literal(&format!("each(x in {}: x)", table.name))
        );
        body.add(
            "Every row, by id.",
            &format!("public {row}[] Rows {{ get {{ var _world = World; return {all}; }} }}"),
        );
        for column in table.columns.iter().filter(|column| !column.is_built_in) {
            let element = match column.ty.value_type {
                ValueType::Row | ValueType::Being => "uint".into(),
                ValueType::Int | ValueType::Fixed | ValueType::Bool | ValueType::Date => self.type_of(&column.ty),
                _ => continue,
            };
            let code = format!(
                "public int {}(global::System.Span<{element}> values) => World.ReadColumn({name}, {}, values);",
                body.scope.claim(&format!("Read {}", column.name)),
                literal(&column.name)
            );
            body.add(&format!("Reads {} for all rows in storage order, and gives their number.", column.name), &code);
        }
        let start = format!("internal {ty}({WORLD} world) => World = world;");
        self.declare(&format!("The table {}.", table.name), &format!("readonly partial struct {ty}"), &start, &body);
    }

    fn event(&mut self, event: &OutlineCall, ty: &str) {
        let (mut body, mut reads) = (Body::new(ty, &["Tick", "EventKind"]), String::new());
        let kind = format!("global::Keel.RuleEvent.KindOf({})", literal(&event.name));
        body.add("The kind of these events.", &format!("public static global::Keel.EventKind EventKind => {kind};"));
        body.add("The world's tick at the time.", "public long Tick { get; }");
        for (index, (name, parameter)) in event.parameters.iter().enumerate() {
            let property = body.scope.claim(name);
            body.add(
                &format!("{name}: {}", parameter.spelling),
                &format!("public {} {property} {{ get; }}", self.type_of(parameter)),
            );
            _ = writeln!(reads, "            {property} = {};", self.read(parameter, &format!("_event[{index}]"), 0));
        }
        let start = format!(
            "/// <summary>Names the arguments of such an event.</summary>\n        \
             public {ty}({WORLD} _world, global::Keel.RuleEvent _event)\n        {{\n            \
             Tick = _event.Tick;\n{reads}        }}"
        );
        self.declare(&format!("The event {}.", event.name), &format!("readonly partial struct {ty}"), &start, &body);
    }

    fn action(&self, action: &OutlineCall, body: &mut Body) {
        let (mut scope, mut parameters, mut given) =
            (Scope::new(Case::Pascal, ["Player"]), String::new(), String::new());
        for (name, ty) in &action.parameters {
            let name = scope.claim(name);
            let variable = format!("@{}{}", name[..1].to_ascii_lowercase(), &name[1..]);
            _ = write!(parameters, ", {} {variable}", self.type_of(ty));
            _ = write!(given, "{}, ", self.write(ty, &variable, 0));
        }
        for (verb, result) in [("Submit", "CommandStamp"), ("Explain", "ActionCheck"), ("Preview", "Preview")] {
            let code = format!(
                "public global::Keel.{result} {}(uint player{parameters}) =>\n            \
                 World.{verb}Action(player, {}, new {VALUE}[] {{ {given}}});",
                body.scope.claim(&format!("{verb} {}", action.name)),
                literal(&action.name)
            );
            body.add(&format!("{verb}s the action {}.", action.name), &code);
        }
    }
}

/// Nothing if there are no rules. `concepts` are the structs of the model's concepts.
pub fn generate(model: &Model<'_>, concepts: &[String], types: &mut Types) -> String {
    let rules = &model.rules;
    let Some((globals, tables)) = rules.tables.split_first() else { return String::new() };
    let root = types.claim("Rules", "Root");
    let rows = rules.tables.iter().map(|table| types.claim(&format!("{} Row", table.name), "Type")).collect();
    let mut source = Source { model, formulas: Formulas::new(rules), concepts, rows, text: String::new() };
    let mut body = Body::new(&root, &["World"]);
    body.add("Its world.", &format!("public {WORLD} World {{ get; }}"));
    for (table, row) in tables.iter().zip(source.rows.clone().into_iter().skip(1)) {
        let ty = types.claim(&format!("{} Table", table.name), "Type");
        source.table(table, &ty, &row);
        source.row(table, &row);
        let code = format!("public {ty} {} => new {ty}(World);", body.scope.claim(&table.name));
        body.add(&format!("The table {}.", table.name), &code);
    }
    source.cells(globals, &mut body);
    rules.actions.iter().for_each(|action| source.action(action, &mut body));
    for event in &rules.events {
        let ty = types.claim(&format!("{} Event", event.name), "Type");
        source.event(event, &ty);
        let code = format!(
            "public global::System.IDisposable {}(global::System.Action<{ty}> listener) =>\n            \
             World.On({}, _event => listener(new {ty}(World, _event)));",
            body.scope.claim(&format!("On {}", event.name)),
            literal(&event.name)
        );
        body.add(&format!("Hears the event {} after each pass, until the result is disposed.", event.name), &code);
    }
    let start =
        format!("/// <summary>Wraps a world.</summary>\n        public {root}({WORLD} world) => World = world;");
    source.declare(
        "A world's tables, globals, actions and events.",
        &format!("sealed partial class {root}"),
        &start,
        &body,
    );
    source.text
}
