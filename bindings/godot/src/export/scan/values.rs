//! Abstract evaluation: the values that an expression may have, as far as literals decide them.

use super::Program;
use super::outline::{Assignment, EACH, ScriptLocation};
use super::tokens::Token::{self, Group, Mark, Text, Word};
use super::tokens::{items, split_once, without_lines};

/// Bounds on the work for one expression. Past them a value is unknown.
const MOST_STEPS: u32 = 20_000;
const DEEPEST: u32 = 64;
const MOST_VALUES: usize = 1024;
const LONGEST: usize = 4096;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Text(String),
    /// Text of which only a prefix is known. An empty prefix means any value.
    Start(String),
    /// The bytes or the text of the file at this path.
    Content(String),
    List(Vec<Value>),
    Dictionary(Vec<(String, Value)>),
    /// A script of the program, or an object of it.
    Script(usize),
    /// One of the engine's classes or of Keel's, or an object of it.
    Class(String),
}

const UNKNOWN: Value = Value::Start(String::new());

/// A script of the program, and a location in it.
pub type Scope = (usize, ScriptLocation);

pub struct Evaluator<'a> {
    program: &'a Program,
    /// The variables that are being evaluated, by their declarations, with their values so far. It stops recursion.
    open: Vec<(&'a Assignment, Vec<Value>)>,
    steps: u32,
    depth: u32,
}

impl<'a> Evaluator<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self { program, open: Vec::new(), steps: 0, depth: 0 }
    }

    /// Each value that the expression may have.
    pub fn values(&mut self, scope: Scope, tokens: &[Token]) -> Vec<Value> {
        self.steps += 1;
        if self.steps > MOST_STEPS || self.depth > DEEPEST {
            return vec![UNKNOWN];
        }
        self.depth += 1;
        let mut values = self.expression(scope, tokens);
        self.depth -= 1;
        values.truncate(MOST_VALUES);
        if values.is_empty() { vec![UNKNOWN] } else { values }
    }

    fn expression(&mut self, scope: Scope, tokens: &[Token]) -> Vec<Value> {
        let at = |mark: Token| split_once(tokens, |token| *token == mark);
        let gdscript =
            at(Token::word("if")).and_then(|(yes, rest)| Some((yes, split_once(rest, |it| it.is("else"))?.1)));
        if let Some((yes, no)) = gdscript.or_else(|| split_once(at(Mark('?'))?.1, |it| *it == Mark(':'))) {
            return [self.values(scope, yes), self.values(scope, no)].concat();
        }
        if let Some((value, _)) = at(Token::word("as")) {
            return self.values(scope, value);
        }
        if let Some((left, right)) = at(Mark('+')) {
            return pairs(&self.values(scope, left), &self.values(scope, right), add);
        }
        if let Some((left, right)) = at(Mark('%')) {
            return pairs(&self.values(scope, left), &self.values(scope, right), format);
        }
        let (mut values, mut rest) = self.operand(scope, tokens);
        while !rest.is_empty() {
            (values, rest) = match rest {
                [Mark('.'), Word(name), Group('(', arguments), rest @ ..] => {
                    (values.into_iter().flat_map(|it| self.method(scope, it, name, arguments)).collect(), rest)
                }
                [Mark('.'), Word(name), rest @ ..] => {
                    (values.into_iter().flat_map(|it| self.member(it, name)).collect(), rest)
                }
                [Group('[', key), rest @ ..] => {
                    (values.into_iter().flat_map(|it| self.item(scope, it, key)).collect(), rest)
                }
                _ => return Vec::new(),
            };
        }
        values
    }

    /// The values that an expression starts with, and what follows.
    fn operand<'t>(&mut self, scope: Scope, tokens: &'t [Token]) -> (Vec<Value>, &'t [Token]) {
        match tokens {
            [Text(text), rest @ ..] => (vec![literal(text)], rest),
            [Group('(', inner), rest @ ..] => (self.values(scope, &without_lines(inner)), rest),
            [Group(_, inner), rest @ ..] => (vec![self.collection(scope, inner)], rest),
            [new, .., Group('{', inner)] if new.is("new") => (vec![self.collection(scope, inner)], &[]),
            [Word(name), Group('(', arguments), rest @ ..] => (self.function(scope, name, arguments), rest),
            [Word(name), rest @ ..] => (self.name(scope, name), rest),
            // C#'s interpolated string.
            [Mark('$'), Text(text)] if text.contains("://") => (vec![literal(text)], &[]),
            _ => (Vec::new(), &[]),
        }
    }

    fn collection(&mut self, scope: Scope, inner: &[Token]) -> Value {
        let (mut list, mut entries) = (Vec::new(), Vec::new());
        for item in items(inner) {
            match split_once(&item, |token| matches!(token, Mark(':' | '='))) {
                Some(([.., Text(key) | Word(key)], value)) => {
                    entries.extend(self.values(scope, value).into_iter().map(|value| (key.clone(), value)));
                }
                _ => list.extend(flatten(self.values(scope, &item))),
            }
        }
        if entries.is_empty() { Value::List(list) } else { Value::Dictionary(entries) }
    }

    fn first_argument(&mut self, scope: Scope, arguments: &[Token]) -> Vec<Value> {
        items(arguments).first().map(|first| self.values(scope, first)).unwrap_or_default()
    }

    fn function(&mut self, scope: Scope, name: &str, arguments: &[Token]) -> Vec<Value> {
        match name {
            "PackedStringArray" | "Array" => vec![self.collection(scope, arguments)],
            "String" | "StringName" => self.first_argument(scope, arguments),
            "preload" | "load" => {
                let paths = self.first_argument(scope, arguments);
                texts(paths).filter_map(|path| self.program.script_at(scope.0, &path)).map(Value::Script).collect()
            }
            _ => self.member(Value::Script(scope.0), &format!("{name}()")),
        }
    }

    fn method(&mut self, scope: Scope, of: Value, name: &str, arguments: &[Token]) -> Vec<Value> {
        match (&of, name) {
            (Value::Content(_), _) | (_, "new" | "duplicate") => vec![of],
            (Value::Script(_), _) => self.member(of, &format!("{name}()")),
            (Value::Class(class), "open" | "get_file_as_bytes" | "get_file_as_string") if class == "FileAccess" => {
                texts(self.first_argument(scope, arguments)).map(Value::Content).collect()
            }
            (Value::Class(class), "parse_string") if class == "JSON" => self.first_argument(scope, arguments),
            (Value::Text(folder), "path_join" | "PathJoin") => {
                let folder = Value::Text(crate::bridge::files::join(folder, ""));
                pairs(&[folder], &self.first_argument(scope, arguments), add)
            }
            (Value::Start(_), "path_join" | "PathJoin" | "format") => vec![of],
            (Value::Dictionary(entries), "values") => {
                vec![Value::List(entries.iter().map(|it| it.1.clone()).collect())]
            }
            (_, "get") => items(arguments).first().map(|key| self.item(scope, of, key)).unwrap_or_default(),
            _ => Vec::new(),
        }
    }

    /// With a key that is not known, every item.
    fn item(&mut self, scope: Scope, of: Value, key: &[Token]) -> Vec<Value> {
        match (of, key) {
            (Value::List(list), [Word(index)]) if index.parse::<usize>().is_ok() => {
                list.into_iter().skip(index.parse().unwrap_or_default()).take(1).collect()
            }
            (Value::List(list), _) => list,
            (Value::Dictionary(entries), _) => {
                let keys = self.values(scope, key);
                let fits = |name: &String| keys.iter().any(|key| !matches!(key, Value::Text(key) if key != name));
                entries.into_iter().filter(|entry| fits(&entry.0)).map(|entry| entry.1).collect()
            }
            _ => Vec::new(),
        }
    }

    fn member(&mut self, of: Value, name: &str) -> Vec<Value> {
        match of {
            Value::List(list) if name == EACH => list,
            Value::Dictionary(entries) if name == EACH => entries.into_iter().map(|it| Value::Text(it.0)).collect(),
            Value::Dictionary(entries) => entries.into_iter().filter(|it| it.0 == name).map(|it| it.1).collect(),
            Value::Script(script) => self.variable(self.program.member(script, name)),
            _ => Vec::new(),
        }
    }

    fn name(&mut self, scope: Scope, name: &str) -> Vec<Value> {
        let assignments = self.program.variable(scope, name);
        match self.program.globals.get(name) {
            _ if name == "self" => vec![Value::Script(scope.0)],
            _ if !assignments.is_empty() => self.variable(assignments),
            Some(&script) => vec![Value::Script(script)],
            None if name.starts_with(char::is_uppercase) => vec![Value::Class(name.to_owned())],
            None => Vec::new(),
        }
    }

    /// The declaration comes first. An assignment that uses the variable, such as `+=`, changes what the others gave.
    fn variable(&mut self, mut assignments: Vec<(usize, &'a Assignment)>) -> Vec<Value> {
        let Some(&(script, declaration)) = assignments.first() else { return Vec::new() };
        if let Some((_, so_far)) = self.open.iter().find(|open| std::ptr::eq(open.0, declaration)) {
            return so_far.clone();
        }
        let at = self.open.len();
        self.open.push((declaration, Vec::new()));
        self.open[at].1 = self.given(script, declaration);
        let changes = |it: &Assignment| !it.declares && it.value.first().is_some_and(|first| first.is(&it.name));
        assignments.sort_by_key(|(_, assignment)| changes(assignment));
        for (script, assignment) in assignments.into_iter().filter(|(_, it)| !it.value.is_empty()) {
            let values = self.values((script, assignment.spot), &assignment.value);
            if changes(assignment) {
                self.open[at].1.clear();
            }
            self.open[at].1.extend(values);
        }
        self.open.pop().map(|open| open.1).unwrap_or_default()
    }

    /// The values that a variable gets from its declared type, or a parameter from the calls of its function.
    fn given(&mut self, script: usize, declaration: &Assignment) -> Vec<Value> {
        let (program, class) = (self.program, declaration.class.as_deref().map(Token::word));
        let mut values =
            class.map(|class| self.values((script, ScriptLocation::default()), &[class])).unwrap_or_default();
        values.retain(|it| {
            matches!(it, Value::Script(_)) || matches!(it, Value::Class(name) if name.starts_with("Keel"))
        });
        let Some((index, function)) = declaration.parameter.zip(declaration.spot.function) else { return values };
        let function = program.scripts[script].functions[function].as_str();
        let called = if function == "_init" { "new" } else { function };
        for (caller, call) in program.calls().filter(|it| it.1.name == called) {
            let scope = (caller, call.spot);
            let is_it =
                |it: &Value| matches!(*it, Value::Script(callee) if program.lineage(callee).any(|it| it == script));
            if let Some(argument) = call.arguments.get(index)
                && self.receivers(scope, &call.receiver).iter().any(is_it)
            {
                values.extend(self.values(scope, argument));
            }
        }
        values
    }

    pub fn receivers(&mut self, scope: Scope, receiver: &[Token]) -> Vec<Value> {
        if receiver.is_empty() { vec![Value::Script(scope.0)] } else { self.values(scope, receiver) }
    }
}

/// A string's value. One with a placeholder, for `format` or C# interpolation, is known only up to there.
fn literal(text: &str) -> Value {
    text.split_once('{').map_or(Value::Text(text.to_owned()), |(start, _)| Value::Start(start.to_owned()))
}

fn texts(values: Vec<Value>) -> impl Iterator<Item = String> {
    values.into_iter().filter_map(|value| if let Value::Text(text) = value { Some(text) } else { None })
}

/// Replaces each list by its items.
pub fn flatten(values: Vec<Value>) -> Vec<Value> {
    let items = values.into_iter().flat_map(|value| if let Value::List(items) = value { items } else { vec![value] });
    items.take(MOST_VALUES).collect()
}

fn pairs(lefts: &[Value], rights: &[Value], join: fn(&Value, &Value) -> Value) -> Vec<Value> {
    lefts.iter().flat_map(|left| rights.iter().map(move |right| join(left, right))).take(MOST_VALUES).collect()
}

fn add(left: &Value, right: &Value) -> Value {
    match (left, right) {
        (Value::List(_), _) | (_, Value::List(_)) => Value::List(flatten(vec![left.clone(), right.clone()])),
        (Value::Text(left), _) if left.len() > LONGEST => UNKNOWN,
        (Value::Text(left), Value::Text(right)) => Value::Text(format!("{left}{right}")),
        (Value::Text(left), Value::Start(right)) => Value::Start(format!("{left}{right}")),
        (Value::Text(left) | Value::Start(left), _) => Value::Start(left.clone()),
        _ => UNKNOWN,
    }
}

/// GDScript's `%`, for one `%s`.
fn format(template: &Value, argument: &Value) -> Value {
    let Value::Text(template) = template else { return UNKNOWN };
    match (template.split_once('%'), &flatten(vec![argument.clone()])[..]) {
        (Some((start, rest)), [Value::Text(text)]) if rest.starts_with('s') && !rest.contains('%') => {
            add(&Value::Text(start.to_owned()), &Value::Text(format!("{text}{}", &rest[1..])))
        }
        (split, _) => Value::Start(split.map_or("", |split| split.0).to_owned()),
    }
}
