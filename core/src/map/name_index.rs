//! Finds the first item that has a name, where several may share it.

use crate::base::names::{Candidates, NameTable};

#[derive(Clone, Debug, Default)]
pub(super) struct NameIndex {
    names: NameTable,
    /// By name, the index of the first item that has it.
    first: Vec<usize>,
    count: usize,
}

impl NameIndex {
    /// Adds the name of the next item.
    pub fn push(&mut self, name: &str) {
        if self.names.intern(name).1 {
            self.first.push(self.count);
        }
        self.count += 1;
    }

    pub fn candidates(&self) -> Candidates {
        self.names.candidates()
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.names.find(name).map(|index| self.first[index as usize])
    }
}

impl<'a> FromIterator<&'a str> for NameIndex {
    fn from_iter<I: IntoIterator<Item = &'a str>>(names: I) -> Self {
        let mut index = Self::default();
        names.into_iter().for_each(|name| index.push(name));
        index
    }
}
