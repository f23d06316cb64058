use std::collections::HashSet;

use super::{Inherited, Lowerer, Never, Shape};
use crate::json::{Member, Node};
use crate::keyword::UNIONS;

impl<'a> Lowerer<'a> {
    /// Turns the first union into a bare `anyOf`, moving everything beside it into the branches.
    pub(super) fn union_or_value(
        &mut self,
        shape: &mut Shape,
        at: &'a Node,
        mut all: Inherited<'a>,
    ) -> Result<(), Never<'a>> {
        // Branches that only restrict an object would each repeat it, optional properties and all.
        if !all.unions.is_empty() && self.branches_only_restrict(&all) {
            for (holder, union) in all.unions.drain(..) {
                self.take_out(shape, holder, union);
            }
        }
        if all.unions.is_empty() {
            return self.value(shape, at, &all.parts);
        }

        let (holder, union) = all.unions.remove(0);
        if union.key == "oneOf" {
            self.check_afterwards(holder, union);
        }
        // Definitions may not stand beside `anyOf`, and only the root can hold them.
        self.keeps_references &= self.depth > 1;
        let written = union.value.items();
        let branches =
            Vec::from_iter(written.iter().filter_map(|branch| self.lower(&[branch], &all).ok()));
        if branches.is_empty() && !written.is_empty() {
            return Err(Never(holder));
        }
        shape.set_branches(branches);
        Ok(())
    }

    /// Whether the parts declare an object, and no branch adds a property to it.
    fn branches_only_restrict(&mut self, all: &Inherited<'a>) -> bool {
        let properties = all.parts.iter().flat_map(|part| part.members_of("properties"));
        let declared: HashSet<&str> = properties.map(|property| property.key.as_str()).collect();
        let is_declared = |property: &Member| declared.contains(property.key.as_str());
        let mut branches = all.unions.iter().flat_map(|(_, union)| union.value.items());
        !declared.is_empty()
            && branches.all(|branch| {
                let parts = self.outline.conjunction(&[branch]);
                self.spend(parts.iter().map(|part| 1 + part.members_of("properties").len()).sum());
                self.note_company(&parts, false);
                self.fuel > 0
                    && parts.iter().all(|part| {
                        part.members_among(&UNIONS).next().is_none()
                            && part.members_of("properties").iter().all(is_declared)
                    })
            })
    }
}
