//! `elomill login`.

use crate::client::Client;
use crate::endpoint::{DataArgs, Endpoint, Intent};
use crate::serve_marker::ServeMarker;
use crate::terminal;

pub async fn run(data: DataArgs) -> anyhow::Result<()> {
    let dir = data.open_to(Intent::Change)?;
    Client::with(Endpoint::Local(dir.clone()), async |client| {
        anyhow::ensure!(
            !client.is_host(),
            "no coordinator is running on {}; start `elomill serve` or a test first",
            dir.root().display()
        );
        let path = dir.login_path().await?;
        terminal::print(match ServeMarker::of(&dir).public_url() {
            Some(url) => format!("{url}{path}"),
            None => format!("{}{path}", client.connection.url()),
        })?;
        terminal::note("The link works once, for an hour. Whoever opens it is an admin.");
        Ok(())
    })
    .await
}
