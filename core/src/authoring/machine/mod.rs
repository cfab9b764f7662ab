//! The edits of a state machine graph editor, made in the text of a data file.
//!
//! They keep every name that the machine's text refers to declared. Baking the machine reports anything else.

mod find;
mod outside;
mod states;
mod transition;
mod transitions;

pub use find::machines_in;
use outside::Outside;
pub use states::State;
pub use transition::{Condition, Influence, OPERATORS, Transition};

use super::document::{Document, JsonPath, View};
use super::json::{Json, Keys};
use crate::base::Result;
use crate::base::names::{hint, same};
use crate::knowledge::Knowledge;
use crate::knowledge::limits::NAME_BYTES;
use crate::refuse;

/// One being's `StateGroup` in a [`Document`]. A refused edit changes nothing.
///
/// Where a call takes the `source` of transitions, none means the machine's own, which start from any state.
#[derive(Debug)]
pub struct MachineEditor<'a> {
    document: &'a mut Document,
    being: String,
    group: JsonPath,
    outside: Outside,
}

impl<'a> MachineEditor<'a> {
    /// Finds a being's machine in a file that was opened with [`Keys::Names`].
    pub fn open(document: &'a mut Document, being: &str) -> Result<Self> {
        require_data_file(document)?;
        let texts = find::beings(document);
        let Some(group) = texts.iter().rev().filter(|text| same(&text.name, being)).find_map(find::Being::machine)
        else {
            let hint = hint(being, machines_in(document).iter().map(String::as_str));
            refuse!(NotFound, "{} gives `{being}` no `{}`{hint}", document.name(), find::ASPECT);
        };
        Ok(Self { document, being: being.to_owned(), group, outside: Outside::default() })
    }

    /// Gives a being, which may be new, a machine of one state inside `concept`.
    pub fn create(document: &'a mut Document, being: &str, concept: &str, first_state: &str) -> Result<Self> {
        require_data_file(document)?;
        [being, concept, first_state].into_iter().try_for_each(check_declared_name)?;
        let concept = format!("${concept}");
        if !find::is_concept(&concept) {
            refuse!(InvalidArgument, "`{concept}` is a directive, and cannot be a concept");
        }
        if machines_in(document).iter().any(|name| same(name, being)) {
            refuse!(AlreadyExists, "{} gives `{being}` a `{}` already", document.name(), find::ASPECT);
        }
        let states = Json::object([(first_state, Json::Object(Vec::new()))]);
        document.transaction(|draft| {
            let known = find::beings(draft).into_iter().rfind(|text| same(&text.name, being)).map(|text| text.path);
            let path = match (known, draft.view(&JsonPath::ROOT).filter(|root| root.is_list())) {
                (Some(path), _) => path,
                (None, None) => JsonPath::ROOT.key(being),
                (None, Some(list)) => {
                    let end = list.entries().len();
                    draft.insert(&JsonPath::ROOT, end, &Json::object([("$key", being.into())]))?;
                    JsonPath::ROOT.index(end)
                }
            };
            // Insert one level at a time, so that each is laid out on its own lines.
            let (concept, empty) = (path.key(&concept), Json::Object(Vec::new()));
            let group = concept.key(find::ASPECT);
            for level in [&JsonPath::ROOT, &path, &concept, &group, &group.key("defaultState"), &group.key("states")] {
                if draft.view(level).is_none() {
                    draft.set(level, &empty)?;
                }
            }
            draft.set(&group, &Json::object([("defaultState", first_state.into()), ("states", states)]))
        })?;
        Self::open(document, being)
    }

    /// Takes in what the being inherits, or has from other files, so that edits can refer to it and add to it.
    ///
    /// The knowledge must know the file by the document's name. It may have been built before the latest edits.
    #[must_use]
    pub fn beside(mut self, knowledge: &Knowledge) -> Self {
        self.outside = Outside::new(knowledge, &self.being, self.document.name());
        self
    }

    /// The path of the `StateGroup`, for edits of its other keys.
    pub fn path(&self) -> &JsonPath {
        &self.group
    }

    fn view(&self, path: &JsonPath) -> Option<View<'_>> {
        self.document.view(path).filter(|view| view.scalar() != Some(&Json::Null))
    }

    /// Makes several edits as one.
    fn edit<T>(&mut self, edit: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let before = self.document.clone();
        edit(self).inspect_err(|_| *self.document = before)
    }
}

fn require_data_file(document: &Document) -> Result<()> {
    if document.keys() != Keys::Names {
        refuse!(InvalidArgument, "{} was not opened as a data file, whose keys are names", document.name());
    }
    Ok(())
}

/// The name under a key. Tools that write every key give an unset one as empty text.
fn name_in<'a>(object: View<'a>, key: &str) -> Option<&'a str> {
    object.get(key)?.scalar()?.as_text().filter(|name| !name.is_empty())
}

fn check_name(name: &str) -> Result<()> {
    if name.len() > NAME_BYTES {
        refuse!(LimitExceeded, "a name has at most {NAME_BYTES} bytes");
    }
    if name.is_empty() || name.contains(char::is_control) {
        refuse!(InvalidArgument, "{name:?} cannot be a name");
    }
    Ok(())
}

/// For a name that becomes a key, where `$` starts a directive.
fn check_declared_name(name: &str) -> Result<()> {
    if name.starts_with('$') {
        refuse!(InvalidArgument, "{name:?} cannot be a name, since `$` starts a directive");
    }
    check_name(name)
}
