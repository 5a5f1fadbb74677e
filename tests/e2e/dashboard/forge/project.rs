//! An engine on a forge, and the people who work on it. `member` may write, and `stranger` may not.

use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::dashboard::host::Published;
use crate::dashboard::http::send;
use crate::dashboard::user::User;
use crate::support::{Team, wait_until};

pub const SECRET: &str = "open sesame";
pub const AUTOMATIC: &str = "gate = 'stc,ltc'\nautomatic = true";
pub const SETTINGS: &str = "book = 'book.epd'\nmax-moves = 1\n\
    [presets.stc]\ntc = '600+0'\nsprt = '0,100'\n[presets.ltc]\ntc = '900+0'\nsprt = '0,100'\n[pull-requests]\n";

/// A repository on a forge that has Gitea's header `Sudo`, with which a test acts as anyone.
pub trait Forge {
    /// The forge's address, the repository's path in its API, and an administrator's token.
    fn api(&self) -> (&str, &str, &str);

    /// Pushes a branch of the engine to the repository, or to the stranger's fork.
    fn push(&self, engine: &Published, by: &str, branch: &str);

    fn git_url(&self, engine: &Published) -> String;

    /// The fields that connect it.
    fn connection(&self) -> Value;

    /// `request` is a method and a path from the host's root.
    fn ask(&self, user: &str, request: &str, body: &Value) -> (u16, Value) {
        let (address, _, token) = self.api();
        let head = format!(
            "{request} HTTP/1.0\r\nHost: {address}\r\nAuthorization: Bearer {token}\r\nSudo: {user}\r\nContent-Type: application/json"
        );
        let reply = send(address, &head, &body.to_string());
        (
            reply.status,
            serde_json::from_str(&reply.text()).unwrap_or_default(),
        )
    }

    /// Makes a call that must succeed, to a path below the repository's.
    #[track_caller]
    fn call(&self, user: &str, request: &str, body: &Value) -> Value {
        let request = request.replacen(' ', &format!(" {}", self.api().1), 1);
        let (status, answer) = self.ask(user, &request, body);
        assert!(status < 300, "{request}: {status} {answer}");
        answer
    }
}

pub struct Project<F> {
    pub team: Team,
    pub admin: User,
    pub engine: Published,
    pub forge: F,
}

/// A pull request as it was last pushed.
pub struct Pull {
    pub number: u64,
    pub head: String,
    author: &'static str,
    pub branch: String,
}

impl<F: Forge> Project<F> {
    /// `rules` is the table `[pull-requests]` of `main`. The forge is polled each second.
    pub fn new(forge: impl FnOnce(&Published) -> F, rules: &str) -> Self {
        let (team, engine) = (Team::start(""), Published::mater());
        let project = Self {
            admin: User::admin(&team),
            forge: forge(&engine),
            team,
            engine,
        };
        project.move_main("elomill.toml", &format!("{SETTINGS}{rules}"));
        let url = project.forge.git_url(&project.engine);
        project
            .admin
            .call("POST /engines", &json!({ "name": "Toy", "url": url }));
        let mut fields = project.forge.connection();
        (fields["secret"], fields["poll_seconds"]) = (SECRET.into(), 1.into());
        project.admin.call("PUT /engines/Toy/forge", &fields);
        project
    }

    pub fn move_main(&self, file: &str, text: &str) {
        self.engine.toy.write(file, text);
        self.engine.toy.commit("Move on\n\nBench: 7");
        self.forge.push(&self.engine, "member", "main");
    }

    /// Opens a request whose engine mates in `skill` games of 5, where that of `main` does in 2.
    pub fn open(&self, author: &'static str, title: &str, skill: u8) -> Pull {
        let branch = format!("topic-{}", fastrand::u32(..));
        self.engine.toy.git(&format!("branch {branch}"));
        let mut pull = Pull {
            number: 0,
            head: String::new(),
            author,
            branch,
        };
        self.push(&mut pull, skill, None);
        let fork = if author == "stranger" {
            "stranger:"
        } else {
            ""
        };
        let fields =
            json!({ "title": title, "base": "main", "head": format!("{fork}{}", pull.branch) });
        pull.number = self.forge.call(author, "POST /pulls", &fields)["number"]
            .as_u64()
            .unwrap();
        pull
    }

    /// The bench is 5 more than the skill.
    pub fn push(&self, pull: &mut Pull, skill: u8, settings: Option<&str>) {
        let (toy, bench) = (&self.engine.toy, skill + 5);
        let script = include_str!("../../../stored/engine.sh")
            .replace("skill=2", &format!("skill={skill}"))
            .replace("echo 7", &format!("echo {bench}"));
        toy.git(&format!("switch {}", pull.branch));
        toy.write("engine.sh", &format!("{script}# {}\n", fastrand::u64(..)));
        settings.inspect(|text| toy.write("elomill.toml", text));
        toy.commit(&format!("Change the skill\n\nBench: {bench}"));
        toy.git("rev-parse HEAD").trim().clone_into(&mut pull.head);
        toy.git("switch main");
        self.forge.push(&self.engine, pull.author, &pull.branch);
    }

    pub fn say(&self, user: &str, pull: &Pull, text: &str) {
        let request = format!("POST /issues/{}/comments", pull.number);
        self.forge.call(user, &request, &json!({ "body": text }));
    }

    pub fn set_state(&self, pull: &Pull, state: &str) {
        let request = format!("PATCH /pulls/{}", pull.number);
        self.forge
            .call("member", &request, &json!({ "state": state }));
    }

    /// The latest, as `STATE: DESCRIPTION`; empty if there is none.
    pub fn status(&self, commit: &str) -> String {
        let all = self.forge.call(
            "member",
            &format!("GET /commits/{commit}/status"),
            &Value::Null,
        );
        let mut all = all["statuses"].as_array().into_iter().flatten();
        all.find(|it| it["context"] == "elomill/main")
            .map_or_else(String::new, |it| {
                let state = it["state"].as_str().or(it["status"].as_str()).unwrap();
                format!("{state}: {}", it["description"].as_str().unwrap())
            })
    }

    #[track_caller]
    pub fn expect_status(&self, commit: &str, start: &str) {
        Self::expect(start, || self.status(commit));
    }

    /// Waits until Elomill's one comment has `text`, and gives it.
    #[track_caller]
    pub fn expect_comment(&self, pull: &Pull, text: &str) -> String {
        Self::expect(text, || {
            let all = self.forge.call(
                "member",
                &format!("GET /issues/{}/comments", pull.number),
                &Value::Null,
            );
            let own: Vec<_> = all
                .as_array()
                .unwrap()
                .iter()
                .filter(|it| it["user"]["login"] == "bot")
                .collect();
            assert!(own.len() <= 1, "{own:#?}");
            own.iter().map(|it| it["body"].as_str().unwrap()).collect()
        })
    }

    /// Prints each value that it sees, which the harness shows if the test fails.
    #[track_caller]
    pub fn expect(text: &str, read: impl Fn() -> String) -> String {
        let mut seen = String::new();
        wait_until(text, || {
            thread::sleep(Duration::from_millis(100));
            let now = read();
            if now != seen {
                println!("{now}");
            }
            seen = now;
            seen.contains(text)
        });
        seen
    }

    /// The state of each test, oldest first.
    pub fn states(&self) -> Vec<String> {
        let state = |id| {
            self.admin.read(&format!("/tests/{id}"))["state"]
                .as_str()
                .unwrap()
                .to_owned()
        };
        self.admin.found("").into_iter().map(state).collect()
    }
}
