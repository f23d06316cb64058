//! One file, whose start can be looked at before it is read.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{EUC_JP, Encoding, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use katachi_api::{ImportFormat, message};

use super::limits::{MAX_RECORD_BYTES, RECORD_TOO_LARGE, Unpacking};
use crate::reason::{from_io, refuse};
use crate::text::unix_line_ends;

pub(super) const UNKNOWN_ENCODING: katachi_api::Text = katachi_api::Text {
    en: "it is not UTF-8 text; save the file as UTF-8, or name its encoding",
    ja: "UTF-8 のテキストではありません。UTF-8 で保存し直すか、文字コードを指定してください",
};
const HEAD_BYTES: u64 = 1 << 20;

/// UTF-8, except that bytes of no known encoding pass through, to be refused with their record.
pub(super) type Text<'a> = BufReader<Box<dyn Read + 'a>>;

pub(super) struct Input<'a> {
    /// The path within the folder or archive, with `/` between its parts.
    pub path: String,
    pub head: Vec<u8>,
    pub unpacking: Unpacking,
    rest: Box<dyn Read + 'a>,
    /// The same bytes, when they are on disk already.
    file: Option<File>,
}

impl<'a> Input<'a> {
    pub fn open(path: String, on_disk: &Path) -> io::Result<Self> {
        let file = File::open(on_disk)?;
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Self::packed(path, file);
        }
        let unpacking = Unpacking::default();
        unpacking.add_packed(metadata.len())?;
        Ok(Self { file: Some(file.try_clone()?), ..Self::new(path, file, unpacking)? })
    }

    pub fn packed(path: String, reader: impl Read + 'a) -> io::Result<Self> {
        let unpacking = Unpacking::default();
        Self::new(path, unpacking.packed(reader), unpacking)
    }

    pub fn unpacked(path: String, reader: impl Read + 'a, from: &Unpacking) -> io::Result<Self> {
        Self::new(path, from.unpacked(reader), from.clone())
    }

    fn new(path: String, mut reader: impl Read + 'a, unpacking: Unpacking) -> io::Result<Self> {
        let mut head = Vec::new();
        let rest: Box<dyn Read> = match (&mut reader).take(HEAD_BYTES).read_to_end(&mut head) {
            Ok(_) => Box::new(reader),
            Err(error) if head.is_empty() => return Err(error),
            // The records before a break are read however early it comes.
            Err(error) => Box::new(Broken(error)),
        };
        Ok(Self { path, head, unpacking, rest, file: None })
    }

    /// Takes off one layer of gzip, if there is one.
    pub fn gunzip(self) -> io::Result<Self> {
        if !self.head.starts_with(&[0x1f, 0x8b]) {
            return Ok(self);
        }
        let path = if self.extension() == "gz" { self.stem() } else { &self.path }.to_owned();
        let unpacking = self.unpacking.clone();
        Self::unpacked(path, MultiGzDecoder::new(self.bytes()), &unpacking)
    }

    pub fn extension(&self) -> String {
        extension(&self.path)
    }

    /// The path without its extension.
    pub fn stem(&self) -> &str {
        let extension = Path::new(&self.path).extension().map_or(0, |found| found.len() + 1);
        &self.path[..self.path.len() - extension]
    }

    /// The start as text: good enough to tell formats apart, and no more.
    pub fn sample(&self) -> String {
        let (text, ..) = self.utf16().unwrap_or(UTF_8).decode(&self.head);
        text.trim_start().to_owned()
    }

    /// The encoding to convert from, if any.
    pub fn encoding(
        &self,
        label: Option<&str>,
        format: ImportFormat,
    ) -> io::Result<Option<&'static Encoding>> {
        let encoding = if let Some((marked, _)) = Encoding::for_bom(&self.head) {
            marked
        } else if let Some(label) = label {
            Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
                refuse(message!(
                    "`{label}` is not a known encoding",
                    "`{label}` という文字コードには対応していません"
                ))
            })?
        } else {
            self.utf16().or_else(|| self.legacy_encoding(format)).unwrap_or(UTF_8)
        };
        Ok(Some(encoding).filter(|&encoding| encoding != UTF_8))
    }

    fn utf16(&self) -> Option<&'static Encoding> {
        match self.head[..] {
            [1..=127, 0, 1..=127, 0, ..] => Some(UTF_16LE),
            [0, 1..=127, 0, 1..=127, ..] => Some(UTF_16BE),
            _ => None,
        }
    }

    fn legacy_encoding(&self, format: ImportFormat) -> Option<&'static Encoding> {
        // One damaged record must not turn a whole UTF-8 file into mojibake.
        let (mut sound, mut damaged) = (0, 0);
        for chunk in self.head.utf8_chunks() {
            sound += chunk.valid().bytes().filter(|&byte| byte >= 0xc0).count();
            damaged += usize::from(!chunk.invalid().is_empty());
        }
        let cut_short = usize::from(self.head.len() as u64 == HEAD_BYTES);
        if damaged <= sound.max(cut_short) {
            return None;
        }
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&self.head, cut_short == 0);
        let guess = detector.guess(None, Utf8Detection::Deny);
        // Other guesses are too often wrong on short text. No program writes JSON as Windows-1252.
        let is_json = matches!(format, ImportFormat::Jsonl | ImportFormat::Json);
        let trusted = [SHIFT_JIS, EUC_JP].contains(&guess) || (guess == WINDOWS_1252 && !is_json);
        self.declared_encoding().or(trusted.then_some(guess))
    }

    /// From an XML declaration or a `meta` element.
    fn declared_encoding(&self) -> Option<&'static Encoding> {
        let start = String::from_utf8_lossy(&self.head[..self.head.len().min(1024)]).to_lowercase();
        let markup = start.trim_start().strip_prefix('<')?;
        let (_, rest) = markup.split_once("encoding=").or_else(|| markup.split_once("charset="))?;
        let label = rest.trim_start_matches(['"', '\'']).split(['"', '\'', '>', ' ']).next()?;
        Encoding::for_label_no_replacement(label.as_bytes())
            .filter(|encoding| encoding.output_encoding() != UTF_8)
    }

    pub fn text(self, encoding: Option<&'static Encoding>) -> Text<'a> {
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(encoding).utf8_passthru(true).strip_bom(true);
        BufReader::with_capacity(1 << 18, Box::new(decoder.build(self.bytes())))
    }

    /// For formats that must seek.
    pub fn into_file(mut self) -> io::Result<File> {
        match self.file.take() {
            Some(mut file) => file.rewind().map(|()| file),
            None => spool(self.bytes()),
        }
    }

    fn bytes(self) -> impl Read + 'a {
        Cursor::new(self.head).chain(self.rest)
    }
}

struct Broken(io::Error);

impl Read for Broken {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::new(self.0.kind(), from_io(&self.0)))
    }
}

/// In lower case.
pub(super) fn extension(path: &str) -> String {
    Path::new(path).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(super) fn spool(mut reader: impl Read) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    io::copy(&mut reader, &mut file)?;
    file.rewind()?;
    Ok(file)
}

/// A file that is one record.
pub(super) fn read_document(text: Text) -> io::Result<String> {
    let mut bytes = Vec::new();
    if text.take(MAX_RECORD_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_RECORD_BYTES {
        return Err(refuse(RECORD_TOO_LARGE));
    }
    String::from_utf8(bytes).map(unix_line_ends).map_err(|_| refuse(UNKNOWN_ENCODING))
}
