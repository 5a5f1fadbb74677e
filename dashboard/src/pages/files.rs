//! The uploaded books and networks.

use askama::Template;
use axum::Extension;
use axum::extract::{Path, State};
use axum::response::Response;
use axum::routing::{get, post};
use elomill_model::FileKind;
use elomill_server::{Engine, NamedFile};

use crate::access::DEVELOPERS;
use crate::app::App;
use crate::error::Result;
use crate::fields::Posted;
use crate::form::{Field, Form, FormState};
use crate::layout::{Layout, Section, redirect};
use crate::routes::Routes;
use crate::text::{FormatCount, FormatFloat, FormatText, FormatTime};
use crate::upload::Upload;

pub fn routes() -> Routes {
    let add = |routes: Routes, kind| {
        let (list, of_kind) = (address(kind), Extension(kind));
        let removal = format!("{list}/{{name}}/remove");
        routes
            .route(&list, get(page).route_layer(of_kind))
            .route_for(DEVELOPERS, &list, post(upload).route_layer(of_kind))
            .route_for(DEVELOPERS, &removal, post(remove).route_layer(of_kind))
    };
    [FileKind::Book, FileKind::Network]
        .into_iter()
        .fold(Routes::default(), add)
}

#[derive(Template)]
#[template(path = "library/files.html")]
struct FilesPage {
    layout: Layout,
    kind: FileKind,
    files: Vec<NamedFile>,
    engines: Vec<Engine>,
    form: Form,
}

async fn page(State(app): State<App>, Extension(kind): Extension<FileKind>) -> Result<Response> {
    show(&app, kind, FormState::default()).await
}

async fn upload(
    State(app): State<App>,
    Extension(kind): Extension<FileKind>,
    mut upload: Upload,
) -> Result<Response> {
    let (caller, name) = (upload.caller.clone(), upload.name());
    match app
        .coordinator
        .add_named_file(&caller, kind, &name, upload.content())
        .await
    {
        Ok(_) => Ok(redirect(&address(kind))),
        Err(error) => {
            let typed = upload.abandon().await;
            show(&app, kind, FormState::refused(typed, error.at("file"))).await
        }
    }
}

async fn remove(
    State(app): State<App>,
    Path(name): Path<String>,
    Extension(kind): Extension<FileKind>,
    Posted(caller, _): Posted,
) -> Result<Response> {
    app.coordinator
        .remove_named_file(&caller, kind, &name)
        .await?;
    Ok(redirect(&address(kind)))
}

async fn show(app: &App, kind: FileKind, state: FormState) -> Result<Response> {
    let files = app.coordinator.named_files(kind).await?;
    let hint = match kind {
        FileKind::Book => "EPD or PGN; plain, .zip, .gz or .zst",
        FileKind::Network => "Builds are given it as EVALFILE",
    };
    let fields = vec![
        Field::text("name", "Name").placeholder("The file's own"),
        Field::file("file", "File").hint(hint),
    ];
    state.respond(&FilesPage {
        layout: Layout::new(Section::Library, format!("{kind}s").capitalized()),
        kind,
        files,
        engines: app.coordinator.engines().await?,
        form: Form::new(address(kind), "Upload", fields).showing(&state),
    })
}

impl FilesPage {
    /// The engines whose default network this is.
    fn users(&self, file: &NamedFile) -> Vec<&str> {
        let users = self
            .engines
            .iter()
            .filter(|it| self.kind == FileKind::Network && it.defaults_to(file));
        users.map(|it| it.name.as_str()).collect()
    }

    fn may_download(&self, file: &NamedFile) -> bool {
        let caller = self
            .layout
            .viewer
            .caller()
            .filter(|_| self.kind == FileKind::Network);
        caller.is_some_and(|it| it.may_download(file, !self.users(file).is_empty()))
    }
}

fn address(kind: FileKind) -> String {
    format!("/{kind}s")
}

fn size(file: &NamedFile) -> String {
    match file.bytes as f64 / 1024.0 {
        ..1.0 => file.bytes.of("byte"),
        kibibytes @ ..1000.0 => format!("{} KiB", kibibytes.roughly()),
        kibibytes => format!("{} MiB", (kibibytes / 1024.0).roughly()),
    }
}
