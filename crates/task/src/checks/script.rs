//! What a single character tells about the language of a text.

use std::sync::LazyLock;

use encoding_rs::{Encoding, GBK, SHIFT_JIS};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Script {
    /// Letters and digits of ASCII in either width, and accented letters.
    Latin,
    Kana,
    Han,
    /// Hangul, Cyrillic, Arabic, Thai and the like. Greek is left out, for its use in formulas.
    Foreign,
    /// Space, punctuation and symbols.
    None,
}

impl Script {
    pub fn of(character: char) -> Self {
        if character.is_ascii() {
            return if character.is_ascii_alphanumeric() { Self::Latin } else { Self::None };
        }
        match character {
            'ぁ'..='ゖ' | 'ァ'..='ヺ' | 'ー' | 'ｦ'..='ﾟ' => Self::Kana,
            '一'..='\u{9fff}' | '々' | '〇' | '\u{20000}'..='\u{2ffff}' => Self::Han,
            '０'..='９' | 'Ａ'..='Ｚ' | 'ａ'..='ｚ' | 'À'..='Ö' | 'Ø'..='ö' | 'ø'..='ɏ' => {
                Self::Latin
            }
            '\u{400}'..='\u{11ff}' | '가'..='힣' => Self::Foreign,
            _ => Self::None,
        }
    }

    pub fn is_japanese(self) -> bool {
        matches!(self, Self::Kana | Self::Han)
    }
}

/// Turns full-width ASCII into ASCII.
pub(super) fn narrow(character: char) -> char {
    match character {
        '！'..='～' => char::from((u32::from(character) - 0xFEE0) as u8),
        '　' => ' ',
        _ => character,
    }
}

/// Whether the everyday character set of Chinese has it (GB 2312) and that of Japanese does not.
pub(super) fn is_chinese_only(character: char) -> bool {
    static BY_CODE_POINT: LazyLock<Vec<bool>> = LazyLock::new(|| {
        let mut table = vec![false; 0x1_0000];
        let mut mark = |encoding: &'static Encoding, leads, first_trail: u8, chinese| {
            let codes = |lead| (first_trail..=0xFE).flat_map(move |trail| [lead, trail, b' ']);
            let bytes: Vec<u8> = Iterator::flat_map(leads, codes).collect();
            let (decoded, _) = encoding.decode_without_bom_handling(&bytes);
            for han in decoded.chars().filter(|han| ('一'..='\u{9fff}').contains(han)) {
                table[han as usize] = chinese;
            }
        };
        mark(GBK, 0xB0..=0xF7, 0xA1, true);
        mark(SHIFT_JIS, 0x88..=0xFC, 0x40, false);
        table
    });
    BY_CODE_POINT.get(character as usize) == Some(&true)
}
