//! A task as a folder of files, so that it can live in git.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use katachi_api::{Checks, TaskSettings, TaskSource};
use serde::{Deserialize, Serialize};

use crate::read_text;

#[derive(Debug, thiserror::Error)]
#[error("{}: {reason}", path.display())]
pub struct FolderError {
    path: PathBuf,
    reason: String,
}

/// The version, and the checks if `task.toml` has a table of them.
pub fn read_task_folder(folder: &Path) -> Result<(TaskSource, Option<Checks>), FolderError> {
    let read = |path: &Path| read_text(path).map_err(at(path));
    let settings = folder.join("task.toml");
    let mut references = BTreeMap::new();
    for (name, path) in reference_files(folder)? {
        references.insert(name, read(&path)?);
    }
    let (settings, checks) = parse_settings(&read(&settings)?).map_err(at(&settings))?;
    let source = TaskSource {
        settings,
        system: read(&folder.join("system.md"))?,
        user: read(&folder.join("user.md"))?,
        schema: read(&folder.join("schema.json"))?,
        references,
    };
    Ok((source, checks))
}

#[derive(Serialize, Deserialize)]
struct ChecksTable {
    checks: Option<Checks>,
}

/// Each half is read from the text itself, so that its errors name their lines.
fn parse_settings(text: &str) -> Result<(TaskSettings, Option<Checks>), toml::de::Error> {
    let ChecksTable { checks } = toml::from_str(text)?;
    let mut table = toml::de::DeTable::parse(text)?;
    table.get_mut().remove("checks");
    let settings = TaskSettings::deserialize(toml::Deserializer::from(table));
    let settings = settings.map_err(|mut error| {
        error.set_input(Some(text));
        error
    });
    Ok((settings?, checks))
}

fn write_settings(settings: &TaskSettings, checks: &Checks) -> Result<String, toml::ser::Error> {
    let mut text = toml::to_string(settings)?;
    if !checks.is_default() {
        text =
            format!("{text}\n{}", toml::to_string(&ChecksTable { checks: Some(checks.clone()) })?);
    }
    Ok(text)
}

/// Makes the folder hold this version. Unless `overwrite` is set, it refuses to replace or remove
/// anything that differs, since that may be work that was never pushed.
pub fn write_task_folder(
    folder: &Path,
    source: &TaskSource,
    checks: &Checks,
    overwrite: bool,
) -> Result<(), FolderError> {
    let settings_path = folder.join("task.toml");
    // An equal task.toml is left alone, so that its comments survive.
    let is_equal = |(settings, found): (_, Option<Checks>)| {
        settings == source.settings && found.unwrap_or_default() == *checks
    };
    let settings = match read_text(&settings_path) {
        Ok(text) if parse_settings(&text).is_ok_and(is_equal) => text,
        _ => write_settings(&source.settings, checks).map_err(at(&settings_path))?,
    };
    let references = folder.join("references");
    let mut files = vec![
        (settings_path, &settings),
        (folder.join("system.md"), &source.system),
        (folder.join("user.md"), &source.user),
        (folder.join("schema.json"), &source.schema),
    ];
    files.extend(source.references.iter().map(|(name, text)| (references.join(name), text)));
    files.retain(|(path, text)| read_text(path).ok().as_ref() != Some(text));
    let mut surplus = reference_files(folder)?;
    surplus.retain(|name, _| !source.references.contains_key(name));

    let mut lost = files.iter().map(|(path, _)| path).chain(surplus.values());
    if !overwrite && let Some(path) = lost.find(|path| path.exists()) {
        return Err(at(path)("it differs from this version; add --force to replace it"));
    }
    let innermost = if source.references.is_empty() { folder } else { &references };
    fs::create_dir_all(innermost).map_err(at(innermost))?;
    files.iter().try_for_each(|(path, text)| fs::write(path, text).map_err(at(path)))?;
    surplus.values().try_for_each(|path| fs::remove_file(path).map_err(at(path)))
}

/// The files in `references/` by name, less what file managers and editors leave there.
fn reference_files(folder: &Path) -> Result<BTreeMap<String, PathBuf>, FolderError> {
    let references = folder.join("references");
    let mut files = BTreeMap::new();
    if references.exists() {
        for entry in fs::read_dir(&references).map_err(at(&references))? {
            let entry = entry.map_err(at(&references))?;
            let name = entry.file_name().to_string_lossy().into_owned();
            let litter = name.starts_with(['.', '~'])
                || name.ends_with('~')
                || ["Thumbs.db", "desktop.ini"].contains(&name.as_str());
            if !litter {
                files.insert(name, entry.path());
            }
        }
    }
    Ok(files)
}

fn at<E: ToString>(path: &Path) -> impl FnOnce(E) -> FolderError {
    move |cause| FolderError { path: path.to_owned(), reason: cause.to_string() }
}
