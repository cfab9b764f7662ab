//! The GDScript classes for the tables, actions and events of a game's rules.

use std::fmt::Write;

use super::formulas::Formulas;
use super::gdscript::{RESERVED_MEMBERS, literal};
use super::identifiers::{Case, Scope, identifier};
use crate::knowledge::outline::{Outline, OutlineCall, OutlineColumn, OutlineTable, OutlineType, ValueType};

const TEMPLATE: &str = include_str!("gdscript_rules.template");

/// The other members of `RefCounted`, which a method or a signal may not be named after.
const ENGINE_MEMBERS: &str = "add_user_signal call_deferred can_translate_messages cancel_free emit_signal get_class \
    get_incoming_connections get_indexed get_instance_id get_meta get_meta_list get_method_argument_count \
    get_method_list get_property_list get_reference_count get_script get_signal_connection_list get_signal_list \
    get_translation_domain has_connections has_meta has_method has_signal has_user_signal init_ref \
    is_blocking_signals is_class is_connected is_queued_for_deletion new notify_property_list_changed \
    property_can_revert property_get_revert property_list_changed remove_meta remove_user_signal set_block_signals \
    set_deferred set_indexed set_message_translation set_meta set_script set_translation_domain tr_n";

fn scope(own: &[&str]) -> Scope {
    let reserved = RESERVED_MEMBERS.split_whitespace().chain(ENGINE_MEMBERS.split_whitespace());
    Scope::new(Case::Snake, reserved.chain(own.iter().copied()))
}

struct Writer<'a> {
    rules: &'a Outline,
    /// For each table, the class of its rows and its own.
    classes: Vec<[String; 2]>,
    code: &'a mut String,
}

/// Appends the classes to the script of the class `name`. It appends nothing for data with no rules.
pub(super) fn write(rules: &Outline, name: &str, code: &mut String) {
    if rules.tables.is_empty() {
        return;
    }
    code.push_str(&TEMPLATE.replace("{name}", name));
    let mut taken = Scope::new(Case::Pascal, [name, "KeelTable"]);
    // A long name is cut here, so that it keeps its suffix.
    let mut class = |table: &str, suffix| taken.claim(&format!("{:.80} {suffix}", identifier(table, Case::Snake)));
    let classes = rules.tables.iter().map(|table| ["Row", "Table"].map(|suffix| class(&table.name, suffix))).collect();
    let mut writer = Writer { rules, classes, code };
    writer.world();
    for (index, table) in rules.tables.iter().enumerate() {
        writer.row(index, table);
        if index > 0 {
            writer.table(index, table);
        }
    }
    writer.actions();
    writer.events();
}

impl Writer<'_> {
    /// The class that stands for an id of this type.
    fn class_of(&self, ty: &OutlineType) -> Option<&str> {
        match ty.value_type {
            ValueType::Being => Some("Being"),
            ValueType::Row => {
                self.rules.tables.iter().position(|table| table.name == ty.spelling).map(|at| &*self.classes[at][0])
            }
            _ => None,
        }
    }

    fn type_name(&self, ty: &OutlineType) -> String {
        match ty.value_type {
            ValueType::Nothing => "Variant".into(),
            ValueType::Int | ValueType::Row | ValueType::Being => self.class_of(ty).unwrap_or("int").into(),
            ValueType::Fixed => "float".into(),
            ValueType::Bool => "bool".into(),
            ValueType::Text => "String".into(),
            ValueType::Date => "KeelDate".into(),
            ValueType::List => match &ty.parts[..] {
                [item] if item.value_type != ValueType::List => format!("Array[{}]", self.type_name(item)),
                _ => "Array".into(),
            },
            ValueType::Map => "Dictionary".into(),
        }
    }

    /// Code that turns a value from the world into this type.
    fn typed(&self, value: &str, ty: &OutlineType) -> String {
        match (self.class_of(ty), &ty.parts[..]) {
            (Some(class), _) => format!("_context.typed({value}, {class})"),
            (None, [item]) => {
                let class = self.class_of(item).unwrap_or("null");
                format!("_context.typed_list({value}, {class}, [] as {})", self.type_name(ty))
            }
            _ => value.into(),
        }
    }

    fn world(&mut self) {
        let mut scope = scope(&["world", "actions", "events"]);
        let mut members = String::new();
        let mut values = String::new();
        for (index, (table, [row, class])) in self.rules.tables.iter().zip(&self.classes).enumerate() {
            let member = scope.claim(&table.name);
            let (class, arguments) = match index {
                0 => (row, "1".into()),
                _ => (class, format!("&{}, {}", literal(&table.name), table.is_of_map)),
            };
            _ = writeln!(members, "\tvar {member}: {class}");
            _ = writeln!(values, "\t\t{member} = {class}.new(_context, {arguments})");
        }
        _ = write!(
            self.code,
            "\n\n## The tables, actions and events of a world's rules. Its signals come for as long as it is kept.\n\
             class WorldView:\n\textends RefCounted\n\n\
             \tvar world: KeelWorld\n\tvar actions: WorldActions\n\tvar events: WorldEvents\n{members}\
             \tvar _context: RulesContext\n\n\
             \tfunc _init(_world: KeelWorld) -> void:\n\t\tworld = _world\n\t\t_context = RulesContext.new(_world)\n\
             \t\tactions = WorldActions.new(_context)\n\t\tevents = WorldEvents.new(_context)\n{values}"
        );
    }

    fn row(&mut self, index: usize, table: &OutlineTable) {
        let mut scope = scope(&["exists"]);
        let mut code = format!("\n\nclass {}:\n\textends RowView\n", self.classes[index][0]);
        let formulas = Formulas::new(self.rules);
        for column in &table.columns {
            let name = literal(&column.name);
            let (formula, row) = (literal(&formulas.get(table, column)), literal(&formulas.row));
            let value = match cell_kind(column) {
                Some(kind) if formulas.holds_globals(table) => format!("_table.get_{kind}(id, &{name})"),
                // A row that is gone reads as zero, as it does in the rules.
                Some(kind) => format!(
                    "_table.get_{kind}(id, &{name}) if exists() else _context.world.query({formula}, {{{row}: id}})"
                ),
                None if formulas.holds_globals(table) => format!("_context.world.query({formula})"),
                None => format!("_context.world.query({formula}, {{{row}: id}})"),
            };
            let (member, ty) = (scope.claim(&column.name), &column.ty);
            _ = write!(
                code,
                "\n\tvar {member}: {}:\n\t\tget:\n\t\t\treturn {}\n",
                self.type_name(ty),
                self.typed(&value, ty)
            );
            let write = if column.is_writable {
                let (statement, value) = (literal(&formulas.set(table, column)), literal(&formulas.value));
                format!("_context.world.execute({statement}, {{{row}: id, {value}: _context.plain(_value)}})")
            } else {
                format!("push_error({})", literal(&format!("Keel: `{}` cannot be assigned", column.name)))
            };
            _ = writeln!(code, "\t\tset(_value):\n\t\t\t{write}");
        }
        _ = write!(
            self.code,
            "{code}\n\tfunc _init(_rules: RulesContext, _id: int) -> void:\n\t\tid = _id\n\t\t_context = _rules\n\
             \t\t_table = _rules.table(&{}, {})\n",
            literal(&table.name),
            table.is_of_map
        );
    }

    fn table(&mut self, index: usize, table: &OutlineTable) {
        let [row, class] = &self.classes[index];
        _ = write!(
            self.code,
            "\n\nclass {class}:\n\textends TableView\n\n\
             \t## The row with an id, or null.\n\tfunc row(id: int) -> {row}:\n\
             \t\treturn {row}.new(_context, id) if table.has_row(id) else null\n\n\
             \t## All rows, in the order of the `read_` methods.\n\tfunc rows() -> Array[{row}]:\n\
             \t\treturn _context.typed_list(table.get_rows(), {row}, [] as Array[{row}])\n"
        );
        let mut scope = scope(&[]);
        for column in table.columns.iter().filter(|column| !column.is_built_in) {
            let (array, method) = match column.ty.value_type {
                ValueType::Fixed => ("PackedFloat64Array", "read_floats"),
                ValueType::Int | ValueType::Bool | ValueType::Row | ValueType::Being => {
                    ("PackedInt64Array", "read_ints")
                }
                _ => continue,
            };
            let (member, name) = (scope.claim(&format!("read {}", column.name)), literal(&column.name));
            _ = write!(
                self.code,
                "\n\tfunc {member}() -> {array}:\n\t\treturn _context.world.{method}(_name, &{name})\n"
            );
        }
    }

    /// The names of a call's parameters, and their declaration.
    fn parameters(&self, call: &OutlineCall, type_name: impl Fn(&OutlineType) -> String) -> (Vec<String>, String) {
        let mut scope = scope(&[]);
        let names: Vec<_> = call.parameters.iter().map(|(name, _)| scope.claim(name)).collect();
        let declared = names.iter().zip(&call.parameters).map(|(name, (_, ty))| format!("{name}: {}", type_name(ty)));
        let declared = declared.collect::<Vec<_>>().join(", ");
        (names, declared)
    }

    fn actions(&mut self) {
        self.code.push_str(
            "\n\n## A being is given as a Being, by its name or by its id.\n\
             class WorldActions:\n\textends RefCounted\n\n\tvar _context: RulesContext\n\n\
             \tfunc _init(context: RulesContext) -> void:\n\t\t_context = context\n",
        );
        let mut scope = scope(&[]);
        for action in &self.rules.actions {
            let (names, declared) = self.parameters(action, |ty| match ty.value_type {
                ValueType::Being => "Variant".into(),
                ValueType::List => "Array".into(),
                _ => self.type_name(ty),
            });
            let (member, name, names) = (scope.claim(&action.name), literal(&action.name), names.join(", "));
            _ = write!(
                self.code,
                "\n\tfunc {member}({declared}) -> ActionView:\n\t\treturn ActionView.new(_context, &{name}, [{names}])\n"
            );
        }
    }

    fn events(&mut self) {
        let (mut scope, mut signals, mut cases) = (scope(&[]), String::new(), String::new());
        for event in &self.rules.events {
            let (member, (_, declared)) = (scope.claim(&event.name), self.parameters(event, |ty| self.type_name(ty)));
            let value = |(name, ty): &(String, _)| self.typed(&format!("_arguments.get({})", literal(name)), ty);
            let values = event.parameters.iter().map(value).collect::<Vec<_>>().join(", ");
            _ = writeln!(signals, "\tsignal {member}({declared})");
            _ = writeln!(cases, "\t\t\t&{}:\n\t\t\t\t{member}.emit({values})", literal(&event.name));
        }
        _ = write!(
            self.code,
            "\n\nclass WorldEvents:\n\textends RefCounted\n\n{signals}\tvar _context: RulesContext\n\n\
             \tfunc _init(_rules: RulesContext) -> void:\n\t\t_context = _rules\n\
             \t\t_rules.world.get_runtime().rule_event.connect(_hear)\n\n\
             \tfunc _hear(_world: KeelWorld, _event: StringName, _arguments: Dictionary) -> void:\n\
             \t\tmatch _event if _world == _context.world else &\"\":\n{cases}\t\t\t_:\n\t\t\t\tpass\n"
        );
    }
}

/// How the methods of `KeelTable` for one cell of this column end, if the table has it.
fn cell_kind(column: &OutlineColumn) -> Option<&'static str> {
    match column.ty.value_type {
        _ if !column.is_stored => None,
        ValueType::Int | ValueType::Row | ValueType::Being => Some("int"),
        ValueType::Fixed => Some("float"),
        ValueType::Bool => Some("bool"),
        ValueType::Text => Some("text"),
        ValueType::Date => Some("date"),
        ValueType::Nothing | ValueType::List | ValueType::Map => None,
    }
}
