//! A task as a folder of files, so that it can live in git.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use katachi_api::TaskSource;

use crate::read_text;

#[derive(Debug, thiserror::Error)]
#[error("{}: {reason}", path.display())]
pub struct FolderError {
    path: PathBuf,
    reason: String,
}

pub fn read_task_folder(folder: &Path) -> Result<TaskSource, FolderError> {
    let read = |path: &Path| read_text(path).map_err(at(path));
    let settings = folder.join("task.toml");
    let mut references = BTreeMap::new();
    for (name, path) in reference_files(folder)? {
        references.insert(name, read(&path)?);
    }
    Ok(TaskSource {
        settings: toml::from_str(&read(&settings)?).map_err(at(&settings))?,
        system: read(&folder.join("system.md"))?,
        user: read(&folder.join("user.md"))?,
        schema: read(&folder.join("schema.json"))?,
        references,
    })
}

/// Makes the folder hold this version. Unless `overwrite` is set, it refuses to replace or remove
/// anything that differs, since that may be work that was never pushed.
pub fn write_task_folder(
    folder: &Path,
    source: &TaskSource,
    overwrite: bool,
) -> Result<(), FolderError> {
    let settings_path = folder.join("task.toml");
    // An equal task.toml is left alone, so that its comments survive.
    let settings = match read_text(&settings_path) {
        Ok(text) if toml::from_str(&text).as_ref() == Ok(&source.settings) => text,
        _ => toml::to_string(&source.settings).map_err(at(&settings_path))?,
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
