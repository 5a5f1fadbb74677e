//! `elomill login`.

use crate::client::Client;
use crate::place::{DataArgs, Intent, Place};
use crate::serve_mark::ServeMark;
use crate::terminal;

pub async fn run(data: DataArgs) -> anyhow::Result<()> {
    let dir = data.open_to(Intent::Change)?;
    Client::with(Place::Local(dir.clone()), async |client| {
        anyhow::ensure!(
            !client.is_host(),
            "no coordinator is running on {}; start `elomill serve` or a test first",
            dir.root().display()
        );
        let path = dir.login_path().await?;
        terminal::print(match ServeMark::of(&dir).public_url() {
            Some(url) => format!("{url}{path}"),
            None => format!("{}{path}", client.connection.url()),
        })?;
        terminal::note("The link works once, for an hour. Whoever opens it is an admin.");
        Ok(())
    })
    .await
}
