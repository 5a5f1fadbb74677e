//! The fields that the form shows for each kind of work.

use super::key::Group;
use super::{FormField, FormSection, Key, Scope, Workflow};

impl Workflow {
    /// The fields of one section, in their order. Internal to Elomill.
    #[doc(hidden)]
    pub fn form_fields(self, scope: Scope, section: FormSection) -> Vec<(&'static Key, FormField)> {
        // Without a base of its own, what is given for both sides says the same.
        let has_base = Key::find("base").is_ok_and(|base| self.takes(base));
        let keys = scope
            .keys()
            .filter(|key| self.takes(key) && (has_base || key.group != Group::DevTerms));
        let fields = keys.filter_map(|key| Some((key, key.field?)));
        let mut fields: Vec<_> = fields.filter(|(_, it)| it.section == section).collect();
        fields.sort_by_key(|(_, field)| field.rank);
        fields
    }
}
