//! Writes the table that `src/http/assets.rs` includes.

use std::fmt::Write;
use std::fs;

use anyhow::Result;
use brotli::enc::BrotliEncoderParams;

use crate::{Asset, Build};

pub fn write(build: &Build, assets: &[Asset], missing: Option<&str>) -> Result<()> {
    let mut table = format!("const MISSING: Option<&str> = {missing:?};\n");
    table += "static ASSETS: &[Asset] = &[\n";
    // The scripts name their neighbours, so all share one folder, named by the hash of them all.
    let mut hasher = blake3::Hasher::new();
    assets.iter().for_each(|asset| _ = hasher.update(&asset.bytes));
    let hash = &hasher.finalize().to_hex()[..16];
    for Asset { name, bytes } in assets {
        let path = format!("/assets/{hash}/{name}");
        let plain = include(build, name, bytes)?;
        let brotli = match build.release {
            true => format!("Some({})", include(build, &format!("{name}.br"), &compress(bytes)?)?),
            false => "None".to_owned(),
        };
        writeln!(
            table,
            "Asset {{ name: {name:?}, path: {path:?}, plain: {plain}, brotli: {brotli} }},"
        )?;
    }
    Ok(fs::write(build.out.join("assets.rs"), table + "];\n")?)
}

/// Saves a file, and returns the expression that embeds it.
fn include(build: &Build, name: &str, bytes: &[u8]) -> Result<String> {
    let file = build.out.join(name);
    fs::write(&file, bytes)?;
    Ok(format!("include_bytes!({file:?})"))
}

fn compress(mut bytes: &[u8]) -> Result<Vec<u8>> {
    let mut compressed = Vec::new();
    let best = BrotliEncoderParams { quality: 11, ..Default::default() };
    brotli::BrotliCompress(&mut bytes, &mut compressed, &best)?;
    Ok(compressed)
}
