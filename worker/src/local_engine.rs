//! One engine of a test, made ready as for its games, for a caller that starts it itself.

use std::sync::Arc;

use elomill_arena::{EngineCommand, Side};
use elomill_proto::v1;
use tempfile::TempDir;
use tokio::{runtime::Handle, sync::mpsc::UnboundedSender};
use tokio_util::sync::CancellationToken;

use crate::prepare::{self, CachedFile, Context, Resources};
use crate::{Config, assignment::PrepareRequest};

/// Its files stay for as long as this does.
pub struct LocalEngine {
    /// Starts it, in the sandbox if the worker has one.
    pub command: EngineCommand,
    /// Whether the test's local files are as they were when it was submitted.
    pub is_unchanged: bool,
    _files: Vec<CachedFile>,
    _folders: TempDir,
}

impl LocalEngine {
    /// Fetches and builds the engine, with the cache of the workers that have this `config`, and tells
    /// `progress` of each step. It blocks, so it belongs on a runtime's thread for that.
    pub fn prepare(
        config: &Config,
        test: v1::assignment::Prepare,
        side: Side,
        progress: UnboundedSender<String>,
        cancel: CancellationToken,
    ) -> Result<Self, Box<dyn std::error::Error + Send + Sync>> {
        let (request, data) = (PrepareRequest::try_from(test)?, config.create_data()?);
        let folders = TempDir::with_prefix("elomill-play-")?;
        let resources = Resources::open(
            config,
            &data,
            dunce::canonicalize(&folders)?,
            cancel.clone(),
        )?;
        let context = Context {
            resources: Arc::new(resources),
            cancel,
            progress,
            runtime: Handle::current(),
        };
        let prepared = prepare::one_engine(&context, &request, side);
        let (command, files, is_unchanged) = prepared.map_err(|failure| failure.message)?;
        Ok(Self {
            command,
            is_unchanged,
            _files: files,
            _folders: folders,
        })
    }
}
