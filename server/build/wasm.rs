//! The Rust half of the browser bundle.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, anyhow};
use wasm_bindgen_cli_support::Bindgen;

use crate::{Asset, Build, file_name, run, watch};

const TARGET: &str = "wasm32-unknown-unknown";

/// All that the Wasm is made from. An edit anywhere else does not rebuild it.
const SOURCES: &[&str] =
    &["Cargo.lock", "Cargo.toml", "app", "crates/api/src", "crates/schema/src", "frontend"];

pub fn bundle(build: &Build) -> Result<Vec<Asset>> {
    SOURCES.iter().for_each(|source| watch(&build.root.join(source)));
    let (profile, folder) =
        if build.release { ("wasm-release", "wasm-release") } else { ("dev", "debug") };
    run(Command::new(env::var("CARGO")?)
        .args(["build", "--target", TARGET, "--profile", profile])
        .args(["--package", "katachi-frontend", "--package", "katachi-linter"])
        // The outer build holds the lock on its own folder.
        .arg("--target-dir")
        .arg(&build.cache)
        .current_dir(&build.root)
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env_remove("RUSTC_WORKSPACE_WRAPPER"))?;

    let built = build.cache.join(TARGET).join(folder);
    let mut assets = split(build, &fs::read(built.join("katachi_frontend.wasm"))?)?;
    assets.extend(bind(&built.join("katachi_linter.wasm"), "linter")?);
    Ok(assets)
}

/// Moves the code of the app's `lazy!` pages into files of their own.
fn split(build: &Build, wasm: &[u8]) -> Result<Vec<Asset>> {
    let folder = build.out.join("split");
    let (main, loader) = (folder.join("main.wasm"), folder.join("chunks.js"));
    let mut options = wasm_split_cli_support::Options::new(wasm);
    options.output_dir = &folder;
    options.main_out_path = &main;
    options.link_name = "./chunks.js";
    options.main_module = "./katachi.js";
    let chunks =
        wasm_split_cli_support::transform(options).map_err(|error| anyhow!("{error:#}"))?;

    let mut assets = bind(&main, "katachi")?;
    assets.push(Asset { name: file_name(&loader), bytes: fs::read(loader)? });
    for file in chunks.split_modules {
        // Writing a chunk again drops its symbols, and the padding that was kept for relocations.
        let mut chunk = walrus::ModuleConfig::new()
            .generate_name_section(false)
            .generate_producers_section(false)
            .parse_file(&file)?;
        assets.push(Asset { name: file_name(&file), bytes: chunk.emit_wasm() });
    }
    Ok(assets)
}

/// A module, and the script that starts it.
fn bind(wasm: &Path, name: &str) -> Result<Vec<Asset>> {
    let mut output = Bindgen::new()
        .input_path(wasm)
        .web(true)?
        .keep_lld_exports(true)
        .demangle(false)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate_output()?;
    Ok(vec![
        Asset { name: format!("{name}.js"), bytes: output.js().into() },
        Asset { name: format!("{name}.wasm"), bytes: output.wasm_mut().emit_wasm() },
    ])
}

pub fn missing() -> Result<Option<&'static str>> {
    let sysroot = run(Command::new(env::var("RUSTC")?).args(["--print", "sysroot"]))?;
    let targets = PathBuf::from(String::from_utf8(sysroot)?.trim()).join("lib/rustlib");
    if targets.join(TARGET).exists() {
        return Ok(None);
    }
    watch(&targets);
    Ok(Some("Rust's Wasm target is missing, so run `rustup target add wasm32-unknown-unknown`"))
}
