//! The Rust half of the browser bundle.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use wasm_bindgen_cli_support::Bindgen;

use crate::{Asset, Build, run, watch};

const TARGET: &str = "wasm32-unknown-unknown";

/// All that the Wasm is made from. An edit anywhere else does not rebuild it.
const SOURCES: &[&str] =
    &["Cargo.lock", "Cargo.toml", "app", "crates/api/src", "crates/schema/src", "frontend"];

/// Each package, and the name of its script and its Wasm.
const MODULES: [(&str, &str); 2] = [("katachi-frontend", "katachi"), ("katachi-linter", "linter")];

pub fn bundle(build: &Build) -> Result<Vec<Asset>> {
    SOURCES.iter().for_each(|source| watch(&build.root.join(source)));
    let (profile, folder) =
        if build.release { ("wasm-release", "wasm-release") } else { ("dev", "debug") };
    run(Command::new(env::var("CARGO")?)
        .args(["build", "--target", TARGET, "--profile", profile])
        .args(MODULES.iter().flat_map(|(package, _)| ["--package", package]))
        // The outer build holds the lock on its own folder.
        .arg("--target-dir")
        .arg(&build.cache)
        .current_dir(&build.root)
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env_remove("RUSTC_WORKSPACE_WRAPPER"))?;

    let mut assets = Vec::new();
    for (package, name) in MODULES {
        let file = format!("{}.wasm", package.replace('-', "_"));
        let mut output = Bindgen::new()
            .input_path(build.cache.join(TARGET).join(folder).join(file))
            .web(true)?
            .remove_name_section(true)
            .remove_producers_section(true)
            .generate_output()?;
        assets.push(Asset { name: format!("{name}.js"), bytes: output.js().into() });
        assets.push(Asset { name: format!("{name}.wasm"), bytes: output.wasm_mut().emit_wasm() });
    }
    Ok(assets)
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
