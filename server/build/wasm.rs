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

pub fn bundle(build: &Build) -> Result<[Asset; 2]> {
    SOURCES.iter().for_each(|source| watch(&build.root.join(source)));
    let (profile, folder) =
        if build.release { ("wasm-release", "wasm-release") } else { ("dev", "debug") };
    run(Command::new(env::var("CARGO")?)
        .args(["build", "--package", "katachi-frontend", "--target", TARGET, "--profile", profile])
        // The outer build holds the lock on its own folder.
        .arg("--target-dir")
        .arg(&build.cache)
        .current_dir(&build.root)
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env_remove("RUSTC_WORKSPACE_WRAPPER"))?;

    let mut output = Bindgen::new()
        .input_path(build.cache.join(TARGET).join(folder).join("katachi_frontend.wasm"))
        .web(true)?
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate_output()?;
    Ok([
        Asset { name: "katachi.js".into(), bytes: output.js().into() },
        Asset { name: "katachi.wasm".into(), bytes: output.wasm_mut().emit_wasm() },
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
