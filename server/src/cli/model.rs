use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use katachi_api::{Error, InferenceProfile, Kind, Model};

use super::Context;
use super::terminal::table;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List the models, with their prices per million tokens
    List,
    /// Print a model as TOML, to edit and give to `model set`
    Show { id: String },
    /// Add or replace a model from a TOML file
    Set { file: PathBuf },
    /// List the inference profiles that this account has in this Region
    Profiles,
}

pub(super) async fn run(
    command: Command,
    Context { engine, actor, out }: &Context,
) -> Result<ExitCode> {
    match command {
        Command::List => out.print(&engine.models(actor).await?, |models| {
            table(
                ["Model", "In", "Out", "Batch", "Caching", "Native output", "As of"],
                models.iter().map(line),
            )
        }),
        Command::Show { id } => {
            let model = engine.models(actor).await?.into_iter().find(|model| model.id == id);
            let model = model.ok_or_else(|| Error::not_found(Kind::Model, id))?;
            let text = toml::to_string(&model)?;
            out.print(&model, |_| text.trim_end().into())
        }
        Command::Set { file } => {
            let name = || file.display().to_string();
            let text = katachi_formats::read_text(&file).with_context(name)?;
            let model =
                engine.save_model(actor, &toml::from_str(&text).with_context(name)?).await?;
            out.print(&model, |model| format!("Saved {}", model.id))
        }
        Command::Profiles => out.print(&engine.profiles(actor).await?, |profiles| {
            let line = |profile: &InferenceProfile| [profile.id.clone(), profile.model.clone()];
            table(["Profile", "Model"], profiles.iter().map(line))
        }),
    }
}

fn line(model: &Model) -> [String; 7] {
    let has = |feature: bool| if feature { "yes" } else { "no" }.to_owned();
    let prices =
        model.prices.map(|prices| [prices.input, prices.output].map(|price| price.to_string()));
    let [input, output] = prices.unwrap_or_else(|| ["unknown".into(), "unknown".into()]);
    let (batch, caching) = (has(model.batch.is_some()), has(model.cache_min_tokens.is_some()));
    [model.id.clone(), input, output, batch, caching, has(model.native_output), model.as_of.clone()]
}
