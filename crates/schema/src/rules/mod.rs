//! One file for each rule: what it is, what it says, how it finds it and how it is fixed.

mod context;
mod findings;

mod all_of_ref;
mod array_constraint;
mod complex_enum;
mod conditional;
mod dangling_ref;
mod duplicate_key;
mod empty_object;
mod empty_range;
mod endless_ref;
mod enum_type;
mod external_ref;
mod free_form_value;
mod full_width_punctuation;
mod hollow_list;
mod hollow_text;
mod indirect_ref;
mod invalid_json;
mod invalid_keyword;
mod json_extension;
mod large_grammar;
mod lowered_too_large;
mod map;
mod missing_type;
mod nullable_keyword;
mod number_bounds;
mod object_constraint;
mod one_of;
mod open_object;
mod python_literal;
mod reasoning_field;
mod recursive_ref;
mod ref_siblings;
mod reference_blow_up;
mod root_not_object;
mod string_length;
mod too_large;
mod too_many_optional;
mod too_many_unions;
mod tool_property_name;
mod tuple;
mod undeclared_required;
mod union_siblings;
mod unknown_keyword;
mod unsatisfiable;
mod unsupported_format;
mod unsupported_pattern;
mod unused_definition;
mod wrapped_schema;

use serde::{Deserialize, Serialize};

pub(crate) use self::context::{Schema, Subset};
pub(crate) use self::findings::Findings;
pub(crate) use self::wrapped_schema::unwrapped;
use crate::json::{Document, Node};
use crate::{Finding, Severity, Text};

/// Every rule, in the order of the reference.
pub fn rules() -> &'static [Rule] {
    &[
        invalid_json::RULE,
        python_literal::RULE,
        full_width_punctuation::RULE,
        json_extension::RULE,
        duplicate_key::RULE,
        too_large::RULE,
        wrapped_schema::RULE,
        invalid_keyword::RULE,
        empty_range::RULE,
        dangling_ref::RULE,
        external_ref::RULE,
        endless_ref::RULE,
        reference_blow_up::RULE,
        recursive_ref::RULE,
        map::RULE,
        free_form_value::RULE,
        undeclared_required::RULE,
        unsatisfiable::RULE,
        lowered_too_large::RULE,
        too_many_unions::RULE,
        too_many_optional::RULE,
        tool_property_name::RULE,
        open_object::RULE,
        missing_type::RULE,
        number_bounds::RULE,
        array_constraint::RULE,
        object_constraint::RULE,
        conditional::RULE,
        tuple::RULE,
        one_of::RULE,
        union_siblings::RULE,
        all_of_ref::RULE,
        indirect_ref::RULE,
        enum_type::RULE,
        complex_enum::RULE,
        unsupported_format::RULE,
        unsupported_pattern::RULE,
        root_not_object::RULE,
        string_length::RULE,
        hollow_text::RULE,
        hollow_list::RULE,
        empty_object::RULE,
        nullable_keyword::RULE,
        ref_siblings::RULE,
        unknown_keyword::RULE,
        unused_definition::RULE,
        reasoning_field::RULE,
        large_grammar::RULE,
    ]
}

#[derive(Debug, Clone, Serialize)]
pub struct Rule {
    pub name: &'static str,
    /// The severity of its findings. Where one can have another, the explanation says so.
    pub severity: Severity,
    pub basis: Basis,
    pub title: Text,
    pub explanation: Text,
    /// A schema that the rule reports.
    pub before: &'static str,
    /// One for the same purpose that it does not.
    pub after: &'static str,
    #[serde(skip)]
    check: Check,
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// How we know that a rule is true.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// From a guide or a specification, or a limit of our own.
    Documented,
    /// From public reports of live calls.
    Observed,
}

/// A rule's search, by what it needs to see.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Check {
    Text(fn(&str, &Document, &mut Findings)),
    /// Holds for any JSON Schema, whichever way it reaches the model.
    Schema(fn(&Schema, &mut Findings)),
    /// Holds only where Bedrock compiles the schema.
    Subset(fn(&Subset, &mut Findings)),
}

/// Offers each rule's check to `call`, and gathers what they report.
pub(crate) fn run(root: &Node, call: impl Fn(Check, &mut Findings)) -> Vec<Finding> {
    let mut all = Vec::new();
    for rule in rules() {
        call(rule.check, &mut Findings::new(rule, root, &mut all));
    }
    all
}

/// What nearly every rule uses.
mod prelude {
    pub(super) use super::findings::head;
    pub(super) use super::{Basis, Check, Findings, Rule, Schema, Subset};
    pub(super) use crate::json::{Document, Member, Node};
    pub(super) use crate::keyword::{self, keywords};
    pub(super) use crate::message::quoted;
    pub(super) use crate::{Edit, Fix, Severity, Text, message};
}
