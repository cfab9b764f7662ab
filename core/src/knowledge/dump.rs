//! A whole knowledge as JSON.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::{Knowledge, Value};
use crate::base::BeingId;

struct Being<'a>(&'a Knowledge, BeingId);

impl Serialize for Being<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut object = out.serialize_map(None)?;
        object.serialize_entry("$concepts", self.0.sorted_concept_names(self.1).as_slice())?;
        for (name, aspect) in self.0.being(self.1).into_iter().flat_map(Value::entries) {
            object.serialize_entry(name, &aspect)?;
        }
        object.end()
    }
}

/// An object of beings, each with its `$concepts` and aspects. It is a valid data file itself.
impl Serialize for Knowledge {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.being_names().zip(self.beings().map(|being| Being(self, being))))
    }
}

impl Knowledge {
    /// The names of a being's concepts, in byte order.
    pub(super) fn sorted_concept_names(&self, being: BeingId) -> smallvec::SmallVec<[&str; 8]> {
        let names = self.concepts_of(being).iter().filter_map(|&concept| self.concept_name(concept));
        let mut names: smallvec::SmallVec<_> = names.collect();
        names.sort_unstable();
        names
    }
}
