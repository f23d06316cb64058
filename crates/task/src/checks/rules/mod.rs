//! One check to a file.

mod copied;
mod cut_off;
mod empty_list;
mod glossary;
mod half_width_kana;
mod leaked_markup;
mod length_mismatch;
mod not_in_reference;
mod number_mismatch;
mod politeness;
mod refusal;
mod repetition;
mod sentence_length;
mod unsupported_name;
mod unsupported_number;
mod wrong_language;

use katachi_api::Check;

pub(super) use self::glossary::Glossary;
pub(super) use self::not_in_reference::Column;
use super::flags::Flags;
use super::subject::Subject;

pub(super) type Rule = (Check, fn(&Subject, &mut Flags));

/// Gravest first.
pub(super) const RULES: [Rule; 16] = [
    (Check::EmptyList, empty_list::find),
    (Check::Refusal, refusal::find),
    (Check::WrongLanguage, wrong_language::find),
    (Check::Copied, copied::find),
    (Check::Repetition, repetition::find),
    (Check::LeakedMarkup, leaked_markup::find),
    (Check::CutOff, cut_off::find),
    (Check::LengthMismatch, length_mismatch::find),
    (Check::NumberMismatch, number_mismatch::find),
    (Check::UnsupportedNumber, unsupported_number::find),
    (Check::UnsupportedName, unsupported_name::find),
    (Check::NotInReference, not_in_reference::find),
    (Check::Glossary, glossary::find),
    (Check::Politeness, politeness::find),
    (Check::SentenceLength, sentence_length::find),
    (Check::HalfWidthKana, half_width_kana::find),
];
