//! Parses statements.

use super::lexer::Kind;
use super::parser::{Failed, Parsed, Parser};
use super::tree::{Block, Expr, ExprKind, Operator, Statement, StatementKind};

const KEYWORDS: [&str; 13] =
    ["let", "if", "for", "return", "remove", "after", "emit", "require", "apply", "lift", "send", "stop", "ask"];

impl<'a> Parser<'a, '_> {
    pub(super) fn block(&mut self) -> Parsed<Block<'a>> {
        self.braced(Self::statement)
    }

    pub(super) fn statement(&mut self) -> Parsed<Statement<'a>> {
        let (start, word, next) = (self.here(), self.peek().text, self.ahead(1));
        self.offer(&KEYWORDS);
        // Most keywords are not reserved: before an assignment, a `.` or a `[`, the word is a column's name.
        let is_column = self.is_name(0) && matches!(next.text, "=" | "+=" | "-=" | "*=" | "/=" | "." | "[");
        let kind = match KEYWORDS.contains(&word) && !is_column {
            true => self.after_keyword()?,
            false => self.assignment_or_call()?,
        };
        Ok(Statement { kind, span: self.span_from(start) })
    }

    fn optional(&mut self, word: &'static str) -> Parsed<Option<Expr<'a>>> {
        self.eat(word).then(|| self.expression()).transpose()
    }

    fn after_keyword(&mut self) -> Parsed<StatementKind<'a>> {
        Ok(match self.advance().text {
            "let" => {
                let name = self.name("a name for the value")?;
                let type_name = self.eat(":").then(|| self.type_name()).transpose()?;
                self.expect("=")?;
                StatementKind::Let(name, type_name, self.line_of_formula())
            }
            "if" => {
                let mut branches = vec![(self.expression()?, self.block()?)];
                while self.eat("else") {
                    if !self.eat("if") {
                        return Ok(StatementKind::If(branches, self.block()?));
                    }
                    branches.push((self.expression()?, self.block()?));
                }
                StatementKind::If(branches, Vec::new())
            }
            "for" => StatementKind::For(Box::new(self.each()?), self.block()?),
            "return" => StatementKind::Return((!self.is_at_end()).then(|| self.expression()).transpose()?),
            "remove" => StatementKind::Remove(self.expression()?),
            "after" => {
                let delay = self.expression()?;
                if !self.eat("do") && !self.is_past_cursor() {
                    return self.expected("`do` and a function's call, as in `after 3 days do Finish(town)`");
                }
                StatementKind::After(delay, self.call("a function")?)
            }
            "emit" => StatementKind::Emit(self.call("an event")?),
            "require" => StatementKind::Require(self.expression()?, self.optional(",")?),
            "apply" => StatementKind::Apply {
                being: self.expression()?,
                row: self.optional("to")?,
                time: self.optional("for")?,
            },
            "lift" => StatementKind::Lift { being: self.expression()?, row: self.optional("from")? },
            "send" => StatementKind::Send(self.data_name("an event of a machine")?, self.optional("to")?),
            "ask" => StatementKind::Ask(self.call("a choice")?, self.optional("of")?),
            _ => StatementKind::Stop(self.expression()?),
        })
    }

    fn is_at_end(&self) -> bool {
        matches!(self.peek().kind, Kind::End | Kind::EndOfFile) || self.peek().text == "}"
    }

    /// The formula of a declaration. It never fails, so that the name is still declared and its uses are not reported.
    pub(super) fn line_of_formula(&mut self) -> Expr<'a> {
        self.expression().unwrap_or_else(|Failed| {
            while !self.is_at_end() {
                self.advance();
            }
            self.invalid()
        })
    }

    /// The message for a statement of another language, such as `while`.
    fn foreign_statement(&self) -> Option<&'static str> {
        let [first, second, third] = [0, 1, 2].map(|count| self.ahead(count));
        let is_alone = matches!(second.kind, Kind::End | Kind::EndOfFile) || second.text == "}";
        let has_operand = second.kind != Kind::Symbol;
        Some(match (first.text, second.text, third.text) {
            ("while", ..) if has_operand => "there is no `while`; write `for i in range(0, n)`",
            ("elif" | "elseif" | "elsif", ..) if has_operand => "write `else if`",
            ("var" | "const" | "local", ..) if self.is_name(1) => "a local is declared with `let`",
            ("break" | "continue", ..) if is_alone => {
                "a loop has no `break` and no `continue`; choose its items with `where`, or leave with `return`"
            }
            (_, "+", "+") | (_, "-", "-") => "write `+= 1` or `-= 1`",
            ("+" | "-" | "*" | "/", ..) => "a formula goes on only if the line above ends with the operator",
            _ => return None,
        })
    }

    fn assignment_or_call(&mut self) -> Parsed<StatementKind<'a>> {
        if let Some(message) = self.foreign_statement() {
            return self.fail(self.here(), message.into());
        } else if self.is_name(0)
            && self.is_name(1)
            && !matches!(self.peek().text, "try" | "can")
            && !self.is_at_cursor()
        {
            return self.expected_one_of("a statement", &KEYWORDS);
        }
        let target = self.expression()?;
        let operator = match self.peek().text {
            "=" => None,
            "+=" => Some(Operator::Add),
            "-=" => Some(Operator::Subtract),
            "*=" => Some(Operator::Multiply),
            "/=" => Some(Operator::Divide),
            _ if matches!(target.kind, ExprKind::Call(_) | ExprKind::Attempt { .. }) || self.is_past_cursor() => {
                return Ok(StatementKind::Do(target));
            }
            _ if self.is_at_end() => {
                return self.fail(target.span, "this is a value and does nothing; to set something, write `=`".into());
            }
            _ => return self.expected("`=`, `+=`, `-=`, `*=` or `/=`"),
        };
        self.advance();
        Ok(StatementKind::Assign(target, operator, self.expression()?))
    }
}
