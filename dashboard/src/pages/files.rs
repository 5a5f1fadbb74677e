//! The uploaded books and networks.

use askama::Template;
use axum::Extension;
use axum::extract::{Path, State};
use axum::response::Response;
use axum::routing::{get, post};
use elomill_model::FileKind;
use elomill_server::NamedFile;

use super::{Layout, Section, see};
use crate::App;
use crate::error::Result;
use crate::fields::Posted;
use crate::form::{Attempt, Field, Form};
use crate::routes::{DEVELOPERS, Routes};
use crate::text::{Count, Moment, Prose, Quantity};
use crate::upload::Upload;

pub fn routes() -> Routes {
    let add = |routes: Routes, shelf| {
        let (list, of_shelf) = (address(shelf), Extension(shelf));
        let removal = format!("{list}/{{name}}/remove");
        routes
            .route(&list, get(page).route_layer(of_shelf))
            .route_for(DEVELOPERS, &list, post(upload).route_layer(of_shelf))
            .route_for(DEVELOPERS, &removal, post(remove).route_layer(of_shelf))
    };
    [FileKind::Book, FileKind::Network]
        .into_iter()
        .fold(Routes::default(), add)
}

#[derive(Template)]
#[template(path = "library/files.html")]
struct FilesPage {
    layout: Layout,
    shelf: FileKind,
    files: Vec<NamedFile>,
    form: Form,
}

async fn page(State(app): State<App>, Extension(shelf): Extension<FileKind>) -> Result<Response> {
    show(&app, shelf, Attempt::default()).await
}

async fn upload(
    State(app): State<App>,
    Extension(shelf): Extension<FileKind>,
    mut upload: Upload,
) -> Result<Response> {
    let (caller, name) = (upload.caller.clone(), upload.name());
    match app
        .coordinator
        .add_named_file(&caller, shelf, &name, upload.content())
        .await
    {
        Ok(_) => Ok(see(&address(shelf))),
        Err(error) => {
            let typed = upload.abandon().await;
            show(&app, shelf, Attempt::refused(typed, error.at("file"))).await
        }
    }
}

async fn remove(
    State(app): State<App>,
    Path(name): Path<String>,
    Extension(shelf): Extension<FileKind>,
    Posted(caller, _): Posted,
) -> Result<Response> {
    app.coordinator
        .remove_named_file(&caller, shelf, &name)
        .await?;
    Ok(see(&address(shelf)))
}

async fn show(app: &App, shelf: FileKind, attempt: Attempt) -> Result<Response> {
    let files = app.coordinator.named_files(shelf).await?;
    let hint = match shelf {
        FileKind::Book => "EPD or PGN; plain, .zip, .gz or .zst",
        FileKind::Network => "Builds are given it as EVALFILE",
    };
    let fields = vec![
        Field::text("name", "Name").placeholder("The file's own"),
        Field::file("file", "File").hint(hint),
    ];
    attempt.answer(&FilesPage {
        layout: Layout::new(Section::Library, format!("{shelf}s").capitalized()),
        shelf,
        files,
        form: Form::new(address(shelf), "Upload", fields).showing(&attempt),
    })
}

fn address(shelf: FileKind) -> String {
    format!("/{shelf}s")
}

fn size(file: &NamedFile) -> String {
    match file.bytes as f64 / 1024.0 {
        ..1.0 => file.bytes.of("byte"),
        kibibytes @ ..1000.0 => format!("{} KiB", kibibytes.roughly()),
        kibibytes => format!("{} MiB", (kibibytes / 1024.0).roughly()),
    }
}
