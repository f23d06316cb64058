//! Builds what the browser needs and embeds it, so that plain Cargo makes the whole product.

mod embed;
mod scripts;
mod wasm;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

fn main() -> Result<()> {
    let build = Build::from_env()?;
    let mut assets = styles(&build)?;
    let missing = missing(&build)?;
    match &missing {
        Some(fix) if build.release => bail!("a release build needs the browser bundle: {fix}"),
        Some(_) => {}
        None => {
            assets.extend(wasm::bundle(&build)?);
            assets.extend(scripts::bundle(&build)?);
        }
    }
    embed::write(&build, &assets, missing.as_deref())
}

struct Build {
    /// The workspace.
    root: PathBuf,
    out: PathBuf,
    /// `frontend` in Cargo's target folder. Unlike `out`, it outlasts a change of profile or flags.
    cache: PathBuf,
    release: bool,
}

struct Asset {
    name: String,
    bytes: Vec<u8>,
}

impl Build {
    fn from_env() -> Result<Self> {
        let package = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
        // TARGET/PROFILE/build/PACKAGE/out
        let out = PathBuf::from(env::var("OUT_DIR")?);
        let target = out.ancestors().nth(4).context("OUT_DIR is outside the target folder")?;
        Ok(Self {
            root: package.parent().context("the package is outside the workspace")?.to_owned(),
            cache: target.join("frontend"),
            out,
            release: env::var("PROFILE")? == "release",
        })
    }
}

/// Why there can be no bundle, and what to do about it.
fn missing(build: &Build) -> Result<Option<String>> {
    println!("cargo::rerun-if-env-changed=KATACHI_SKIP_BUNDLE");
    if !build.release && env::var("KATACHI_SKIP_BUNDLE").is_ok_and(|value| value == "1") {
        return Ok(Some("KATACHI_SKIP_BUNDLE was set; build again without it".into()));
    }
    // Clippy runs this script apart from the real build, and never runs the binary.
    let wrapper = env::var("RUSTC_WORKSPACE_WRAPPER").unwrap_or_default();
    if !build.release && wrapper.contains("clippy-driver") {
        return Ok(Some("Clippy does not build it".into()));
    }
    let fixes: Vec<_> =
        [wasm::missing()?, scripts::missing(build)?].into_iter().flatten().collect();
    Ok((!fixes.is_empty()).then(|| format!("{}; then build again", fixes.join("; "))))
}

/// The icon, and the style sheets joined into one.
fn styles(build: &Build) -> Result<Vec<Asset>> {
    let folder = build.root.join("style");
    watch(&folder);
    let sheets = files(&folder, "css")?.iter().map(fs::read).collect::<Result<Vec<_>, _>>()?;
    Ok(vec![
        Asset { name: "katachi.css".into(), bytes: sheets.concat() },
        Asset { name: "icon.svg".into(), bytes: fs::read(folder.join("icon.svg"))? },
    ])
}

/// The files of one kind in a folder, by name.
fn files(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| folder.display().to_string())? {
        files.push(entry?.path());
    }
    files.retain(|file| file.extension().is_some_and(|found| found == extension));
    files.sort();
    Ok(files)
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}

/// Runs a command to success, and returns its standard output.
fn run(command: &mut Command) -> Result<Vec<u8>> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(output.stdout)
}
