use std::cell::OnceCell;
use std::sync::Arc;

use godot::prelude::*;
use keel_core::base::{BeingId, Diagnostics, Fixed, NamedBytes, Result};
use keel_core::knowledge::{ConceptId, FieldId, Kind, Knowledge, Pipeline, Value, limits};
use keel_core::{error, refuse};

use super::values::{to_json, to_variant};
use super::{Sources, log_diagnostics};
use crate::bridge::{Answer, Any, files, floats, ints, strings, text};
use crate::rules::RuleEvents;

/// The game database: beings, which belong to concepts and have aspects made of fields. It never changes.
///
/// A being is given by its id or name, and a field by its id or dotted path, such as `Health.Max`. A read
/// also takes indexes, as in `Loot[0].Item`. Ids are faster, and hold only for this knowledge. `keel gen gdscript`
/// writes typed accessors over these calls.
#[derive(GodotClass)]
#[class(tool, no_init)]
pub struct KeelKnowledge {
    pub(super) knowledge: Arc<Knowledge>,
    rule_events: OnceCell<RuleEvents>,
}

impl KeelKnowledge {
    pub fn wrap(knowledge: Arc<Knowledge>) -> Gd<Self> {
        Gd::from_object(Self { knowledge, rule_events: OnceCell::new() })
    }

    /// Builds, and logs the diagnostics.
    pub fn build(sources: &Sources, strict: bool) -> Result<Gd<Self>> {
        let mut diagnostics = Diagnostics::default();
        let built = sources.build(strict, &mut diagnostics);
        log_diagnostics(&diagnostics);
        Ok(Self::wrap(Arc::new(built?)))
    }

    pub fn shared(&self) -> Arc<Knowledge> {
        Arc::clone(&self.knowledge)
    }

    pub fn rule_events(&self) -> &RuleEvents {
        self.rule_events.get_or_init(|| RuleEvents::of(&self.knowledge))
    }

    pub fn being(&self, being: &Any) -> Result<BeingId> {
        let id = being.id("a being", |name| Ok(self.knowledge.require_being(name)?.0))?;
        counted(id, self.knowledge.being_count(), "being").map(BeingId)
    }

    pub(super) fn field(&self, field: &Any) -> Result<FieldId> {
        let id = field.id("a field", |path| Ok(self.knowledge.require_field_below(FieldId::NONE, path)?.0))?;
        counted(id, self.knowledge.field_count(), "field").map(FieldId)
    }

    fn concept(&self, concept: &Any) -> Result<ConceptId> {
        let id = concept.id("a concept", |name| Ok(self.knowledge.require_concept(name)?.0))?;
        counted(id, self.knowledge.concept_count(), "concept").map(ConceptId)
    }

    /// A path with an index, such as `Loot[0].Item`, has no id.
    fn address(&self, field: &Any) -> Result<Address> {
        let Some(path) = field.as_text() else { return self.field(field).map(Address::Field) };
        match self.knowledge.find_field(&path) {
            Some(field) => Ok(Address::Field(field)),
            None if path.contains('[') => Ok(Address::Path(path)),
            None => self.field(field).map(Address::Field),
        }
    }

    /// A field that no being has is no error here, since a mod may add it.
    fn optional(&self, being: &Any, field: &Any) -> Result<Option<Value<'_>>> {
        let being = self.being(being)?;
        let id = field.id("a field", |path| Ok(self.knowledge.find_field(path).unwrap_or_default().0))?;
        let value = self.knowledge.get(being, FieldId(id));
        match field.as_text().filter(|_| value.is_none()) {
            Some(path) => self.at_path(being, &path),
            None => Ok(value),
        }
    }

    /// Refuses a path that goes into a list without an index, which no data could ever answer.
    fn at_path(&self, being: BeingId, path: &str) -> Result<Option<Value<'_>>> {
        let Some(root) = self.knowledge.being(being).filter(|_| !path.is_empty()) else { return Ok(None) };
        if let Some(value) = root.find(path) {
            return Ok(Some(value));
        }
        for (head, rest) in path.match_indices(['.', '[']).take(limits::DEPTH).map(|(at, _)| path.split_at(at)) {
            let index = rest.strip_prefix('[').and_then(|rest| rest.split_once(']'));
            let is_index = index.is_some_and(|(index, _)| index.parse::<usize>().is_ok());
            if !is_index && root.find(head).is_some_and(|value| value.kind() == Kind::List) {
                refuse!(InvalidArgument, "in `{path}`, `{head}` is a list: go on with an index, as in `{head}[0]`");
            }
        }
        Ok(None)
    }

    fn typed<'a, T>(
        &'a self,
        being: BeingId,
        address: &Address,
        wanted: &str,
        read: fn(Value<'a>) -> Option<T>,
    ) -> Result<T> {
        let name = || self.knowledge.being_name(being).unwrap_or_default();
        let path = || match address {
            Address::Field(field) => self.knowledge.field_path(*field).unwrap_or_default(),
            Address::Path(path) => path.clone(),
        };
        let value = match address {
            Address::Field(field) => self.knowledge.get(being, *field),
            Address::Path(path) => self.at_path(being, path)?,
        };
        let Some(value) = value else { refuse!(NotFound, "`{}` has no `{}`", name(), path()) };
        read(value).ok_or_else(|| error!(WrongType, "`{}.{}` is {}, not {wanted}", name(), path(), value.describe()))
    }

    fn one<'a, T>(&'a self, being: &Any, field: &Any, wanted: &str, read: fn(Value<'a>) -> Option<T>) -> Result<T> {
        self.typed(self.being(being)?, &self.address(field)?, wanted, read)
    }

    fn many<'a, T>(
        &'a self,
        beings: &Any,
        field: &Any,
        wanted: &str,
        read: fn(Value<'a>) -> Option<T>,
    ) -> Result<Vec<T>> {
        let field = self.address(field)?;
        let one = |id| self.typed(BeingId(counted(id, self.knowledge.being_count(), "being")?), &field, wanted, read);
        beings.ids("the beings")?.into_iter().map(one).collect()
    }
}

/// Where a value is in a being.
enum Address {
    Field(FieldId),
    Path(String),
}

fn counted(id: u32, count: u32, what: &str) -> Result<u32> {
    if id == 0 || id > count {
        refuse!(NotFound, "there is no {what} {id}; the knowledge has {count}");
    }
    Ok(id)
}

#[godot_api]
impl KeelKnowledge {
    /// Builds from one path or an array of them: folders, data files or baked files. Returns null, and logs
    /// why, if the data has errors. [KeelPipeline] offers more.
    #[func]
    fn load(sources: Any) -> Answer<Gd<Self>> {
        Ok(Self::build(&Sources::of_paths(sources.texts("the sources")?)?, false)?)
    }

    /// Builds from JSON text, or a `Dictionary` or an `Array` of the same shape.
    #[func]
    fn from_data(data: Any) -> Answer<Gd<Self>> {
        let mut sources = Sources::default();
        sources.add_memory("data".into(), NamedBytes::new("data.json", to_json(&data)?));
        Ok(Self::build(&sources, false)?)
    }

    /// Opens what `bake` gave, without parsing.
    #[func]
    fn from_baked(bytes: PackedByteArray) -> Answer<Gd<Self>> {
        Ok(Self::wrap(Arc::new(Knowledge::open(bytes.as_slice())?)))
    }

    /// The knowledge as one binary file, which is accepted as a source.
    #[func]
    fn bake(&self) -> PackedByteArray {
        self.knowledge.bake().as_slice().into()
    }

    /// Writes `bake` to a file, whole or not at all.
    #[func]
    fn save_baked(&self, path: GString) -> Answer {
        let path = path.to_string();
        let is_data = || files::read_start(&path, 8).is_ok_and(|start| !Knowledge::is_baked(&start));
        if Pipeline::new().wants(files::split(&path).1) && is_data() {
            refuse!(InvalidArgument, "{path} is a data file, so it is not written over");
        }
        Ok(files::write(&path, &self.knowledge.bake())?)
    }

    /// A hash of every being's name, concepts and values. Players with equal hashes have the same game.
    #[func]
    fn get_content_hash(&self) -> i64 {
        self.knowledge.content_hash() as i64
    }

    /// How many beings there are. Their ids run from 1 to this.
    #[func]
    fn get_being_count(&self) -> i64 {
        self.knowledge.being_count().into()
    }

    /// The id of the being with a name in any spelling, or 0.
    #[func]
    fn find_being(&self, name: StringName) -> i64 {
        self.knowledge.find_being(&name.to_string()).unwrap_or_default().0.into()
    }

    /// The id of the field with a dotted path, or 0.
    #[func]
    fn find_field(&self, path: StringName) -> i64 {
        self.knowledge.find_field(&path.to_string()).unwrap_or_default().0.into()
    }

    /// The id of the concept with a name, without its `$`, or 0.
    #[func]
    fn find_concept(&self, name: StringName) -> i64 {
        self.knowledge.find_concept(&name.to_string()).unwrap_or_default().0.into()
    }

    /// A being's name, as it was first spelt.
    #[func]
    fn get_being_name(&self, being: Any) -> Answer<StringName> {
        Ok((&text(self.knowledge.being_name(self.being(&being)?).unwrap_or_default())).into())
    }

    /// A field's dotted path, as it was first spelt.
    #[func]
    fn get_field_path(&self, field: Any) -> Answer<StringName> {
        Ok((&text(self.knowledge.field_path(self.field(&field)?).unwrap_or_default())).into())
    }

    /// The fields directly inside a field, over all beings, or with null the aspects.
    #[func]
    fn get_fields(&self, #[opt(default = Any::default())] parent: Any) -> Answer<PackedInt64Array> {
        let parent = if parent.0.is_nil() { FieldId::NONE } else { self.field(&parent)? };
        let is_inside = |&id: &u32| self.knowledge.field_parent(FieldId(id)).unwrap_or_default() == parent;
        Ok(ints((1..=self.knowledge.field_count()).filter(is_inside)))
    }

    /// The names of all concepts, by id, or of those that a being belongs to.
    #[func]
    fn get_concept_names(&self, #[opt(default = Any::default())] being: Any) -> Answer<PackedStringArray> {
        let concepts: Vec<_> = match being.0.is_nil() {
            true => self.knowledge.concepts().collect(),
            false => self.knowledge.concepts_of(self.being(&being)?).to_vec(),
        };
        Ok(strings(concepts.into_iter().filter_map(|concept| self.knowledge.concept_name(concept))))
    }

    /// The beings of a concept, ascending.
    #[func]
    fn get_members(&self, concept: Any) -> Answer<PackedInt64Array> {
        Ok(ints(self.knowledge.members(self.concept(&concept)?).iter().map(|being| being.0)))
    }

    /// Whether a being belongs to a concept.
    #[func]
    fn is_member(&self, being: Any, concept: Any) -> Answer<bool> {
        Ok(self.knowledge.is_member(self.being(&being)?, self.concept(&concept)?))
    }

    /// The beings that have an aspect, ascending.
    #[func]
    fn get_beings_with(&self, aspect: StringName) -> PackedInt64Array {
        ints(self.knowledge.beings_with(&aspect.to_string()).map(|(being, _)| being.0))
    }

    /// The beings that hold a reference to this one, ascending.
    #[func]
    fn get_referrers(&self, being: Any) -> Answer<PackedInt64Array> {
        Ok(ints(self.knowledge.referrers(self.being(&being)?).iter().map(|being| being.0)))
    }

    /// A copy of all of a being's aspects, by name.
    #[func]
    fn get_aspects(&self, being: Any) -> Answer<VarDictionary> {
        let aspects = self.knowledge.being(self.being(&being)?).map(to_variant);
        Ok(aspects.and_then(|aspects| aspects.try_to().ok()).unwrap_or_default())
    }

    /// Whether a being has a value for a field or an aspect.
    #[func]
    fn has_value(&self, being: Any, field: Any) -> Answer<bool> {
        Ok(self.optional(&being, &field)?.is_some())
    }

    /// A value of any type, or `default` if the being has none. A list is an `Array`, an object a `Dictionary`,
    /// and a reference the being's name as a `StringName`.
    #[func]
    fn get_value(&self, being: Any, field: Any, #[opt(default = Any::default())] default: Any) -> Answer<Variant> {
        Ok(self.optional(&being, &field)?.map_or(default.0, to_variant))
    }

    /// A whole number. Like the other typed reads, it refuses a value that is missing or of another type.
    #[func]
    fn get_int(&self, being: Any, field: Any) -> Answer<i64> {
        Ok(self.one(&being, &field, "a whole number", Value::as_int)?)
    }

    /// Any number.
    #[func]
    fn get_float(&self, being: Any, field: Any) -> Answer<f64> {
        Ok(self.one(&being, &field, "a number", Value::as_float)?)
    }

    /// Any number, as the nearest in fixed point.
    #[func]
    fn get_fixed(&self, being: Any, field: Any) -> Answer<f64> {
        Ok(self.one(&being, &field, "a fixed-point number", Value::as_fixed)?.to_f64())
    }

    /// As `get_fixed`, in the bits of [KeelFixed].
    #[func]
    fn get_bits(&self, being: Any, field: Any) -> Answer<i64> {
        Ok(self.one(&being, &field, "a fixed-point number", Value::as_fixed)?.to_bits())
    }

    /// True or false.
    #[func]
    fn get_bool(&self, being: Any, field: Any) -> Answer<bool> {
        Ok(self.one(&being, &field, "true or false", Value::as_bool)?)
    }

    /// Text, one of an enum's values, or the name that a reference stands for.
    #[func]
    fn get_string(&self, being: Any, field: Any) -> Answer<GString> {
        Ok(text(self.one(&being, &field, "text", Value::as_text)?))
    }

    /// The id of the being that a reference names, or 0 if it dangles.
    #[func]
    fn get_ref(&self, being: Any, field: Any) -> Answer<i64> {
        Ok(self.one(&being, &field, "a reference", Value::as_being)?.0.into())
    }

    /// `get_int` for some beings, given by id.
    #[func]
    fn read_ints(&self, field: Any, beings: Any) -> Answer<PackedInt64Array> {
        Ok(ints(self.many(&beings, &field, "a whole number", Value::as_int)?))
    }

    /// `get_float` for some beings, given by id.
    #[func]
    fn read_floats(&self, field: Any, beings: Any) -> Answer<PackedFloat64Array> {
        Ok(self.many(&beings, &field, "a number", Value::as_float)?.as_slice().into())
    }

    /// `get_fixed` for some beings, given by id.
    #[func]
    fn read_fixed(&self, field: Any, beings: Any) -> Answer<PackedFloat64Array> {
        Ok(floats(self.many(&beings, &field, "a fixed-point number", Value::as_fixed)?))
    }

    /// `get_bits` for some beings, given by id.
    #[func]
    fn read_bits(&self, field: Any, beings: Any) -> Answer<PackedInt64Array> {
        Ok(ints(self.many(&beings, &field, "a fixed-point number", Value::as_fixed)?.into_iter().map(Fixed::to_bits)))
    }
}
