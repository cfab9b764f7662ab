//! Parses a file: its declarations, and the members of its tables.

use super::lexer::{DECLARATIONS, Kind};
use super::parser::{Parsed, Parser};
use super::tree::{
    ChoiceOption, Declaration, DeclarationKind, Function, Member, MemberKind, Name, Parameter, Period, Rows, Rule,
    Statement, StatementKind, Unit, When,
};

impl<'a> Parser<'a, '_> {
    /// Reads the whole text as a file of rules.
    pub fn file(mut self) -> Vec<Declaration<'a>> {
        let mut declarations = self.items(Self::declaration);
        while self.peek().kind != Kind::EndOfFile {
            _ = self.fail::<()>(self.here(), "this `}` closes nothing".into());
            self.advance();
            declarations.extend(self.items(Self::declaration));
        }
        declarations
    }

    fn declaration(&mut self) -> Parsed<Declaration<'a>> {
        let replaces = self.eat("replace");
        let keyword = self.peek().text;
        if !DECLARATIONS.contains(&keyword) || keyword == "replace" {
            return self.expected_one_of("a declaration, such as `table`, `rule` or `func`", &DECLARATIONS);
        }
        let first = self.take_name();
        let extends_choice = keyword == "extend" && self.eat("choice");
        match keyword {
            "use" => self.expect("map")?,
            "drop" => self.expect("rule")?,
            "extend" if !extends_choice => self.expect("action")?,
            _ => {}
        }
        let name = if matches!(keyword, "use" | "global") { first } else { self.name("a name")? };
        let mut was = Vec::new();
        self.former_names(&mut was)?;
        let kind = match keyword {
            "use" => DeclarationKind::UseMap,
            "drop" => DeclarationKind::DropRule,
            "global" => DeclarationKind::Global(self.braced(Self::member)?),
            "table" | "grid" => {
                let rows = if keyword == "grid" { self.grid()? } else { self.rows()? };
                self.former_names(&mut was)?;
                DeclarationKind::Table(rows, if self.peek().text == "{" { self.braced(Self::member)? } else { vec![] })
            }
            "event" => DeclarationKind::Event(self.parameters()?),
            "rule" => DeclarationKind::Rule(self.rule(&mut was)?),
            "extend" if extends_choice => DeclarationKind::ExtendChoice(self.braced(Self::option)?),
            "extend" => DeclarationKind::ExtendAction(self.block()?),
            _ => self.function(keyword, &mut was)?,
        };
        Ok(Declaration { replaces, name, was, kind })
    }

    fn former_names(&mut self, was: &mut Vec<Name<'a>>) -> Parsed<()> {
        while self.peek().text == "was" || (self.peek().text == "," && self.ahead(1).text == "was") {
            self.eat(",");
            self.advance();
            was.push(self.name("the former name")?);
        }
        Ok(())
    }

    fn rows(&mut self) -> Parsed<Rows<'a>> {
        match self.eat("from") {
            true if self.peek().kind == Kind::Concept => Ok(Rows::From(self.take_name())),
            true => self.expected("a concept, such as `$Country`"),
            false => Ok(Rows::Spawned),
        }
    }

    fn grid(&mut self) -> Parsed<Rows<'a>> {
        self.expect("(")?;
        let width = self.count("the grid's width")?;
        self.expect(",")?;
        let height = self.count("the grid's height")?;
        if self.peek().text != ")" {
            self.expect(",")?;
        }
        let words = self.comma_separated(")", |parser| parser.name("`square4`, `square8` or `hex`"))?;
        Ok(Rows::Grid { size: [width, height], words })
    }

    fn count(&mut self, what: &str) -> Parsed<i64> {
        match self.peek().text.replace('_', "").parse() {
            Ok(count @ 1..=0x7FFF_FFFF) => {
                self.advance();
                Ok(count)
            }
            _ => self.expected(&format!("{what}, as a whole number from 1")),
        }
    }

    fn period(&mut self) -> Parsed<Period> {
        let count = if self.peek().kind == Kind::Number { self.count("how often")? } else { 1 };
        let Some(unit) = Unit::named(self.peek().text) else {
            return self.expected_one_of("`tick`, `hour`, `day`, `week`, `month` or `year`", &Unit::NAMES);
        };
        self.advance();
        Ok(Period { count, unit })
    }

    fn optional_period(&mut self) -> Parsed<Period> {
        if self.ahead(1).text == "every" {
            self.eat(",");
        }
        if self.eat("every") { self.period() } else { Ok(Period::EVERY_TICK) }
    }

    fn parameters(&mut self) -> Parsed<Vec<Parameter<'a>>> {
        if !self.eat("(") {
            return Ok(Vec::new());
        }
        self.comma_separated(")", |parser| {
            let name = parser.name("a parameter's name")?;
            if !parser.eat(":") {
                return parser.expected(&format!("`:` and a type, as in `{}: int`", name.text));
            }
            Ok(Parameter { name, type_name: parser.type_name()?, is_optional: parser.eat("?") })
        })
    }

    fn function(&mut self, keyword: &str, was: &mut Vec<Name<'a>>) -> Parsed<DeclarationKind<'a>> {
        let parameters = self.parameters()?;
        self.former_names(was)?;
        let has_table = match keyword {
            "route" => self.expect("on").map(|()| true)?,
            "choice" => self.expect("for").map(|()| true)?,
            _ => keyword == "action" && self.eat("for"),
        };
        let table = has_table.then(|| self.name("a table")).transpose()?;
        let mut function = Function { parameters, table, body: Vec::new() };
        if keyword == "choice" {
            let time = self.eat("within").then(|| self.expression()).transpose()?;
            return Ok(DeclarationKind::Choice(function, time, self.braced(Self::option)?));
        } else if keyword != "action" && self.eat("=>") {
            let value = self.line_of_formula();
            function.body.push(Statement { span: value.span, kind: StatementKind::Return(Some(value)) });
        } else if self.peek().text == "{" || keyword == "action" || self.is_past_cursor() {
            function.body = self.block()?;
        } else {
            return self.expected("`=>` and a formula, or `{`");
        }
        Ok(match keyword {
            "func" => DeclarationKind::Function(function),
            "action" => DeclarationKind::Action(function),
            _ => DeclarationKind::Route(function),
        })
    }

    fn option(&mut self) -> Parsed<ChoiceOption<'a>> {
        self.expect("option")?;
        let name = self.name("the option's name")?;
        let weight = self.eat("weight").then(|| self.expression()).transpose()?;
        Ok(ChoiceOption { name, weight, body: self.block()? })
    }

    fn rule(&mut self, was: &mut Vec<Name<'a>>) -> Parsed<Rule<'a>> {
        let when = self.when()?;
        let table = self.clause("for").then(|| self.name("a table")).transpose()?;
        let condition = self.clause("where").then(|| self.expression()).transpose()?;
        let is_before = self.clause("before");
        let beside = (is_before || self.clause("after")).then(|| self.name("a rule")).transpose()?;
        self.former_names(was)?;
        if self.peek().text == "in" && table.is_some() {
            return self.fail(self.here(), "a rule's row has no name; write `for towns`, and use `self`".into());
        } else if self.peek().text != "{" && !self.is_past_cursor() {
            return self.expected_one_of("`{`", &["for", "where", "before", "after"]);
        }
        Ok(Rule { when, table, condition, beside: beside.map(|name| (is_before, name)), body: self.block()? })
    }

    /// Consumes a keyword of a rule's header, such as `where`, which may start a new line.
    fn clause(&mut self, word: &'static str) -> bool {
        if self.peek().kind == Kind::End && self.ahead(1).text == word {
            self.advance();
        }
        self.eat(word)
    }

    fn when(&mut self) -> Parsed<When<'a>> {
        if self.eat("every") {
            return self.period().map(When::Every);
        } else if self.eat("at") {
            return match () {
                () if self.eat("start") => Ok(When::Start),
                () if self.eat("load") => Ok(When::Load),
                () => self.expected_one_of("`start` or `load`", &["start", "load"]),
            };
        } else if !self.eat("on") {
            return self.expected_one_of("when it runs, such as `every day` or `at start`", &["every", "at", "on"]);
        }
        Ok(match () {
            () if self.eat("change") => When::Change(self.name("a column")?),
            () if self.eat("enter") => When::Enter(self.path("a machine and its state, such as `brain.Seek`")?),
            () if self.eat("exit") => When::Exit(self.path("a machine and its state, such as `brain.Seek`")?),
            () if self.eat("arrive") => When::Arrive,
            () if self.eat("stuck") => When::Stuck,
            () if self.eat("spawn") => When::Spawn,
            () if self.eat("remove") => When::Remove,
            () => When::Named(self.path("an event or an action")?),
        })
    }

    fn member(&mut self) -> Parsed<Member<'a>> {
        self.offer(&["stat", "modified by", "machine", "moves by", "replace"]);
        let replaces = self.is_name(1) && self.eat("replace");
        let start = self.here();
        // `stat` and the like are keywords only if a name follows, so a column may have such a name.
        let keyword = if self.is_name(1) { self.peek().text } else { "" };
        let kind = match keyword {
            "" => self.column()?,
            "stat" | "modified" | "machine" | "moves" => {
                self.advance();
                self.keyword_member(keyword)?
            }
            _ => {
                let words = ["stat", "modified", "machine", "moves", "replace"];
                return self.expected_one_of("a column, such as `gold: int` or `tax => people * 2`", &words);
            }
        };
        Ok(Member { replaces, kind, span: self.span_from(start) })
    }

    fn column(&mut self) -> Parsed<MemberKind<'a>> {
        let name = self.name("a column's name")?;
        let type_name = self.eat(":").then(|| self.type_name()).transpose()?;
        if self.eat("=>") {
            return Ok(MemberKind::Derived { name, type_name, formula: self.line_of_formula() });
        }
        let Some(type_name) = type_name else {
            let message = format!("`{0}` needs a type, as in `{0}: int`, or a formula after `=>`", name.text);
            return self.fail(name.span, message);
        };
        let (mut first, mut cascade, mut was) = (None, false, Vec::new());
        loop {
            self.former_names(&mut was)?;
            if first.is_none() && self.eat("=") {
                first = Some(self.line_of_formula());
            } else if !self.eat(",") {
                return Ok(MemberKind::Stored { name, type_name, first, cascade, was });
            } else if self.eat("cascade") {
                cascade = true;
            } else {
                return self.expected_one_of("`cascade` or `was` (a `;` stands between columns)", &["cascade", "was"]);
            }
        }
    }

    fn keyword_member(&mut self, keyword: &str) -> Parsed<MemberKind<'a>> {
        if keyword == "stat" {
            let name = self.take_name();
            self.expect("=>")?;
            let (formula, mut min, mut max) = (self.line_of_formula(), None, None);
            while self.eat(",") {
                match () {
                    () if self.eat("min") => min = Some(self.expression()?),
                    () if self.eat("max") => max = Some(self.expression()?),
                    () => return self.expected_one_of("`min` or `max`", &["min", "max"]),
                }
            }
            return Ok(MemberKind::Stat { name, formula, min, max });
        } else if keyword == "machine" {
            let name = self.take_name();
            self.expect("=")?;
            if self.peek().kind != Kind::Being {
                return self.expected("the being that has the machine, such as `@Forager`");
            }
            return Ok(MemberKind::Machine { name, being: self.take_name(), period: self.optional_period()? });
        }
        self.expect("by")?;
        let mut values = vec![self.expression()?];
        if keyword == "moves" {
            self.expect("at")?;
            return Ok(MemberKind::Moves {
                route: values.remove(0),
                speed: self.expression()?,
                period: self.optional_period()?,
            });
        }
        while self.eat(",") {
            values.push(self.expression()?);
        }
        Ok(MemberKind::ModifiedBy(values, self.eat("when").then(|| self.expression()).transpose()?))
    }
}
