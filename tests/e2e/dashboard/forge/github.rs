//! A mock of GitHub Enterprise's REST API, version 2022-11-28, made from its published description.
//! It keeps GitHub's paths, statuses, pages and limits, and the fields that Elomill reads.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::project::Forge;
use crate::dashboard::host::{Answer, Host, Published, Request};
use crate::local::toy::git;

pub const TOKEN: &str = "github_pat_11AAAAAAA0secret";
const REPOSITORY: &str = "/api/v3/repos/club/toy";

pub struct GitHub {
    host: Host,
    address: String,
    state: Arc<Mutex<State>>,
}

/// It gets each request of Elomill's, with a function that carries that out, and gives the answer.
pub type Fault = Box<dyn FnMut(&Request, &mut dyn FnMut() -> Answer) -> Answer + Send>;

#[derive(Default)]
pub struct State {
    pub fault: Option<Fault>,
    /// Each request of Elomill's, as its method and path.
    pub log: Vec<String>,
    folder: PathBuf,
    pulls: Vec<Value>,
    /// With the number of their pull request. An event's `id` is its place.
    events: Vec<(usize, Value)>,
    statuses: BTreeMap<String, Value>,
}

impl GitHub {
    pub fn new(engine: &Published) -> Self {
        let folder = engine.toy.workspace.path("toy");
        let state = Arc::new(Mutex::new(State {
            folder,
            ..State::default()
        }));
        let shared = Arc::clone(&state);
        let host = Host::with_headers(move |request| shared.lock().unwrap().serve(&request));
        Self {
            address: host.address.to_string(),
            host,
            state,
        }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

impl Forge for GitHub {
    fn api(&self) -> (&str, &str, &str) {
        (&self.address, REPOSITORY, "")
    }

    fn push(&self, _: &Published, _: &str, _: &str) {
        self.state().read_heads();
    }

    fn git_url(&self, engine: &Published) -> String {
        engine.url()
    }

    fn connection(&self) -> Value {
        json!({ "kind": "github", "url": self.host.url("/club/toy"), "token": TOKEN })
    }
}

pub fn refusal(status: u16, headers: &str, message: &str) -> Answer {
    (
        status,
        headers.to_owned(),
        json!({ "message": message }).to_string().into(),
    )
}

fn reply(status: u16, body: &Value) -> Answer {
    (status, String::new(), body.to_string().into())
}

fn now() -> Value {
    Timestamp::now().strftime("%FT%TZ").to_string().into()
}

/// Links name the repository by its number, and `next` is not the first.
fn page(request: &Request, items: &[Value]) -> Answer {
    let number = |key: &str| {
        request
            .query
            .split('&')
            .find_map(|it| it.strip_prefix(key)?.parse::<usize>().ok())
    };
    let (size, page) = (
        number("per_page=").unwrap_or(30).min(100),
        number("page=").unwrap_or(1),
    );
    let mut answer = reply(
        200,
        &items.chunks(size).nth(page - 1).unwrap_or_default().into(),
    );
    if page * size < items.len() {
        let link = |page| {
            format!(
                "<http://{}/api/v3/repositories/1/x?per_page={size}&page={page}>",
                request.headers["host"]
            )
        };
        answer.1 = format!(
            "link: {}; rel=\"first\", {}; rel=\"next\"\r\n",
            link(1),
            link(page + 1)
        );
    }
    answer
}

impl State {
    fn serve(&mut self, request: &Request) -> Answer {
        if let Some(user) = request.headers.get("sudo") {
            return self.answer(user, request);
        }
        let header = |name| request.headers.get(name).map_or("", String::as_str);
        assert_eq!(
            [header("accept"), header("x-github-api-version")],
            ["application/vnd.github+json", "2022-11-28"]
        );
        assert!(header("user-agent").starts_with("elomill/"));
        self.log
            .push(format!("{} {}", request.method, request.path));
        if header("authorization") != format!("Bearer {TOKEN}") {
            return refusal(401, "", "Bad credentials");
        }
        let Some(mut fault) = self.fault.take() else {
            return self.answer("bot", request);
        };
        let answer = fault(request, &mut || self.answer("bot", request));
        self.fault = Some(fault);
        answer
    }

    fn answer(&mut self, user: &str, request: &Request) -> Answer {
        let body: Value = serde_json::from_slice(&request.body).unwrap_or_default();
        let path = request.path.trim_start_matches(REPOSITORY);
        let parts: Vec<_> = path.split('/').skip(1).collect();
        let number = parts
            .iter()
            .find_map(|it| it.parse().ok())
            .unwrap_or(0_usize);
        let (user, is_pull) = (
            json!({ "login": user }),
            (1..=self.pulls.len()).contains(&number),
        );
        let fits = |key: &str, most| {
            body[key]
                .as_str()
                .is_some_and(|it| it.chars().count() <= most)
        };
        match (request.method.as_str(), &parts[..]) {
            ("GET", ["api", "v3", "user"]) => reply(200, &user),
            ("GET", []) => reply(
                200,
                &json!({ "default_branch": "main", "permissions": { "push": true } }),
            ),
            ("GET", ["collaborators", name, "permission"]) => reply(
                200,
                &json!({ "permission": if *name == "member" { "write" } else { "read" } }),
            ),
            ("GET", ["pulls"]) => {
                let open = self.pulls.iter().rev().filter(|it| it["state"] == "open");
                page(request, &open.cloned().collect::<Vec<_>>())
            }
            ("GET", ["pulls", _]) if is_pull => reply(200, &self.pulls[number - 1]),
            ("GET", ["issues", _, list]) if is_pull => {
                let mut events = vec![
                    json!({ "event": "committed", "sha": self.pulls[number - 1]["head"]["sha"] }),
                ];
                events.extend(
                    self.events
                        .iter()
                        .filter(|it| it.0 == number)
                        .map(|it| it.1.clone()),
                );
                if *list == "timeline" {
                    page(request, &events)
                } else {
                    reply(200, &events.into())
                }
            }
            ("GET", ["commits", commit, "status"]) => reply(
                200,
                &json!({ "statuses": Vec::from_iter(self.statuses.get(*commit)) }),
            ),
            ("POST", ["statuses", commit]) if fits("state", 7) && fits("description", 140) => {
                self.statuses.insert((*commit).to_owned(), body.clone());
                reply(201, &body)
            }
            ("POST", ["issues", _, "comments"]) if is_pull && fits("body", 65_536) => self
                .add_event(
                    number,
                    json!({ "event": "commented", "user": user, "body": body["body"] }),
                ),
            ("PATCH", ["issues", "comments", _]) if fits("body", 65_536) => match self
                .events
                .get_mut(number)
                .filter(|it| it.1["user"] == user)
            {
                Some((_, comment)) => {
                    comment["body"] = body["body"].clone();
                    reply(200, comment)
                }
                None => refusal(404, "", "Not Found"),
            },
            ("POST", ["statuses", _]) => refusal(422, "", "Validation Failed"),
            ("GET", ["git", "commits", commit]) => reply(200, &json!({ "sha": commit })),

            // Only tests make these calls, in the name of people.
            ("DELETE", ["issues", "comments", _]) => reply(204, &self.events[number].1.take()),
            ("POST", ["pulls"]) => self.add_pull(&user, &body),
            ("PATCH", ["pulls", _]) => {
                self.pulls[number - 1]["state"] = body["state"].clone();
                self.add_event(number, json!({ "event": "closed", "actor": user }))
            }
            ("POST", ["labels"]) => reply(201, &body),
            ("POST", ["issues", _, "timeline"]) => self.add_event(number, body),
            ("DELETE", ["issues", _, "labels"]) => {
                self.pulls[number - 1]["labels"] = json!([]);
                self.add_event(number, json!({ "event": "unlabeled", "actor": user }))
            }
            ("POST", ["issues", _, "labels"]) => {
                let label = json!({ "name": body["labels"][0] });
                self.pulls[number - 1]["labels"] = json!([label]);
                self.add_event(
                    number,
                    json!({ "event": "labeled", "actor": user, "label": label }),
                )
            }
            _ => refusal(404, "", "Not Found"),
        }
    }

    fn add_event(&mut self, number: usize, mut event: Value) -> Answer {
        (event["id"], event["created_at"]) = (self.events.len().into(), now());
        self.pulls[number - 1]["updated_at"] = now();
        self.events.push((number, event.clone()));
        reply(201, &event)
    }

    fn add_pull(&mut self, user: &Value, fields: &Value) -> Answer {
        let (number, head) = (self.pulls.len() + 1, fields["head"].as_str().unwrap());
        let (fork, branch) = head.split_once(':').unwrap_or(("club", head));
        let repository = |owner| json!({ "id": if owner == "club" { 1 } else { 2 }, "owner": { "login": owner }, "created_at": "2020-01-01T00:00:00Z" });
        self.pulls.push(json!({
            "number": number, "state": "open", "draft": fields["draft"] == true, "title": fields["title"], "user": user, "labels": [],
            "created_at": fields.get("created_at").cloned().unwrap_or_else(now),
            "html_url": format!("https://github.example/club/toy/pull/{number}"),
            "head": { "ref": branch, "repo": repository(fork) },
            "base": { "ref": fields["base"], "repo": repository("club") },
        }));
        self.read_heads();
        reply(201, &self.pulls[number - 1])
    }

    fn read_heads(&mut self) {
        for pull in &mut self.pulls {
            let head = git(&self.folder, &format!("rev-parse {}", pull["head"]["ref"]));
            if pull["head"]["sha"] != head.trim() {
                git(
                    &self.folder,
                    &format!("update-ref refs/pull/{}/head {head}", pull["number"]),
                );
                (pull["head"]["sha"], pull["updated_at"]) = (head.trim().into(), now());
            }
        }
        git(&self.folder, "update-server-info");
    }
}
