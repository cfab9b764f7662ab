//! Declaring columns, and asking what they hold.

use godot::prelude::*;
use keel_core::base::Result;
use keel_core::refuse;
use keel_core::table::{self, ColumnId, ColumnOptions, FirstValue, ItemOptions, TableRef};

use super::KeelTable;
use crate::bridge::{Answer, Given, Options, strings};
use crate::enums::table::ColumnType;

/// What a script said that a cell, an item or a key is.
#[derive(Default)]
struct Item {
    kind: Option<table::ColumnType>,
    target: Option<TableRef>,
    concept: Option<String>,
}

impl Item {
    /// A type, a table for links into it, or the name of a concept for its beings.
    fn new(options: &Options, key: &str) -> Result<Self> {
        let Some(given) = options.any(key) else { refuse!(InvalidArgument, "this column needs the option `{key}`") };
        if let Ok(table) = given.0.try_to::<Gd<KeelTable>>() {
            Ok(Self { kind: Some(table::ColumnType::Link), target: Some(table.bind().table()?.clone()), concept: None })
        } else if let Some(concept) = given.as_text() {
            Ok(Self { kind: Some(table::ColumnType::Being), target: None, concept: Some(concept) })
        } else if let Ok(number) = given.0.try_to() {
            Ok(Self { kind: Some(ColumnType(number).get()?), ..Self::default() })
        } else {
            Err(given.mismatch(&format!("the option `{key}`"), "a ColumnType, a KeelTable or a concept's name"))
        }
    }

    fn options(&self) -> ItemOptions<'_> {
        ItemOptions { scalar: self.kind, table: self.target.as_ref(), concept: self.concept.as_deref() }
    }
}

impl KeelTable {
    fn declare(&self, name: &str, kind: table::ColumnType, given: &Given) -> Result<ColumnId> {
        use table::ColumnType::{Being, Link, List, Map, Text};
        let own: &[&str] = match kind {
            Link => &["target", "cascade"],
            Being => &["concept"],
            List => &["items"],
            Map => &["keys", "values"],
            _ => &[],
        };
        let options = Options::new(given, &[own, &["first", "former_names"]].concat())?;
        let (key, item) = match kind {
            Link => (Item::default(), Item::new(&options, "target")?),
            List => (Item::default(), Item::new(&options, "items")?),
            Map => (Item::new(&options, "keys")?, Item::new(&options, "values")?),
            _ => (Item::default(), Item { concept: options.text("concept")?, ..Item::default() }),
        };
        let former_names = options.any("former_names").map(|names| names.texts("the former names")).transpose()?;
        let former_names: Vec<_> = former_names.iter().flatten().map(String::as_str).collect();
        let cascade = options.flag("cascade")?.unwrap_or(false);
        let declare = |first: FirstValue<'_>| {
            let (key, item, former_names) = (key.options(), item.options(), &former_names[..]);
            self.table()?
                .declare_column(name, &ColumnOptions { column_type: kind, key, item, cascade, first, former_names })
        };
        let item_kind = item.kind.unwrap_or(kind);
        match (options.any("first"), key.kind) {
            (None, _) => declare(FirstValue::Zero),
            (Some(_), _) if kind == Text => declare(FirstValue::Text(&options.text("first")?.unwrap_or_default())),
            (Some(first), Some(key_kind)) => {
                let (keys, values) = self.entries(key_kind, item_kind, first)?;
                declare(FirstValue::Entries(keys.values(), values.values()))
            }
            (Some(first), None) => declare(FirstValue::Values(self.buffer(item_kind, first, "`first`")?.values())),
        }
    }
}

#[godot_api(secondary)]
impl KeelTable {
    /// Adds a column. One that has this name and type already keeps its cells, and takes the options, if there are any.
    ///
    /// Any column takes `first`, the value of a new cell, and `former_names`, which older saves know it by. Links need
    /// a `target` table, and with `cascade` a row is removed with the row that it names. Beings may have a `concept`.
    /// Lists need `items`, and maps `keys` and `values`. Each of those is a `ColumnType`, a [KeelTable] for links into
    /// it, or a concept's name for its beings. To link two tables, adopt both first.
    #[func]
    fn add_column(
        &self,
        name: StringName,
        column_type: ColumnType,
        #[opt(default = Given::default())] options: Given,
    ) -> Answer {
        use table::ColumnType::{Link, List, Map};
        let (name, kind) = (name.to_string(), column_type.get()?);
        match options.0.is_empty() && !matches!(kind, Link | List | Map) {
            true => self.table()?.add_column(&name, kind)?,
            false => self.declare(&name, kind, &options)?,
        };
        Ok(())
    }

    /// Whether there is such a column.
    #[func]
    fn has_column(&self, name: StringName) -> bool {
        self.column(&name).is_ok()
    }

    /// The names of the columns, built-in ones included.
    #[func]
    fn get_column_names(&self) -> Answer<PackedStringArray> {
        Ok(self.table()?.inspect(|table| {
            Ok(strings((1..=table.column_count() as u32).filter_map(|id| table.column_name(ColumnId(id)).ok())))
        })?)
    }

    /// A column's type.
    #[func]
    fn get_column_type(&self, name: StringName) -> Answer<ColumnType> {
        Ok(ColumnType::of(self.column(&name)?.kind))
    }
}
