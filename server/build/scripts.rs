//! The TypeScript half: each file in `frontend/editor/` becomes one script, loaded on demand.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::Result;

use crate::{Asset, Build, file_name, files, run, watch};

const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

pub fn bundle(build: &Build) -> Result<Vec<Asset>> {
    let mut scripts = Vec::new();
    for entry in entries(build)? {
        let modules = install(build)?;
        let bytes = run(Command::new("node")
            .arg(modules.join("esbuild/bin/esbuild"))
            .arg(&entry)
            .args(["--bundle", "--format=esm", "--minify", "--target=es2022"])
            .env("NODE_PATH", &modules))?;
        scripts.push(Asset { name: file_name(&entry.with_extension("js")), bytes });
    }
    Ok(scripts)
}

pub fn missing(build: &Build) -> Result<Option<&'static str>> {
    if entries(build)?.is_empty() || run(Command::new(NPM).arg("--version")).is_ok() {
        return Ok(None);
    }
    // Installing Node changes the PATH, or one of its folders.
    println!("cargo::rerun-if-env-changed=PATH");
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).filter(|folder| folder.is_dir()).for_each(|folder| watch(&folder));
    Ok(Some("Node.js is missing, so install version 20.19 or newer, with npm"))
}

fn entries(build: &Build) -> Result<Vec<PathBuf>> {
    let folder = build.root.join("frontend/editor");
    if folder.exists() { files(&folder, "ts") } else { Ok(Vec::new()) }
}

/// Installs the locked packages outside the checkout, which `cargo install` must leave as it is.
fn install(build: &Build) -> Result<PathBuf> {
    let (lockfile, folder) = (build.root.join("package-lock.json"), build.cache.join("npm"));
    watch(&lockfile);
    let installed = folder.join("installed-lock.json");
    if fs::read(&installed).ok() != Some(fs::read(&lockfile)?) {
        fs::create_dir_all(&folder)?;
        for file in ["package.json", "package-lock.json"] {
            fs::copy(build.root.join(file), folder.join(file))?;
        }
        run(Command::new(NPM)
            .args(["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"])
            .current_dir(&folder))?;
        fs::copy(lockfile, installed)?;
    }
    Ok(folder.join("node_modules"))
}
