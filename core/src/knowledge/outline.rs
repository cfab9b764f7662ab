//! What a knowledge's rules declare, as plain data. `rules::outline` fills it, and code generation reads it.

/// The tables, events and actions of a game, in order of declaration.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// The first is `global`, which has one row.
    pub tables: Vec<OutlineTable>,
    /// A choice raises the event of its name.
    pub events: Vec<OutlineCall>,
    /// The option of a choice is called `Choice.Option`.
    pub actions: Vec<OutlineCall>,
    /// Whether the world needs a map.
    pub uses_map: bool,
}

/// A table.
#[derive(Clone, Debug)]
pub struct OutlineTable {
    /// Its name.
    pub name: String,
    /// Whether it is one of the map's two tables, rather than a part of the world by itself.
    pub is_of_map: bool,
    /// The columns that rules can name.
    pub columns: Vec<OutlineColumn>,
}

/// A column.
#[derive(Clone, Debug)]
pub struct OutlineColumn {
    /// Its name.
    pub name: String,
    /// Its type.
    pub ty: OutlineType,
    /// Whether the host's table has it in this type. Any other is read by a formula.
    pub is_stored: bool,
    /// Whether it is stored, and the game's to write.
    pub is_writable: bool,
    /// Whether it is a place's `x`, `y` or `neighbours`, which only a formula can read.
    pub is_built_in: bool,
}

/// An event or an action.
#[derive(Clone, Debug)]
pub struct OutlineCall {
    /// Its name.
    pub name: String,
    /// Its parameters.
    pub parameters: Vec<(String, OutlineType)>,
}

/// A type, as its values reach a host.
#[derive(Clone, Debug)]
pub struct OutlineType {
    /// What its values are.
    pub value_type: ValueType,
    /// As rules write it, such as `list[towns]`.
    pub spelling: String,
    /// A list's item, or a map's key and value.
    pub parts: Vec<Self>,
}

/// What a value of the rules is. The numbers are those of its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is described at `rules::Value`")]
#[repr(u32)]
pub enum ValueType {
    Nothing = 0,
    Int = 1,
    Fixed = 2,
    Bool = 3,
    Text = 4,
    Date = 5,
    Row = 6,
    Being = 7,
    List = 8,
    Map = 9,
}
