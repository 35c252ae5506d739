//! Catches the signals that would end bootdiff, so that it can stop the command and still report.

use std::sync::{Arc, OnceLock};

use bootdiff::Error;
use tokio::signal::unix::{SignalKind, signal};

pub struct Signals(Arc<OnceLock<&'static str>>);

impl Signals {
    pub fn catch() -> Result<Self, Error> {
        Self::listen()
            .map_err(|error| Error::new("watch", format!("signals cannot be caught: {error}")))
    }

    // They have a thread of their own, because a credential plugin can block the cluster's.
    fn listen() -> std::io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let caught = Arc::new(OnceLock::new());
        for (kind, name) in [
            (SignalKind::interrupt(), "an interrupt"),
            (SignalKind::terminate(), "SIGTERM"),
            (SignalKind::hangup(), "SIGHUP"),
        ] {
            let _inside = runtime.enter();
            let (mut stream, caught) = (signal(kind)?, caught.clone());
            runtime.spawn(async move {
                stream.recv().await;
                let _ = caught.set(name);
            });
        }
        std::thread::Builder::new()
            .spawn(move || runtime.block_on(std::future::pending::<()>()))?;
        Ok(Self(caught))
    }

    /// The first signal that has come.
    pub fn caught(&self) -> Option<&'static str> {
        self.0.get().copied()
    }
}
