//! The parts of a spec that can be changed after submission. None of them affects a game.

use std::mem;
use std::num::NonZeroU32;

use elomill_proto::Invalid;
use elomill_proto::validate::line;

use crate::{FrozenSpec, checked_notes};

/// What to change. `None` leaves a setting as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the setting of that name")]
pub struct Edit {
    pub name: Option<String>,
    pub notes: Option<String>,
    pub weight: Option<NonZeroU32>,
    pub priority: Option<i32>,
}

impl Edit {
    /// Tidies the texts, and refuses those that a spec cannot hold.
    pub fn checked(self) -> Result<Self, Invalid> {
        if self == Self::default() {
            return Err(Invalid::new("change", "give a name, notes or a weight"));
        }
        let name = |text: String| match text.trim() {
            "" => Err(Invalid::new("name", "it is empty")),
            text => line("name", text.to_owned()),
        };
        Ok(Self {
            name: self.name.map(name).transpose()?,
            notes: self.notes.as_deref().map(checked_notes).transpose()?,
            ..self
        })
    }

    /// Changes `spec`, and gives each difference in words.
    pub fn apply(&self, spec: &mut FrozenSpec) -> Vec<String> {
        fn set<T: Clone + PartialEq>(slot: &mut T, new: Option<&T>) -> Option<(T, T)> {
            let new = new.filter(|new| *new != slot)?;
            Some((mem::replace(slot, new.clone()), new.clone()))
        }
        let changes = [
            set(&mut spec.name, self.name.as_ref())
                .map(|(old, new)| format!("the name from {old:?} to {new:?}")),
            set(&mut spec.frozen.notes, self.notes.as_ref()).map(|_| "the notes".to_owned()),
            set(&mut spec.weight, self.weight.as_ref())
                .map(|(old, new)| format!("the weight from {old} to {new}")),
            set(&mut spec.priority, self.priority.as_ref())
                .map(|(old, new)| format!("the priority from {old} to {new}")),
        ];
        changes.into_iter().flatten().collect()
    }
}
