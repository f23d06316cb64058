//! Opening folders and archives down to single files.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs::SHIFT_JIS;
use katachi_api::{ImportFormat, Message, Place, Rejection, SkipKind, message};
use unicode_normalization::UnicodeNormalization;
use walkdir::WalkDir;
use zip::ZipArchive;

use super::input::{Input, extension};
use super::limits::Unpacking;
use super::sink::{Sink, Stop};
use super::{Outcome, formats};
use crate::reason::from_library;

const MAX_ARCHIVE_FILES: usize = 500_000;
/// What tools keep beside the content. Hidden files and folders are passed over too.
const NOT_CONTENT: [&str; 5] = ["__MACOSX", "node_modules", "_site", "_layouts", "_includes"];

pub enum Source<'a> {
    /// A file or a folder.
    Path(PathBuf),
    /// The name's extension helps to tell the format.
    Stream { name: String, reader: Box<dyn Read + Send + 'a> },
}

impl<'a> Source<'a> {
    pub fn stream(name: impl Into<String>, reader: impl Read + Send + 'a) -> Self {
        Self::Stream { name: name.into(), reader: Box::new(reader) }
    }

    /// What messages call it.
    pub fn name(&self) -> String {
        match self {
            Self::Path(path) => path.display().to_string(),
            Self::Stream { name, .. } => name.clone(),
        }
    }

    pub(super) fn rejection(&self, reason: Message) -> Rejection {
        Rejection::new(whole(&self.name()), reason)
    }

    pub(super) fn read(self, sink: &mut Sink) -> Result<(), Rejection> {
        let file = self.name();
        match self.open(&file, sink) {
            Ok(()) | Err(Stop::Enough) => Ok(()),
            Err(Stop::Unreadable { position, reason }) => {
                Err(Rejection::new(Place { file, position }, reason))
            }
        }
    }

    fn open(self, name: &str, sink: &mut Sink) -> Result<(), Stop> {
        let input = match self {
            Self::Path(path) if path.is_dir() => return read_folder(&path, sink),
            Self::Path(path) => Input::open(own_path(&std::path::absolute(&path)?), &path)?,
            Self::Stream { name, reader } => Input::packed(name.nfc().collect(), reader)?,
        };
        read_file(name, input, Within::Nothing, sink)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    Nothing,
    Folder,
    Archive,
}

/// The path of a file imported alone. `index.md` needs its folder to tell it from all the others.
fn own_path(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_generic = matches!(stem.split('.').next(), Some("index" | "_index" | "readme"));
    let outside = path.ancestors().nth(if is_generic { 2 } else { 1 });
    relative_path(path, outside.unwrap_or(Path::new("")))
}

/// The same on every system: with `/`, and with the accents that macOS splits off put back.
fn relative_path(path: &Path, folder: &Path) -> String {
    let parts = path.strip_prefix(folder).unwrap_or(path).iter();
    parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/").nfc().collect()
}

fn is_content(name: &str) -> bool {
    !name.starts_with('.') && !name.starts_with("~$") && !NOT_CONTENT.contains(&name)
}

fn read_file(name: &str, input: Input, within: Within, sink: &mut Sink) -> Result<(), Stop> {
    let input = input.gunzip()?;
    let is_workbook =
        input.extension() == "xlsx" || sink.options.format == Some(ImportFormat::Xlsx);
    if input.head.starts_with(b"PK\x03\x04") && !is_workbook {
        if within == Within::Archive {
            return Err(Stop::because(message!(
                "it is an archive inside an archive; unpack the outer one",
                "アーカイブの中にあるアーカイブです。外側のアーカイブを展開してください"
            )));
        }
        let unpacking = input.unpacking.clone();
        return read_archive(name, input.into_file()?, &unpacking, sink);
    }
    let sample = input.sample();
    if sample.is_empty() && input.head.len() < 1024 {
        return match within {
            Within::Nothing => Err(Stop::because(message!("it is empty", "ファイルが空です"))),
            _ => sink.deliver(whole(name), Outcome::Skipped(SkipKind::Empty)),
        };
    }
    let format = formats::choose(sink.options.format, &input.extension(), &sample)?;
    sink.start_file(name, format);
    (format.read)(input, sink)
}

fn read_folder(folder: &Path, sink: &mut Sink) -> Result<(), Stop> {
    let entries = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|entry| is_content(&entry.file_name().to_string_lossy())) {
        match entry {
            Ok(entry) if entry.path().is_file() => {
                let name = entry.path().display().to_string();
                read_member(&name, sink, |sink| {
                    let input = Input::open(relative_path(entry.path(), folder), entry.path())?;
                    read_file(&name, input, Within::Folder, sink)
                })?;
            }
            Ok(_) => {}
            Err(error) => {
                let name = error.path().unwrap_or(folder).display().to_string();
                sink.deliver(whole(&name), Outcome::Rejected(from_library(error)))?;
            }
        }
    }
    Ok(())
}

fn read_archive(
    name: &str,
    file: File,
    unpacking: &Unpacking,
    sink: &mut Sink,
) -> Result<(), Stop> {
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(Stop::in_library)?;
    if archive.index_for_name("xl/workbook.xml").is_some() {
        sink.start_file(name, &formats::xlsx::FORMAT);
        return formats::xlsx::read_workbook(archive.into_inner().into_inner(), unpacking, sink);
    }
    if archive.len() > MAX_ARCHIVE_FILES {
        return Err(Stop::because(message!(
            "it is over the limit of 500,000 files",
            "ファイルの数が上限の500,000を超えています"
        )));
    }
    let mut members = Vec::new();
    for index in 0..archive.len() {
        let member = archive.by_index_raw(index).map_err(Stop::in_library)?;
        let path = member_path(member.name_raw());
        if member.is_file() && path.split('/').all(is_content) {
            members.push((path, index));
        }
    }
    members.sort_by(|(a, _), (b, _)| a.split('/').cmp(b.split('/')));

    // A zipped folder gives the same ids as the folder.
    let top = members.first().and_then(|(path, _)| path.split_inclusive('/').next());
    let is_shared = |top: &&str| members.iter().all(|(path, _)| path.starts_with(top));
    let top = top.filter(|top| top.ends_with('/')).filter(is_shared).unwrap_or_default();
    for (path, index) in &members {
        let name = format!("{name}/{path}");
        read_member(&name, sink, |sink| {
            let member = archive.by_index(*index).map_err(Stop::in_library)?;
            let input = Input::unpacked(path[top.len()..].into(), member, unpacking)?;
            read_file(&name, input, Within::Archive, sink)
        })?;
        unpacking.check()?;
    }
    Ok(())
}

/// Japanese Windows writes the names in an archive as Shift_JIS, without saying so.
fn member_path(raw: &[u8]) -> String {
    let path = str::from_utf8(raw).map_or_else(|_| SHIFT_JIS.decode(raw).0, Into::into);
    path.replace('\\', "/").trim_start_matches("./").nfc().collect()
}

/// One file among several, whose failure does not sink the others.
fn read_member(
    name: &str,
    sink: &mut Sink,
    read: impl FnOnce(&mut Sink) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let extension = extension(name.strip_suffix(".gz").unwrap_or(name));
    if extension != "zip" && !formats::has_extension(sink.options.format, &extension) {
        return sink.deliver(whole(name), Outcome::Skipped(SkipKind::Attachment));
    }
    match read(sink) {
        Err(Stop::Unreadable { position, reason }) => {
            sink.deliver(Place { file: name.into(), position }, Outcome::Rejected(reason))
        }
        other => other,
    }
}

fn whole(file: &str) -> Place {
    Place { file: file.into(), position: None }
}
