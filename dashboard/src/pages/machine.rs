//! One worker's machine.

use askama::Template;
use axum::extract::{Path, State};
use axum::response::{Html, Response};
use axum::routing::{get, post};
use elomill_proto::WorkerId;
use elomill_server::internal::MachineReport;

use crate::access::ADMINS;
use crate::app::App;
use crate::error::Result;
use crate::fields::Posted;
use crate::layout::{Layout, Section, redirect, render};
use crate::routes::Routes;
use crate::text::{FormatCount, FormatFloat, FormatText, FormatTime};

pub fn routes() -> Routes {
    Routes::default()
        .route("/workers/{worker}", get(page))
        .route_for(ADMINS, "/workers/{worker}/block", post(set_blocked::<true>))
        .route_for(
            ADMINS,
            "/workers/{worker}/unblock",
            post(set_blocked::<false>),
        )
}

#[derive(Template)]
#[template(path = "machine.html")]
struct MachinePage {
    layout: Layout,
    machine: MachineReport,
}

async fn page(State(app): State<App>, Path(id): Path<u64>) -> Result<Html<String>> {
    let machine = app.coordinator.machine(WorkerId(id)).await?;
    render(&MachinePage {
        layout: Layout::new(Section::Workers, &machine.name),
        machine,
    })
}

async fn set_blocked<const BLOCKED: bool>(
    State(app): State<App>,
    Path(id): Path<u64>,
    Posted(caller, _): Posted,
) -> Result<Response> {
    app.coordinator
        .set_blocked(&caller, WorkerId(id), BLOCKED)
        .await?;
    Ok(redirect(&format!("/workers/{id}")))
}

impl MachinePage {
    /// Those without a value are left out.
    fn facts(&self) -> Vec<(&'static str, String)> {
        let machine = &self.machine;
        let tools: Vec<_> = machine
            .tools
            .iter()
            .map(|(name, version)| format!("{name} {version}"))
            .collect();
        let features = Vec::from_iter(machine.cpu_features.clone());
        let given = machine.given;
        let facts = [
            (
                "Doing",
                Some(machine.status.as_deref().unwrap_or("offline").capitalized()),
            ),
            (
                "Has given",
                Some(format!(
                    "{}, in {} core-hours",
                    given.games.of("game"),
                    given.core_hours.roughly()
                )),
            ),
            ("Processor", Some(machine.cpu.clone())),
            ("Features", Some(features.join(" "))),
            (
                "Lends",
                (machine.cores.zip(machine.memory_mb))
                    .map(|(cores, mb)| format!("{} and {} MB", cores.of("core"), mb.grouped())),
            ),
            ("System", machine.platform.clone()),
            (
                "Sandbox",
                machine.sandbox.map(|it| it.to_string().capitalized()),
            ),
            ("Tools", Some(tools.join(", "))),
            ("Keeps to", Some(machine.only_engines.join(", "))),
            ("Prefers", Some(machine.preferred_engines.join(", "))),
            ("Elomill", machine.version.clone()),
        ];
        let facts = facts
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)));
        facts.filter(|(_, value)| !value.is_empty()).collect()
    }
}
