use std::net::SocketAddr;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use katachi_engine::{Engine, Until};
use tokio::net::TcpListener;

use super::signals::on_shutdown;
use crate::demo::Demo;
use crate::http;
use crate::settings::Settings;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    address: Address,

    /// Use sample articles, simulated outputs and a database that is discarded on exit
    #[arg(long)]
    demo: bool,
}

#[derive(clap::Args)]
pub(super) struct Address {
    /// Where the server listens
    #[arg(long, env = "KATACHI_LISTEN", default_value = "127.0.0.1:8420", value_name = "ADDR")]
    pub(super) listen: SocketAddr,
}

pub(super) async fn run(
    args: Args,
    settings: impl FnOnce() -> Result<Settings>,
) -> Result<ExitCode> {
    let Args { address: Address { listen }, demo } = args;
    ensure!(
        !demo || listen.ip().is_loopback(),
        "anyone can sign in to the demo, so it listens on loopback only"
    );
    let listener =
        TcpListener::bind(listen).await.with_context(|| format!("cannot listen on {listen}"))?;
    let demo = if demo { Some(Demo::start().await?) } else { None };
    let (engine, options) = match &demo {
        Some(demo) => (demo.engine.clone(), http::Options { demo: true, ..Default::default() }),
        None => {
            let settings = settings()?;
            let options = settings.for_http()?;
            (Engine::open(settings.for_engine()?).await?, options)
        }
    };
    if let Some(missing) = http::assets::missing() {
        tracing::warn!("the pages will not work: {missing}");
    }

    let stop = on_shutdown()?;
    let listening = listener.local_addr()?;
    let set_up = engine.set_up_link().await?;
    println!("Katachi is at http://{listening}");
    if let Some(path) = set_up {
        println!("Make the first admin within a day at {}", options.link(listening, &path));
    }
    let serving = async {
        let _stop_the_worker = stop.drop_guard_ref();
        http::serve(engine.clone(), listener, options, stop.clone()).await
    };
    let (served, worked) = tokio::join!(serving, engine.work(Until::Stopped, &stop));
    engine.close().await;
    served?;
    worked?;
    Ok(ExitCode::SUCCESS)
}
