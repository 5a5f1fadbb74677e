//! The real Gitea that `.ci/forge` starts, with the users `owner`, `bot`, `member` and `stranger`.

use std::env;

use serde_json::{Value, json};

use super::project::{AUTOMATIC, Forge, Project, SECRET};
use crate::dashboard::host::Published;
use crate::support::wait_until;

pub struct Gitea {
    address: String,
    token: String,
    /// That of the organization, and of the stranger's fork.
    name: String,
    path: String,
}

impl Gitea {
    pub fn new(engine: &Published) -> Self {
        let name = format!("club{}", fastrand::u32(..));
        let gitea = Self {
            address: env::var("GITEA_ADDRESS").expect("run .ci/forge"),
            token: env::var("GITEA_OWNER_TOKEN").unwrap(),
            path: format!("/api/v1/repos/{name}/toy"),
            name,
        };
        let (name, writers) = (
            &gitea.name,
            json!({ "repo.code": "write", "repo.pulls": "write", "repo.issues": "write" }),
        );
        let call = |request: &str, body| {
            let (status, answer) = gitea.ask("owner", &request.replacen(' ', " /api/v1", 1), &body);
            assert!(status < 300, "{request}: {answer}");
            answer
        };
        call("POST /orgs", json!({ "username": name }));
        call(
            &format!("POST /orgs/{name}/repos"),
            json!({ "name": "toy" }),
        );
        // Gitea's own call for a user's rights overlooks such a team.
        let team =
            json!({ "name": "writers", "includes_all_repositories": true, "units_map": writers });
        let team = call(&format!("POST /orgs/{name}/teams"), team)["id"].take();
        for user in ["member", "bot"] {
            call(&format!("PUT /teams/{team}/members/{user}"), Value::Null);
        }
        gitea.call(
            "owner",
            "PUT /collaborators/bot",
            &json!({ "permission": "admin" }),
        );
        gitea.push(engine, "member", "main");
        gitea.call("stranger", "POST /forks", &json!({ "name": name }));
        gitea
    }
}

impl Forge for Gitea {
    fn api(&self) -> (&str, &str, &str) {
        (&self.address, &self.path, &self.token)
    }

    fn push(&self, engine: &Published, by: &str, branch: &str) {
        let Self {
            address,
            token,
            name,
            ..
        } = self;
        let repository = if by == "stranger" {
            format!("stranger/{name}")
        } else {
            format!("{name}/toy")
        };
        engine.toy.git(&format!(
            "push http://owner:{token}@{address}/{repository}.git {branch}"
        ));
        // Gitea takes a push in through a queue.
        let commit = engine.toy.git(&format!("rev-parse {branch}"));
        let read = |path: &str| {
            self.ask(
                "owner",
                &format!("GET /api/v1/repos/{repository}{path}"),
                &Value::Null,
            )
            .1
        };
        wait_until("Gitea knows the push", || {
            read("")["empty"] == false
                && read(&format!("/branches/{branch}"))["commit"]["id"] == commit.trim()
        });
    }

    fn git_url(&self, _: &Published) -> String {
        format!("http://{}/{}/toy.git", self.address, self.name)
    }

    fn connection(&self) -> Value {
        json!({ "kind": "gitea", "token": env::var("GITEA_BOT_TOKEN").unwrap() })
    }
}

#[test]
#[ignore = "needs the Gitea that .ci/forge starts"]
fn by_deliveries_alone_a_regression_is_blocked_and_a_gain_is_merged_on_gitea() {
    let project = Project::new(Gitea::new, AUTOMATIC);
    let (forge, admin) = (&project.forge, &project.admin);
    let report = admin.call("PUT /engines/Toy/forge", &json!({ "poll_seconds": 3600 }));
    let config = json!({ "url": report["webhook_url"], "content_type": "json", "secret": SECRET });
    let events = ["push", "pull_request", "issue_comment"];
    forge.call(
        "owner",
        "POST /hooks",
        &json!({ "type": "gitea", "active": true, "config": config, "events": events }),
    );
    let rule = json!({ "rule_name": "main", "enable_status_check": true, "status_check_contexts": ["elomill/main"] });
    forge.call("owner", "POST /branch_protections", &rule);
    let merge = || {
        let (status, answer) = forge.ask(
            "member",
            &format!("POST {}/pulls/1/merge", forge.path),
            &json!({ "Do": "merge" }),
        );
        format!("{status} {}", answer["message"])
    };
    let expect_merge = |text| Project::<Gitea>::expect(text, merge);

    let mut pull = project.open("member", "Mate more", 5);
    project.expect_status(&pull.head, "pending");
    expect_merge("required status checks");
    let _worker = project.team.worker("rack");
    project.expect_status(&pull.head, "success");
    project.push(&mut pull, 0, None);
    project.expect_status(&pull.head, "failure");
    expect_merge("required status checks");
    project.push(&mut pull, 4, None);
    project.expect_status(&pull.head, "success");
    expect_merge("200");

    let missing = admin.read("/engines/Toy/forge")["missing"].take();
    assert!(
        missing[0].as_str().unwrap().contains("--public-url") && missing[1].is_null(),
        "{missing}"
    );
}

#[test]
#[ignore = "needs the Gitea that .ci/forge starts"]
fn the_check_names_each_right_that_a_token_lacks_on_gitea() {
    let project = Project::new(Gitea::new, "");
    let token = env::var("GITEA_READER_TOKEN").unwrap();
    let report = project
        .admin
        .call("PUT /engines/Toy/forge", &json!({ "token": token }));
    assert!(
        report["missing"][0]
            .as_str()
            .unwrap()
            .contains("give stranger administrator access")
    );
    project.forge.call(
        "owner",
        "PUT /collaborators/stranger",
        &json!({ "permission": "admin" }),
    );
    let report = project.admin.read("/engines/Toy/forge");
    for remedy in [
        "The team writers may write, but counts as strangers",
        "set statuses. Give it the scope `write:repository`",
        "comment. Give it the scope `write:issue`",
        "No signed delivery",
    ] {
        assert!(
            report["missing"].to_string().contains(remedy),
            "{remedy}: {report:#}"
        );
    }
}
