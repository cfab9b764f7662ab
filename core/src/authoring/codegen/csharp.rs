//! Structs for C# 9, which the Unity package and .NET programs read knowledge through.

use std::fmt::Write;

use super::identifiers::{Case, Scope, comment, identifier};
use super::{Field, Model, Shape, csharp_rules};
use crate::knowledge::ConceptId;

/// What every struct inherits. C#'s keywords are in lower case, so no generated name is one.
pub(super) const INHERITED: [&str; 7] =
    ["Equals", "Finalize", "GetHashCode", "GetType", "MemberwiseClone", "ReferenceEquals", "ToString"];

/// A string literal in ASCII, since C# takes more characters than the newline for the end of a line.
pub(super) fn literal(text: &str) -> String {
    let mut quoted = String::from('"');
    for unit in text.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ b' '..=b'~') if !b"\"\\".contains(&byte) => quoted.push(byte.into()),
            _ => _ = write!(quoted, "\\u{unit:04x}"),
        }
    }
    quoted + "\""
}

/// The names of the file's types, which share one namespace.
pub(super) struct Types {
    scope: Scope,
}

impl Types {
    /// A name that is taken gets its role as a suffix, so a being and its concept are `Hero` and `HeroBeing`.
    pub fn claim(&mut self, name: &str, role: &str) -> String {
        let claimed = self.scope.claim(name);
        if claimed == identifier(name, Case::Pascal) { claimed } else { self.scope.claim(&format!("{name} {role}")) }
    }
}

struct Source<'a> {
    model: &'a Model<'a>,
    /// By id, from 1.
    concepts: Vec<String>,
    /// The struct of each aspect and of each field that is one, by its index in the model.
    structs: Vec<Option<String>>,
    /// The struct of each record.
    records: Vec<String>,
    text: String,
}

impl Source<'_> {
    fn concept(&self, ConceptId(id): ConceptId) -> &str {
        &self.concepts[id as usize - 1]
    }

    fn plain_type(&self, shape: &Shape<'_>) -> String {
        match shape {
            Shape::Bool => "bool".into(),
            Shape::Int => "long".into(),
            Shape::Float => "double".into(),
            Shape::Fixed => "global::Keel.Fixed".into(),
            // A mod may add to an enum's values, which a C# enum could not hold.
            Shape::Text | Shape::Enum(_) => "string".into(),
            Shape::Ref(concept) => match concept.and_then(|name| self.model.knowledge.find_concept(name)) {
                Some(concept) => format!("global::Keel.Being<{}>", self.concept(concept)),
                None => "global::Keel.Being".into(),
            },
            Shape::List(items) => {
                format!("global::System.Collections.Generic.IReadOnlyList<{}>", self.plain_type(items))
            }
            Shape::Map(values) => format!("global::Keel.ValueDictionary<{}>", self.plain_type(values)),
            Shape::Record(index) => self.records[*index].clone(),
            Shape::Value | Shape::Struct(_) => "global::Keel.Value".into(),
        }
    }

    fn summary(&self, index: usize) -> String {
        summary(&self.model.fields[index], &self.model.path(index).join("."))
    }

    fn declare(&mut self, summary: &str, attributes: &[String], header: &str, body: &str) {
        let gap = if self.text.is_empty() { "" } else { "\n" };
        _ = writeln!(self.text, "{gap}    /// <summary>{}</summary>", comment(summary));
        for attribute in attributes {
            _ = writeln!(self.text, "    [{attribute}]");
        }
        let body = if body.is_empty() { " { }".to_owned() } else { format!("\n    {{\n{body}    }}") };
        _ = writeln!(self.text, "    public partial struct {header}{body}");
    }

    /// Declares a struct that reads itself. An aspect that is a bare value gets one property, `Value`.
    fn reader(&mut self, index: usize, name: &str) {
        let field = &self.model.fields[index];
        let is_bare = !matches!(field.shape, Shape::Struct(_));
        let members = if let Shape::Struct(inner) = &field.shape { inner.clone() } else { index..index + 1 };
        let properties = members.map(|member| {
            let inner = &self.model.fields[member];
            let own_struct = self.structs[member].clone().filter(|_| !is_bare);
            let ty = own_struct.unwrap_or_else(|| self.plain_type(&inner.shape));
            Property { key: (!is_bare).then_some(inner.name), ty, summary: self.summary(member) }
        });
        let body = reader_body(name, properties);
        let mut attributes = Vec::new();
        if field.parent.is_none() {
            attributes.push("global::Keel.GameAspect".to_owned());
            attributes.extend(data_name(field.name, name));
        }
        self.declare(&self.summary(index), &attributes, &format!("{name} : global::Keel.IValueReader"), &body);
    }

    fn record(&mut self, index: usize) {
        let (record, name) = (&self.model.records[index], &self.records[index]);
        let properties = record.fields.iter().map(|field| Property {
            key: Some(field.name),
            ty: self.plain_type(&field.shape),
            summary: summary(field, field.name),
        });
        let (header, body) = (format!("{name} : global::Keel.IValueReader"), reader_body(name, properties));
        self.declare(&record.label, &[], &header, &body);
    }
}

fn summary(field: &Field<'_>, path: &str) -> String {
    let about = if field.description.is_empty() { path } else { field.description };
    match &field.shape {
        Shape::Enum(values) => format!("{about} (one of {})", values.join(", ")),
        _ => about.to_owned(),
    }
}

/// One property of a struct. One with no key is the whole value.
struct Property<'a> {
    key: Option<&'a str>,
    ty: String,
    summary: String,
}

/// The body of a struct that reads itself.
fn reader_body<'a>(name: &str, members: impl Iterator<Item = Property<'a>>) -> String {
    let mut scope = Scope::new(Case::Pascal, INHERITED.into_iter().chain([name]));
    let (mut properties, mut reads) = (String::new(), String::new());
    for Property { key, ty, summary } in members {
        let property = scope.claim(key.unwrap_or("Value"));
        let found = key.map_or_else(String::new, |key| format!(".Member({})", literal(key)));
        _ = writeln!(properties, "        /// <summary>{}</summary>", comment(&summary));
        _ = writeln!(properties, "        public {ty} {property} {{ get; private set; }}\n");
        _ = writeln!(reads, "            {property} = value{found}.OrEmpty<{ty}>();");
    }
    format!(
        "{properties}        void global::Keel.IValueReader.Read(global::Keel.Value value)\n        {{\n{reads}        }}\n"
    )
}

fn data_name(name: &str, ty: &str) -> Option<String> {
    (name != ty).then(|| format!("global::Keel.DataName({})", literal(name)))
}

/// One file, in the namespace that the model's name gives; dots in that name nest it.
pub fn generate(model: &Model<'_>) -> String {
    let mut namespace: Vec<_> = model.name.split('.').map(|part| identifier(part, Case::Pascal)).collect();
    if namespace == ["Keel"] {
        // Keel's own types must not be declared again.
        namespace.push("Data".to_owned());
    }
    let mut types = Types { scope: Scope::new(Case::Pascal, []) };
    let concepts = model.concepts.iter().map(|name| types.claim(name, "Concept")).collect();
    let mut structs: Vec<_> = model.aspects().map(|at| Some(types.claim(model.fields[at].name, "Aspect"))).collect();
    let beings: Vec<_> = model.beings.iter().map(|name| types.claim(name, "Being")).collect();
    structs.extend((model.aspects().end..model.fields.len()).map(|at| {
        matches!(model.fields[at].shape, Shape::Struct(_)).then(|| types.claim(&model.path(at).join(" "), "Fields"))
    }));

    let records = model.records.iter().map(|record| types.claim(&record.label, "Fields")).collect();

    let mut source = Source { model, concepts, structs: structs.clone(), records, text: String::new() };
    for (name, ty) in model.concepts.iter().zip(source.concepts.clone()) {
        let header = format!("{ty} : global::Keel.IConcept");
        source.declare(&format!("The concept {name}."), data_name(name, &ty).as_slice(), &header, "");
    }
    for (index, name) in structs.iter().enumerate() {
        name.as_ref().inspect(|name| source.reader(index, name));
    }
    (0..model.records.len()).for_each(|index| source.record(index));
    for ((being, name), ty) in model.knowledge.beings().zip(&model.beings).zip(beings) {
        // Beings that are only numbered, as provinces are, come in thousands and are never named in code.
        if name.bytes().all(|letter| letter.is_ascii_digit()) {
            continue;
        }
        let concepts = model.knowledge.concepts_of(being).iter();
        let bases: Vec<_> = concepts.map(|&it| format!("global::Keel.IBelongTo<{}>", source.concept(it))).collect();
        let header = format!("{ty} : {}", bases.join(", "));
        source.declare(&format!("The being {name}."), data_name(name, &ty).as_slice(), &header, "");
    }
    source.text += &csharp_rules::generate(model, &source.concepts, &mut types);
    format!(
        "// <auto-generated>\n// Written by `keel gen csharp`; do not edit. It holds names and no ids, so it survives mods.\n\
         // </auto-generated>\n#nullable disable\n\nnamespace {}\n{{\n{}}}\n",
        namespace.join("."),
        source.text
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::knowledge::Pipeline;

    fn generated(json: &str, name: &str) -> String {
        generate(&Model::new(&Pipeline::build_json(json).unwrap(), name))
    }

    #[test]
    fn a_being_belongs_to_its_concepts_and_a_shared_name_gets_a_role() {
        let code = generated(r#"{"Hero": {"$Hero": {"hero": 1}, "$Player": {}}}"#, "my game.data");
        assert!(code.contains("namespace MyGame.Data\n"), "{code}");
        assert!(code.contains("struct HeroAspect : global::Keel.IValueReader"), "{code}");
        assert!(code.contains("struct HeroBeing : global::Keel.IBelongTo<Hero>, global::Keel.IBelongTo<Player> { }"));
    }

    #[test]
    fn a_numbered_being_gets_no_struct() {
        assert!(!generated(r#"{"17": {"$Province": {}}}"#, "Game").contains("IBelongTo"));
    }

    #[test]
    fn a_name_stays_text() {
        assert_eq!(literal("a\"\\\u{2028}🐉"), r#""a\u0022\u005c\u2028\ud83d\udc09""#);
        assert!(generated("{}", "keel").contains("namespace Keel.Data\n"));
    }
}
