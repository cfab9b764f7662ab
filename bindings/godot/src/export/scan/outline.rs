//! The outline of a script: what it assigns and what it calls, in no order of execution.

use super::tokens::Token::{self, Group, Line, Mark, Text, Word};
use super::tokens::{ADD_TO, Language, items, split_once, tokenize, without_lines};

/// Where in a script something is written.
#[derive(Clone, Copy, Default)]
pub struct ScriptLocation {
    /// An index into [`Outline::functions`].
    pub function: Option<usize>,
    pub line: u32,
}

/// A value that a name may have. What a function `f` returns has the name `f()`.
#[derive(Default)]
pub struct Assignment {
    pub name: String,
    pub value: Vec<Token>,
    pub spot: ScriptLocation,
    pub declares: bool,
    /// The declared type.
    pub class: Option<String>,
    /// The place among its function's parameters.
    pub parameter: Option<usize>,
}

/// A call. To set a property `x` is to call `set_x`.
pub struct Call {
    /// Empty for the script's own object.
    pub receiver: Vec<Token>,
    pub name: String,
    pub arguments: Vec<Vec<Token>>,
    pub spot: ScriptLocation,
}

#[derive(Default)]
pub struct Outline {
    pub path: String,
    pub class_name: Option<String>,
    /// A name or a path.
    pub base: Option<String>,
    pub names_keel: bool,
    pub functions: Vec<String>,
    pub assignments: Vec<Assignment>,
    pub calls: Vec<Call>,
}

impl Outline {
    pub fn of_script(path: &str, text: &str, language: Language) -> Self {
        let outline = Self { path: path.to_owned(), ..Self::default() };
        let mut reader = Reader { outline, language, spot: ScriptLocation::default(), indent: 0, function_indent: 0 };
        reader.read(&tokenize(text, language), None);
        reader.outline
    }

    /// Whether it has a variable, a constant or, for `f()`, a function.
    pub fn declares(&self, name: &str) -> bool {
        self.assignments.iter().any(|it| it.declares && it.spot.function.is_none() && it.name == name)
    }
}

struct Reader {
    outline: Outline,
    language: Language,
    spot: ScriptLocation,
    indent: usize,
    function_indent: usize,
}

impl Reader {
    fn read(&mut self, tokens: &[Token], bracket: Option<char>) {
        for (at, token) in tokens.iter().enumerate() {
            match token {
                Line(line, indent) => {
                    self.spot.line = *line;
                    if bracket.is_none() {
                        self.indent = *indent;
                        self.spot.function.take_if(|_| *indent <= self.function_indent);
                    }
                }
                Group(bracket, inner) => self.read(inner, Some(*bracket)),
                Word(word) | Text(word) if word.starts_with("Keel") && !word.contains(' ') => {
                    self.outline.names_keel = true;
                }
                // `{key = value}` in GDScript assigns nothing.
                Word(_) if bracket == Some('{') && tokens.get(at + 1) == Some(&Mark('=')) && !self.is_csharp() => {}
                Word(word) => self.word(&tokens[..at], word, &tokens[at + 1..]),
                _ => {}
            }
        }
    }

    fn is_csharp(&self) -> bool {
        self.language == Language::CSharp
    }

    /// The tokens up to the end of the statement.
    fn statement(&self, tokens: &[Token]) -> Vec<Token> {
        let ends = |token: &Token| matches!(token, Mark(';' | ',')) || (matches!(token, Line(..)) && !self.is_csharp());
        without_lines(split_once(tokens, ends).map_or(tokens, |split| split.0))
    }

    fn word(&mut self, before: &[Token], word: &str, after: &[Token]) {
        let follows = |keywords: &[&str]| before.last().is_some_and(|last| keywords.iter().any(|it| last.is(it)));
        match (word, after) {
            _ if follows(&["var", "const"]) && !self.is_csharp() => self.declare(word, &self.statement(after), None),
            (_, [Group('(', parameters), ..]) if follows(&["func"]) => self.function(word, parameters),
            ("class", [Word(name), ..]) if !self.is_csharp() => self.assign(name, vec![Token::word("self")], true),
            ("class_name" | "class", [Word(name), ..]) => _ = self.outline.class_name.get_or_insert(name.clone()),
            ("extends", [Word(base) | Text(base), ..]) if !before.iter().rev().take(2).any(|it| it.is("class")) => {
                self.outline.base.get_or_insert(base.clone());
            }
            ("for", [Word(name), ..]) => {
                let statement = self.statement(after);
                let Some((_, list)) = split_once(&statement, |token| token.is("in")) else { return };
                let list = split_once(list, |token| *token == Mark(':')).map_or(list, |split| split.0);
                self.assign(name, vec![Group('(', list.into()), Mark('.'), Token::word(EACH)], true);
            }
            ("return", _) => {
                let Some(function) = self.spot.function else { return };
                self.assign(&format!("{}()", self.outline.functions[function]), self.statement(after), false);
            }
            (_, [Mark('='), value @ ..]) => self.set(before, word, self.statement(value)),
            (_, [Mark(ADD_TO), value @ ..]) => self.add_to(before, word, Group('(', self.statement(value).into())),
            (_, [Mark('.'), Word(method), Group('(', arguments), ..]) => match method.as_str() {
                "append" | "push_back" | "push_front" => self.add_to(before, word, Group('[', arguments.clone())),
                "append_array" | "assign" => self.add_to(before, word, Group('(', arguments.clone())),
                _ => {}
            },
            (_, [Group('(', arguments), ..]) => self.call(receiver(before), word, items(arguments)),
            _ => {}
        }
    }

    fn assign(&mut self, name: &str, value: Vec<Token>, declares: bool) {
        let (name, spot) = (name.to_owned(), self.spot);
        self.outline.assignments.push(Assignment { name, value, spot, declares, ..Assignment::default() });
    }

    /// `rest` is what follows the name: a type, a value, or both.
    fn declare(&mut self, name: &str, rest: &[Token], parameter: Option<usize>) {
        let value = split_once(rest, |token| *token == Mark('=')).map_or(&[][..], |split| split.1);
        let value = split_once(value, |token| *token == Mark(':')).map_or(value, |split| split.0).to_vec();
        let class = if let [Mark(':'), Word(class), ..] = rest { Some(class.clone()) } else { None };
        let (name, spot) = (name.to_owned(), self.spot);
        self.outline.assignments.push(Assignment { name, value, spot, declares: true, class, parameter });
    }

    fn function(&mut self, name: &str, parameters: &[Token]) {
        self.spot.function = None;
        self.assign(&format!("{name}()"), Vec::new(), true);
        (self.spot.function, self.function_indent) = (Some(self.outline.functions.len()), self.indent);
        self.outline.functions.push(name.to_owned());
        for (index, parameter) in items(parameters).iter().enumerate() {
            if let [Word(name), rest @ ..] = &parameter[..] {
                self.declare(name, rest, Some(index));
            }
        }
    }

    fn set(&mut self, before: &[Token], name: &str, value: Vec<Token>) {
        let receiver = receiver(before);
        if receiver.is_empty() {
            // In C# a type comes before a new name.
            let declares = self.is_csharp() && matches!(before.last(), Some(Word(_) | Group('[', _) | Mark('>')));
            self.assign(name, value.clone(), declares);
        }
        self.call(receiver, &format!("set_{name}"), vec![value]);
    }

    fn add_to(&mut self, before: &[Token], name: &str, more: Token) {
        let receiver = receiver(before);
        if receiver.is_empty() {
            self.assign(name, vec![Token::word(name), Mark('+'), more.clone()], false);
        }
        self.call(receiver, &format!("set_{name}"), vec![vec![more]]);
    }

    fn call(&mut self, receiver: Vec<Token>, name: &str, arguments: Vec<Vec<Token>>) {
        // A method that is used as a `Callable`.
        if let ("bind" | "call" | "call_deferred", [before @ .., Word(method)]) = (name, &receiver[..]) {
            self.call(self::receiver(before), method, arguments.clone());
        }
        // A method or a property that is named by a string, as all of Keel's are from C#.
        if let Some(([Text(named)], rest)) = arguments.split_first().map(|(first, rest)| (&first[..], rest.to_vec())) {
            match name.replace('_', "").to_lowercase().as_str() {
                "set" | "setdeferred" => return self.call(receiver, &format!("set_{named}"), rest),
                "call" | "calldeferred" => return self.call(receiver, named, rest),
                "classcallstatic" => return self.call(vec![Token::word(named)], "call", rest),
                _ => {}
            }
        }
        self.outline.calls.push(Call { receiver, name: name.to_owned(), arguments, spot: self.spot });
    }
}

/// A pseudo-member that stands for each item of a `for` loop. The space keeps it from clashing with a real name.
pub const EACH: &str = "for each";

/// The expression before the dot that `before` ends with, such as `a.b(c)[d]`.
fn receiver(before: &[Token]) -> Vec<Token> {
    let [chain @ .., Mark('.')] = before else { return Vec::new() };
    let joins = |pair: &[Token]| {
        matches!(pair, [Word(_) | Group(..), Mark('.') | Group(..)] | [Mark('.' | '$' | '%' | '/'), Word(_) | Text(_)])
    };
    let length = chain.windows(2).rev().take(32).take_while(|pair| joins(pair)).count() + 1;
    match &chain[chain.len().saturating_sub(length)..] {
        [own] if own.is("self") => Vec::new(),
        other => other.to_vec(),
    }
}
