//! Parses formulas.

use super::lexer::{Kind, Token, insert_length};
use super::parser::{MOST_NESTING, Parsed, Parser};
use super::tree::{Argument, Call, Each, Expr, ExprKind, Operator, TextPart, Unit};
use super::{CURSOR, Span};

/// The functions whose last argument is `x in SOURCE`, even with no `where` or `:` after it.
const AGGREGATES: [&str; 13] =
    ["sum", "average", "min", "max", "any", "all", "count", "first", "best", "top", "pick", "each", "nearest"];

// Precedences: a higher one binds tighter.
const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const NEGATION: u8 = 7;

fn operator(text: &str) -> Option<(Operator, u8)> {
    Some(match text {
        "or" => (Operator::Or, 1),
        "and" => (Operator::And, 2),
        "==" | "is" => (Operator::Equal, COMPARISON),
        "!=" => (Operator::Unequal, COMPARISON),
        "<" => (Operator::Less, COMPARISON),
        "<=" => (Operator::AtMost, COMPARISON),
        ">" => (Operator::Greater, COMPARISON),
        ">=" => (Operator::AtLeast, COMPARISON),
        "in" => (Operator::In, COMPARISON),
        "+" => (Operator::Add, 5),
        "-" => (Operator::Subtract, 5),
        "*" => (Operator::Multiply, 6),
        "/" => (Operator::Divide, 6),
        _ => return None,
    })
}

fn max_height<'e, 'a: 'e>(parts: impl IntoIterator<Item = &'e Expr<'a>>) -> u32 {
    parts.into_iter().map(|part| part.height).max().unwrap_or(0)
}

impl Call<'_> {
    fn height(&self) -> u32 {
        let each =
            self.each.iter().flat_map(|(each, value)| [&each.source].into_iter().chain(&each.condition).chain(value));
        max_height(self.arguments.iter().map(|argument| &argument.value).chain(&self.receiver).chain(each))
    }
}

impl<'a> Parser<'a, '_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr<'a>> {
        self.nested(|parser| {
            let value = parser.operation(0)?;
            if parser.peek().text == "?" {
                return parser.fail(parser.here(), "write `a if condition else b`".into());
            } else if !parser.eat("if") {
                return Ok(value);
            }
            let (start, condition) = (value.span, parser.operation(0)?);
            parser.expect("else")?;
            let parts = [condition, value, parser.expression()?];
            parser.node(ExprKind::If(Box::new(parts)), start)
        })
    }

    fn node(&mut self, kind: ExprKind<'a>, start: Span) -> Parsed<Expr<'a>> {
        let below = match &kind {
            ExprKind::Text(parts) => max_height(parts.iter().filter_map(|part| match part {
                TextPart::Insert(formula, _) => Some(formula),
                TextPart::Plain(_) => None,
            })),
            ExprKind::List(items) => max_height(items),
            ExprKind::Member(inner, _) | ExprKind::Negate(inner) | ExprKind::Not(inner) => inner.height,
            ExprKind::Is(inner, _) | ExprKind::Duration(inner, _) => inner.height,
            ExprKind::Index(inner, keys) => inner.height.max(max_height(keys)),
            ExprKind::Call(call) => call.height(),
            ExprKind::Binary(_, parts) => max_height(&**parts),
            ExprKind::If(parts) => max_height(&**parts),
            ExprKind::Attempt { call, actor, .. } => call.height().max(max_height(actor.as_deref())),
            _ => 0,
        };
        let span = self.span_from(start);
        if below + self.depth > MOST_NESTING { self.too_deep(span) } else { Ok(Expr { kind, span, height: below + 1 }) }
    }

    /// A formula whose operators all bind tighter than `min_precedence`.
    fn operation(&mut self, min_precedence: u8) -> Parsed<Expr<'a>> {
        let start = self.here();
        let mut left = if self.eat("not") {
            let inner = self.nested(|parser| parser.operation(NOT))?;
            self.node(ExprKind::Not(Box::new(inner)), start)?
        } else if self.eat("-") {
            let inner = self.nested(|parser| parser.operation(NEGATION))?;
            self.node(ExprKind::Negate(Box::new(inner)), start)?
        } else {
            self.path_or_duration()?
        };
        let mut has_compared = false;
        loop {
            self.offer(&["and", "or", "in", "is"]);
            let is_not_in = self.peek().text == "not" && self.ahead(1).text == "in";
            let word = self.ahead(usize::from(is_not_in)).text;
            let Some((operator, precedence)) = operator(word).filter(|found| found.1 > min_precedence) else {
                return Ok(left);
            };
            if precedence == COMPARISON && std::mem::replace(&mut has_compared, true) {
                return self.fail(self.here(), "comparisons do not chain; write `a < b and b < c`".into());
            }
            (0..=usize::from(is_not_in)).for_each(|_| _ = self.advance());
            let is_negated = is_not_in || (word == "is" && self.eat("not"));
            let kind = match word {
                "is" => ExprKind::Is(Box::new(left), self.after_is()?),
                _ => ExprKind::Binary(operator, Box::new([left, self.nested(|parser| parser.operation(precedence))?])),
            };
            left = self.node(kind, start)?;
            if is_negated {
                left = self.node(ExprKind::Not(Box::new(left)), start)?;
            }
        }
    }

    fn after_is(&mut self) -> Parsed<Vec<super::tree::Name<'a>>> {
        if self.peek().kind == Kind::Concept { Ok(vec![self.take_name()]) } else { self.path("a state or a concept") }
    }

    fn path_or_duration(&mut self) -> Parsed<Expr<'a>> {
        let start = self.here();
        let mut value = self.primary()?;
        loop {
            let kind = if self.eat(".") {
                let name = self.data_name("a name after the `.`")?;
                match self.peek().text {
                    "(" => ExprKind::Call(self.arguments(Some(value), name, start)?),
                    _ => ExprKind::Member(Box::new(value), name),
                }
            } else if self.eat("[") {
                ExprKind::Index(Box::new(value), self.comma_separated("]", Self::expression)?)
            } else if let Some(unit) = Unit::named(self.peek().text) {
                self.advance();
                return self.node(ExprKind::Duration(Box::new(value), unit), start);
            } else {
                self.offer(&["ticks", "hours", "days", "weeks", "months", "years"]);
                return Ok(value);
            };
            value = self.node(kind, start)?;
        }
    }

    fn primary(&mut self) -> Parsed<Expr<'a>> {
        self.offer(&["true", "false", "none", "try", "can"]);
        let (start, token) = (self.here(), self.peek());
        let kind = match (token.kind, token.text) {
            (Kind::Being, _) => ExprKind::Being(self.take_name().text),
            (Kind::Concept, _) => ExprKind::Concept(self.take_name().text),
            (Kind::Word, "try" | "can")
                if self.is_name(1)
                    && (matches!(self.ahead(2).text, "(" | ".") || self.ahead(1).text.contains(CURSOR)) =>
            {
                self.advance();
                let call = self.call("an action")?;
                let actor = self.eat("as").then(|| self.nested(Self::path_or_duration)).transpose()?.map(Box::new);
                ExprKind::Attempt { is_dry_run: token.text == "can", call, actor }
            }
            _ if self.is_name(0) && self.ahead(1).text == "(" => ExprKind::Call(self.call("a function")?),
            _ if self.is_name(0) || token.text == "self" => ExprKind::Name(self.advance().text),
            (_, "(") => {
                self.advance();
                let inner = self.expression()?;
                self.expect(")")?;
                return Ok(Expr { span: self.span_from(start), ..inner });
            }
            (_, "[") => {
                self.advance();
                ExprKind::List(self.comma_separated("]", Self::expression)?)
            }
            (Kind::Number | Kind::Text, _) | (_, "true" | "false" | "none") => {
                let kind = self.literal(token)?;
                self.advance();
                kind
            }
            _ if self.is_past_cursor() => return Ok(self.invalid()),
            _ => return self.expected("a value"),
        };
        self.node(kind, start)
    }

    fn literal(&mut self, token: Token<'a>) -> Parsed<ExprKind<'a>> {
        match (token.kind, token.text) {
            (Kind::Text, _) => self.text(token),
            (Kind::Number, text) => number(text).or_else(|why| self.fail(self.here(), format!("`{text}` {why}"))),
            (_, "none") => Ok(ExprKind::None),
            (_, word) => Ok(ExprKind::Bool(word == "true")),
        }
    }

    fn text(&mut self, token: Token<'a>) -> Parsed<ExprKind<'a>> {
        let (mut parts, mut plain) = (Vec::new(), String::new());
        let (mut at, end) = (token.offset + 1, token.bytes().end - 1);
        while at < end {
            let rest = &self.snippet.text[at..end];
            let mut letters = rest.chars();
            let (letter, length) = match (letters.next().unwrap_or_default(), letters.next()) {
                (brace @ ('{' | '}'), Some(second)) if brace == second => (brace, 2),
                ('\\', Some('n')) => ('\n', 2),
                ('\\', Some(escaped @ ('"' | '\\'))) => (escaped, 2),
                ('\\' | '}', _) => {
                    let message = "in text, write `\\\\` for a backslash and `}}` for a brace";
                    return self.fail(self.snippet.span(at..at + 1), message.into());
                }
                ('{', _) => {
                    let insert = self.snippet.part(at + 1..at + 1 + insert_length(&rest[1..]));
                    let mut inner = Parser::new(insert, self.errors);
                    inner.depth = self.depth;
                    parts.push(TextPart::Plain(std::mem::take(&mut plain)));
                    parts.push(TextPart::Insert(inner.formula(), insert.text));
                    at += insert.text.len() + 2;
                    continue;
                }
                (letter, _) => (letter, letter.len_utf8()),
            };
            plain.push(letter);
            at += length;
        }
        parts.push(TextPart::Plain(plain));
        Ok(ExprKind::Text(parts))
    }

    /// `Name(arguments)`, or `Choice.Option(arguments)`.
    pub(super) fn call(&mut self, what: &str) -> Parsed<Box<Call<'a>>> {
        let first = self.name(what)?;
        if !self.eat(".") {
            return self.arguments(None, first, first.span);
        }
        let (receiver, name) =
            (Expr { kind: ExprKind::Name(first.text), span: first.span, height: 1 }, self.name(what)?);
        self.arguments(Some(receiver), name, first.span)
    }

    fn arguments(
        &mut self,
        receiver: Option<Expr<'a>>,
        name: super::tree::Name<'a>,
        start: Span,
    ) -> Parsed<Box<Call<'a>>> {
        let (mut arguments, mut each) = (Vec::new(), None);
        if self.eat("(") {
            self.comma_separated(")", |parser| {
                if parser.is_name(0) && parser.ahead(1).text == "in" && parser.is_aggregate_argument(name.text) {
                    let head = parser.each()?;
                    each = Some((head, parser.eat(":").then(|| parser.expression()).transpose()?));
                    let is_last = parser.peek().text == ")" || parser.is_past_cursor();
                    return if is_last { Ok(()) } else { parser.expected("`)`") };
                }
                let label = (parser.is_name(0) && parser.ahead(1).text == ":").then(|| parser.take_name());
                label.iter().for_each(|_| _ = parser.advance());
                arguments.push(Argument { label, value: parser.expression()? });
                Ok(())
            })?;
        }
        Ok(Box::new(Call { receiver, name, arguments, each, span: self.span_from(start) }))
    }

    /// Tells `count(x in xs)` from a test such as `f(x in xs)`.
    fn is_aggregate_argument(&self, function: &str) -> bool {
        let mut depth = 0;
        for token in (2..).map(|count| self.ahead(count)) {
            match (token.kind, token.text) {
                (_, "where" | ":") if depth == 0 => return true,
                (_, ")") if depth == 0 => break,
                (Kind::End | Kind::EndOfFile, _) | (_, "{" | "}") => break,
                (_, "," | "if") if depth == 0 => return false,
                (_, "(" | "[") => depth += 1,
                (_, ")" | "]") => depth -= 1,
                _ => {}
            }
        }
        AGGREGATES.iter().any(|it| it.eq_ignore_ascii_case(function))
    }

    pub(super) fn each(&mut self) -> Parsed<Each<'a>> {
        let item = self.name("a name for each item")?;
        self.expect("in")?;
        let source = self.expression()?;
        Ok(Each { item, source, condition: self.eat("where").then(|| self.expression()).transpose()? })
    }
}

fn number(text: &str) -> Result<ExprKind<'static>, &'static str> {
    let (digits, percent) = text.strip_suffix('%').map_or((text, false), |digits| (digits, true));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if digits.contains(',') {
        return Err(
            "is no number, since a comma separates values; write a thousand as `1_000`, and a decimal as `1.05`",
        );
    } else if !whole.chars().chain(fraction.chars()).all(|digit| digit.is_ascii_digit() || digit == '_') {
        return Err("is no number; write plain digits, and a blank before a unit, as in `3 days`");
    }
    let fraction = fraction.replace('_', "");
    let fraction = fraction.trim_end_matches('0');
    let numerator = format!("{}{fraction}", whole.replace('_', "")).parse::<i64>();
    if !percent && !digits.contains('.') {
        return numerator.map(ExprKind::Int).map_err(|_| "is too large for an int");
    }
    let denominator = 10i64.checked_pow(fraction.len() as u32 + if percent { 2 } else { 0 });
    match (numerator, denominator) {
        (Ok(numerator), Some(denominator)) if numerator / denominator < 1 << 31 => {
            Ok(ExprKind::Decimal(numerator, denominator))
        }
        (Ok(_), Some(_)) => Err("is too large for a fixed, which ends at 2147483648"),
        _ => Err("has more than the 18 digits that a decimal can have"),
    }
}
