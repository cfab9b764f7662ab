//! The part of the C header that reaches the rules' tables, actions and events.

use std::fmt::Write;

use super::c::{RESERVED, literal};
use super::formulas::Formulas;
use super::identifiers::{Case, Scope, comment};
use crate::knowledge::outline::{Outline, OutlineCall, OutlineColumn, OutlineTable, OutlineType, ValueType};

/// What the generated functions name beside the game's parameters.
const LOCALS: &str = "world player buffer capacity needed arguments command keel_argument keel_text_argument \
    keel_value_argument keel_world_submit_action keel_world_explain_action keel_world_preview_action";
const RESULT: &str = "KeelRuleValue *buffer, size_t capacity, size_t *needed";

const ABOUT: &str =
    "/* The rules. For a column, query_ reads one row's cell, set_ writes it, and read_ reads all rows in storage
 * order. For an action there are submit_, explain_ and preview_. For an event, event_ gives its kind, and decode_
 * takes what keel_rule_value_read made of its payload, into which the event's texts, lists and maps then point.
 * A row or a being is its id. They give KEEL_ERROR_WRONG_TYPE if a mod has changed a type. */

";

/// A type in C, its `KEEL_RULE_*`, and its `KEEL_TYPE_*` if it is one number.
fn representation(ty: &OutlineType) -> (&'static str, &'static str, Option<&'static str>) {
    match ty.value_type {
        ValueType::Int => ("int64_t ", "KEEL_RULE_INT", Some("KEEL_TYPE_I64")),
        ValueType::Fixed => ("KeelFixed ", "KEEL_RULE_FIXED", Some("KEEL_TYPE_FIXED")),
        ValueType::Bool => ("uint8_t ", "KEEL_RULE_BOOL", Some("KEEL_TYPE_U8")),
        ValueType::Date => ("KeelDate ", "KEEL_RULE_DATE", Some("KEEL_TYPE_I64")),
        ValueType::Row => ("uint32_t ", "KEEL_RULE_ROW", Some("KEEL_TYPE_U32")),
        ValueType::Being => ("uint32_t ", "KEEL_RULE_BEING", Some("KEEL_TYPE_U32")),
        ValueType::Text => ("const char *", "KEEL_RULE_TEXT", None),
        ValueType::List => ("const KeelRuleValue *", "KEEL_RULE_LIST", None),
        ValueType::Map => ("const KeelRuleValue *", "KEEL_RULE_MAP", None),
        ValueType::Nothing => ("const KeelRuleValue *", "KEEL_RULE_NOTHING", None),
    }
}

/// The call that makes an argument of a variable. `name` is a C expression.
fn argument(name: &str, ty: &OutlineType, variable: &str) -> String {
    match representation(ty) {
        (_, kind, Some(_)) => format!("keel_argument({name}, {kind}, {variable})"),
        (_, "KEEL_RULE_TEXT", _) => format!("keel_text_argument({name}, {variable})"),
        _ => format!("keel_value_argument({name}, {variable})"),
    }
}

/// The statement that declares these arguments, and what passes them on.
fn arguments(made: &[String]) -> (String, String) {
    match made.len() {
        0 => (String::new(), "NULL, 0, 0".into()),
        count => (
            format!("    const KeelArgument arguments[] = {{{}}};\n", made.join(", ")),
            format!("arguments, {count}, sizeof *arguments"),
        ),
    }
}

struct Functions<'a> {
    lower: &'a str,
    formulas: Formulas<'a>,
    text: String,
}

impl Functions<'_> {
    fn add(&mut self, name: &str, parameters: &str, note: &str, body: &str) {
        let note = if note.is_empty() { String::new() } else { format!(" /* {} */", comment(note)) };
        _ = writeln!(self.text, "static inline KeelStatus {}_{name}({parameters}) {{{note}\n{body}}}\n", self.lower);
    }

    fn column(&mut self, table: &OutlineTable, column: &OutlineColumn, name: &str) {
        let (is_global, (ty, kind, element)) = (self.formulas.holds_globals(table), representation(&column.ty));
        let (start, note) =
            (if is_global { "KeelWorld world" } else { "KeelWorld world, uint32_t row" }, &column.ty.spelling);
        let row = (!is_global).then(|| format!("keel_argument(\"{}\", KEEL_RULE_INT, row)", self.formulas.row));
        let (declared, passed) = arguments(row.as_slice());
        let query = format!("keel_world_query(world, {}, {passed}", literal(&self.formulas.get(table, column)));
        let (output, body) = match element {
            Some(_) => (
                format!("{ty}*value"),
                format!(
                    "    KeelRuleValue cell;\n    KeelStatus status = {query}, &cell, 1, NULL);\n    \
                     if (status == KEEL_ERROR_BUFFER_TOO_SMALL || (status == KEEL_OK && cell.kind != {kind})) \
                     return KEEL_ERROR_WRONG_TYPE;\n    \
                     if (status == KEEL_OK) *value = ({})cell.number;\n    return status;\n",
                    ty.trim_end()
                ),
            ),
            None => (RESULT.into(), format!("    return {query}, buffer, capacity, needed);\n")),
        };
        self.add(&format!("query_{name}"), &format!("{start}, {output}"), note, &(declared + &body));
        if column.is_writable {
            let value = argument(&format!("\"{}\"", self.formulas.value), &column.ty, "value");
            let (declared, passed) = arguments(&Vec::from_iter(row.into_iter().chain([value])));
            let statement = literal(&self.formulas.set(table, column));
            let body = format!("{declared}    return keel_world_execute(world, {statement}, {passed});\n");
            self.add(&format!("set_{name}"), &format!("{start}, {ty}value"), "", &body);
        }
        if let Some(element) = element.filter(|_| !is_global && !column.is_built_in) {
            let body = format!(
                "    const KeelArray array = keel_array({element}, values, capacity);\n    \
                 return keel_world_read_column(world, {}, {}, &array, NULL, needed);\n",
                literal(&table.name),
                literal(&column.name)
            );
            self.add(
                &format!("read_{name}"),
                &format!("KeelWorld world, {ty}*values, size_t capacity, size_t *needed"),
                "",
                &body,
            );
        }
    }

    fn action(&mut self, action: &OutlineCall, name: &str) {
        let mut scope = Scope::new(Case::Snake, RESERVED.split_whitespace().chain(LOCALS.split_whitespace()));
        let (mut parameters, mut made) = (String::from("KeelWorld world, uint32_t player"), Vec::new());
        for (parameter, ty) in &action.parameters {
            let variable = scope.claim(parameter);
            _ = write!(parameters, ", {}{variable}", representation(ty).0);
            made.push(argument("NULL", ty, &variable));
        }
        let ((declared, passed), action) = (arguments(&made), literal(&action.name));
        let body = format!(
            "{declared}    KEEL_STRUCT(KeelCommand, command);\n    command.player = player;\n    \
             return keel_world_submit_action(world, &command, {action}, {passed}, NULL);\n"
        );
        self.add(&format!("submit_{name}"), &parameters, "", &body);
        for verb in ["explain", "preview"] {
            let call = format!("keel_world_{verb}_action(world, player, {action}, {passed}, buffer, capacity, needed)");
            self.add(
                &format!("{verb}_{name}"),
                &format!("{parameters}, {RESULT}"),
                "",
                &format!("{declared}    return {call};\n"),
            );
        }
    }

    fn event(&mut self, event: &OutlineCall, name: &str, ty: &str) {
        _ = writeln!(
            self.text,
            "static inline uint32_t {}_event_{name}(void) {{\n    uint32_t kind = 0;\n    \
             keel_knowledge_find_event(0, {}, &kind);\n    return kind;\n}}\n",
            self.lower,
            literal(&event.name)
        );
        if event.parameters.is_empty() {
            return;
        }
        let mut scope = Scope::new(Case::Snake, RESERVED.split_whitespace());
        let (mut members, mut checks, mut reads) = (String::new(), String::new(), String::new());
        for (index, (parameter, parameter_type)) in event.parameters.iter().enumerate() {
            let (member, item) = (scope.claim(parameter), format!("keel_rule_value_item(payload, {index})"));
            let (c_type, kind, element) = representation(parameter_type);
            let read = match element {
                Some(_) => format!("({}){item}->number", c_type.trim_end()),
                None if kind == "KEEL_RULE_TEXT" => format!("keel_rule_value_text({item})"),
                None => item.clone(),
            };
            _ = writeln!(members, "    {c_type}{member}; /* {} */", comment(&parameter_type.spelling));
            _ = writeln!(checks, "    if ({item}->kind != {kind}) return KEEL_ERROR_WRONG_TYPE;");
            _ = writeln!(reads, "    event->{member} = {read};");
        }
        _ = writeln!(self.text, "typedef struct {ty} {{\n{members}}} {ty};\n");
        let body = format!("{checks}{reads}    return KEEL_OK;\n");
        self.add(&format!("decode_{name}"), &format!("const KeelRuleValue *payload, {ty} *event"), "", &body);
    }
}

/// Nothing if there are no rules. `upper` and `lower` are the prefixes of types and of functions.
pub fn generate(rules: &Outline, upper: &str, lower: &str, types: &mut Scope) -> String {
    let mut functions = Functions { lower, formulas: Formulas::new(rules), text: String::new() };
    let [mut columns, mut actions, mut events] = [(); 3].map(|()| Scope::new(Case::Snake, []));
    for table in &rules.tables {
        for column in &table.columns {
            functions.column(table, column, &columns.claim(&format!("{} {}", table.name, column.name)));
        }
    }
    for action in &rules.actions {
        functions.action(action, &actions.claim(&action.name));
    }
    for event in &rules.events {
        let ty = format!("{upper}{}", types.claim(&format!("{} Event", event.name)));
        functions.event(event, &events.claim(&event.name), &ty);
    }
    if functions.text.is_empty() { functions.text } else { format!("{ABOUT}{}", functions.text) }
}
