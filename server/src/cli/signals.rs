use tokio_util::sync::CancellationToken;

/// A token that Ctrl-C or SIGTERM cancels. A second signal ends the process at once.
pub(super) fn on_shutdown() -> std::io::Result<CancellationToken> {
    #[cfg(unix)]
    let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut terminate = tokio::signal::windows::ctrl_close()?;
    let stop = CancellationToken::new();
    let signalled = stop.clone();
    tokio::spawn(async move {
        loop {
            tokio::select! {
                _ = tokio::signal::ctrl_c() => {}
                _ = terminate.recv() => {}
            }
            if signalled.is_cancelled() {
                std::process::exit(130);
            }
            tracing::warn!("stopping once any calls in flight are stored; Ctrl-C again stops now");
            signalled.cancel();
        }
    });
    Ok(stop)
}
