//! The syntax tree.

use super::Span;

#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

/// A unit of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Unit {
    Tick,
    Hour,
    Day,
    Week,
    Month,
    Year,
}

impl Unit {
    pub const ALL: [Self; 6] = [Self::Tick, Self::Hour, Self::Day, Self::Week, Self::Month, Self::Year];
    pub const NAMES: [&str; 6] = ["tick", "hour", "day", "week", "month", "year"];

    pub fn named(word: &str) -> Option<Self> {
        let word = word.strip_suffix('s').unwrap_or(word);
        Self::NAMES.iter().position(|&name| name == word).map(|index| Self::ALL[index])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub count: i64,
    pub unit: Unit,
}

impl Period {
    pub const EVERY_TICK: Self = Self { count: 1, unit: Unit::Tick };
}

#[derive(Clone, Debug)]
pub enum TypeName<'a> {
    Plain(Name<'a>),
    Concept(Name<'a>),
    List(Box<Self>),
    Map(Box<[Self; 2]>, Span),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
    Add,
    Subtract,
    Multiply,
    Divide,
}

#[derive(Clone, Debug)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
    pub height: u32,
}

#[derive(Clone, Debug)]
pub enum ExprKind<'a> {
    /// A placeholder for a formula whose syntax error has been reported.
    Invalid,
    Int(i64),
    /// A numerator and a denominator, which is a power of ten.
    Decimal(i64, i64),
    Bool(bool),
    None,
    Text(Vec<TextPart<'a>>),
    Being(&'a str),
    Concept(&'a str),
    Name(&'a str),
    List(Vec<Expr<'a>>),
    Member(Box<Expr<'a>>, Name<'a>),
    Index(Box<Expr<'a>>, Vec<Expr<'a>>),
    Call(Box<Call<'a>>),
    Negate(Box<Expr<'a>>),
    Not(Box<Expr<'a>>),
    Binary(Operator, Box<[Expr<'a>; 2]>),
    Is(Box<Expr<'a>>, Vec<Name<'a>>),
    /// The condition, and the values for true and false.
    If(Box<[Expr<'a>; 3]>),
    Duration(Box<Expr<'a>>, Unit),
    Attempt {
        is_dry_run: bool,
        call: Box<Call<'a>>,
        actor: Option<Box<Expr<'a>>>,
    },
}

#[derive(Clone, Debug)]
pub enum TextPart<'a> {
    Plain(String),
    /// A formula, and its text.
    Insert(Expr<'a>, &'a str),
}

#[derive(Clone, Debug)]
pub struct Call<'a> {
    /// What stands before the dot.
    pub receiver: Option<Expr<'a>>,
    pub name: Name<'a>,
    pub arguments: Vec<Argument<'a>>,
    /// A last argument of the form `x in SOURCE where CONDITION: VALUE`.
    pub each: Option<(Each<'a>, Option<Expr<'a>>)>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Argument<'a> {
    pub label: Option<Name<'a>>,
    pub value: Expr<'a>,
}

/// `x in SOURCE where CONDITION`.
#[derive(Clone, Debug)]
pub struct Each<'a> {
    pub item: Name<'a>,
    pub source: Expr<'a>,
    pub condition: Option<Expr<'a>>,
}

pub type Block<'a> = Vec<Statement<'a>>;

#[derive(Clone, Debug)]
pub struct Statement<'a> {
    pub kind: StatementKind<'a>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StatementKind<'a> {
    Let(Name<'a>, Option<TypeName<'a>>, Expr<'a>),
    Assign(Expr<'a>, Option<Operator>, Expr<'a>),
    /// Each condition with its block, and the last `else`.
    If(Vec<(Expr<'a>, Block<'a>)>, Block<'a>),
    For(Box<Each<'a>>, Block<'a>),
    Return(Option<Expr<'a>>),
    Do(Expr<'a>),
    Remove(Expr<'a>),
    After(Expr<'a>, Box<Call<'a>>),
    Emit(Box<Call<'a>>),
    Require(Expr<'a>, Option<Expr<'a>>),
    Apply {
        being: Expr<'a>,
        row: Option<Expr<'a>>,
        time: Option<Expr<'a>>,
    },
    Lift {
        being: Expr<'a>,
        row: Option<Expr<'a>>,
    },
    Send(Name<'a>, Option<Expr<'a>>),
    Stop(Expr<'a>),
    Ask(Box<Call<'a>>, Option<Expr<'a>>),
}

#[derive(Clone, Debug)]
pub struct Parameter<'a> {
    pub name: Name<'a>,
    pub type_name: TypeName<'a>,
    pub is_optional: bool,
}

#[derive(Clone, Debug)]
pub struct Member<'a> {
    pub replaces: bool,
    pub kind: MemberKind<'a>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum MemberKind<'a> {
    Stored { name: Name<'a>, type_name: TypeName<'a>, first: Option<Expr<'a>>, cascade: bool, was: Vec<Name<'a>> },
    Derived { name: Name<'a>, type_name: Option<TypeName<'a>>, formula: Expr<'a> },
    Stat { name: Name<'a>, formula: Expr<'a>, min: Option<Expr<'a>>, max: Option<Expr<'a>> },
    ModifiedBy(Vec<Expr<'a>>, Option<Expr<'a>>),
    Machine { name: Name<'a>, being: Name<'a>, period: Period },
    Moves { route: Expr<'a>, speed: Expr<'a>, period: Period },
}

/// Where a table's rows come from.
#[derive(Clone, Debug)]
pub enum Rows<'a> {
    Spawned,
    From(Name<'a>),
    Grid { size: [i64; 2], words: Vec<Name<'a>> },
}

#[derive(Clone, Debug)]
pub enum When<'a> {
    Start,
    Load,
    Every(Period),
    Change(Name<'a>),
    /// The machine and then the state's path.
    Enter(Vec<Name<'a>>),
    Exit(Vec<Name<'a>>),
    Arrive,
    Stuck,
    Spawn,
    Remove,
    /// An event, an action, or a choice and its option.
    Named(Vec<Name<'a>>),
}

#[derive(Clone, Debug)]
pub struct Rule<'a> {
    pub when: When<'a>,
    pub table: Option<Name<'a>>,
    pub condition: Option<Expr<'a>>,
    /// The rule named after `before` (true) or `after` (false).
    pub beside: Option<(bool, Name<'a>)>,
    pub body: Block<'a>,
}

#[derive(Clone, Debug)]
pub struct Function<'a> {
    pub parameters: Vec<Parameter<'a>>,
    /// The table after `for` or `on`.
    pub table: Option<Name<'a>>,
    pub body: Block<'a>,
}

#[derive(Clone, Debug)]
pub struct ChoiceOption<'a> {
    pub name: Name<'a>,
    pub weight: Option<Expr<'a>>,
    pub body: Block<'a>,
}

#[derive(Clone, Debug)]
pub struct Declaration<'a> {
    pub replaces: bool,
    pub name: Name<'a>,
    pub was: Vec<Name<'a>>,
    pub kind: DeclarationKind<'a>,
}

#[derive(Clone, Debug)]
pub enum DeclarationKind<'a> {
    UseMap,
    Global(Vec<Member<'a>>),
    Table(Rows<'a>, Vec<Member<'a>>),
    Event(Vec<Parameter<'a>>),
    Rule(Rule<'a>),
    DropRule,
    Function(Function<'a>),
    Action(Function<'a>),
    ExtendAction(Block<'a>),
    Route(Function<'a>),
    /// The signature, the duration after `within`, and the options.
    Choice(Function<'a>, Option<Expr<'a>>, Vec<ChoiceOption<'a>>),
    ExtendChoice(Vec<ChoiceOption<'a>>),
}
