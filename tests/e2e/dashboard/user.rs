//! Someone who uses the forms with a session, or the API with a token.

use elomill_dashboard::api_description;
use serde_json::{Value, json};

use super::http::{Reply, send};
use super::schema::mismatches;
use crate::support::{Team, wait_until};

pub const PASSWORD: &str = "correct horse";

#[derive(Clone)]
pub struct User {
    address: String,
    /// The lines that each request has after its `Host`.
    headers: String,
    pub csrf: String,
}

impl User {
    pub fn stranger(team: &Team) -> Self {
        Self {
            address: team.address.clone(),
            headers: String::new(),
            csrf: String::new(),
        }
    }

    pub fn holding(team: &Team, token: &str) -> Self {
        Self::stranger(team).with(&format!("Authorization: Bearer {token}"))
    }

    pub fn admin(team: &Team) -> Self {
        Self::holding(team, &team.token("--role admin"))
    }

    pub fn with(&self, header: &str) -> Self {
        let headers = format!("{}\r\n{header}", self.headers);
        Self {
            headers,
            ..self.clone()
        }
    }

    /// Has this admin invite someone, who accepts.
    pub fn invite(&self, team: &Team, name: &str, role: &str, trusted: bool) -> Self {
        let link = self.call(
            "POST /invitations",
            &json!({ "role": role, "trusted": trusted }),
        );
        let path = path_of(link["url"].as_str().unwrap());
        let fields = [("name", name), ("password", PASSWORD)];
        Self::logged_in(team, &Self::stranger(team).post(path, &fields))
    }

    /// Whoever has just been given a session.
    pub fn logged_in(team: &Team, reply: &Reply) -> Self {
        let (cookie, _) = reply.header("set-cookie").unwrap().split_once(';').unwrap();
        let mut user = Self::stranger(team).with(&format!("Cookie: other=1; {cookie}"));
        let page = user.page("/account");
        between(&page, "name=\"csrf\" value=\"", "\"").clone_into(&mut user.csrf);
        user
    }

    /// `request` is a method and a path.
    pub fn send(&self, request: &str, body: &str) -> Reply {
        let Self {
            address, headers, ..
        } = self;
        let head = format!("{request} HTTP/1.0\r\nHost: {address}{headers}");
        send(address, &head, body)
    }

    #[track_caller]
    pub fn page(&self, path: &str) -> String {
        self.send(&format!("GET {path}"), "").expect(200)
    }

    pub fn post(&self, path: &str, fields: &[(&str, &str)]) -> Reply {
        let encode = |text: &str| {
            let bytes: Vec<_> = text.bytes().map(|it| format!("%{it:02X}")).collect();
            bytes.concat()
        };
        let fields = fields
            .iter()
            .map(|(name, value)| format!("&{name}={}", encode(value)));
        let body = format!("csrf={}{}", self.csrf, fields.collect::<String>());
        self.send(&format!("POST {path}"), &body)
    }

    pub fn upload(&self, path: &str, file_name: &str, content: &str) -> Reply {
        let part = "--edge\r\nContent-Disposition: form-data; name=";
        let body = format!(
            "{part}\"csrf\"\r\n\r\n{}\r\n{part}\"file\"; filename=\"{file_name}\"\r\n\r\n\
             {content}\r\n--edge--\r\n",
            self.csrf
        );
        let user = self.with("Content-Type: multipart/form-data; boundary=edge");
        user.send(&format!("POST {path}"), &body)
    }

    /// Makes a call that must succeed, such as `POST /tests/1/stop`. Text is sent as it is.
    #[track_caller]
    pub fn call(&self, request: &str, body: &Value) -> Value {
        let (status, answer) = self.try_call(request, body);
        assert!(status < 300, "{request}: {answer}");
        answer
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> Value {
        self.call(&format!("GET {path}"), &Value::Null)
    }

    /// Makes a call that must be refused with this status and these words.
    #[track_caller]
    pub fn is_refused(&self, request: &str, body: &Value, status: u16, cause: &str) {
        let (found, answer) = self.try_call(request, body);
        let error = answer["error"].as_str().unwrap_or_default();
        assert!(
            found == status && error.contains(cause),
            "{request} {body}: {found} {answer}"
        );
    }

    /// The numbers of the tests that a search finds, from the lowest.
    #[track_caller]
    pub fn found(&self, query: &str) -> Vec<u64> {
        let page = self.read(&format!("/tests?{query}"));
        let tests = page["items"].as_array().unwrap().iter();
        let mut ids: Vec<_> = tests.map(|it| it["id"].as_u64().unwrap()).collect();
        ids.sort_unstable();
        ids
    }

    /// Waits for the end of the test or the series at `path`.
    #[track_caller]
    pub fn ended(&self, path: &str) -> Value {
        wait_until(path, || {
            !matches!(
                self.read(path)["state"].as_str(),
                Some("pending" | "running")
            )
        });
        self.read(path)
    }

    /// The status and the answer, which is held against the API's description.
    #[track_caller]
    pub fn try_call(&self, request: &str, body: &Value) -> (u16, Value) {
        let (method, path) = request.split_once(' ').unwrap();
        let body = match body {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            object => object.to_string(),
        };
        let reply = self.send(&format!("{method} /api/v1{path}"), &body);
        let status = reply.status;
        let described = match status {
            ..300 => &operation(method, path)["responses"][status.to_string()],
            _ => &api_description()["components"]["responses"]["Error"],
        };
        assert!(
            described.is_object(),
            "{request}: {status} is not described"
        );
        if status == 204 {
            return (status, Value::Null);
        }
        let (schema, answer) = (
            &described["content"]["application/json"]["schema"],
            reply.json(),
        );
        let found = mismatches(api_description(), schema, &answer, request);
        assert!(
            found.is_empty(),
            "an answer differs from its description: {found:#?}"
        );
        (status, answer)
    }
}

impl Reply {
    /// The body of a reply that must have this status.
    #[track_caller]
    pub fn expect(self, status: u16) -> String {
        let (found, text) = (self.status, self.text());
        assert_eq!(found, status, "{text}");
        text
    }
}

/// How the API describes `method` on `path`; null if it does not.
pub fn operation(method: &str, path: &str) -> &'static Value {
    let parts: Vec<_> = path.split('?').next().unwrap().split('/').collect();
    let fits = |pattern: &str| {
        let mut pairs = pattern.split('/').zip(&parts);
        pattern.split('/').count() == parts.len()
            && pairs.all(|(wanted, part)| wanted == *part || wanted.starts_with('{'))
    };
    let paths = api_description()["paths"].as_object().unwrap().iter();
    let mut operations = paths.filter(|(pattern, _)| fits(pattern));
    let found = operations.find_map(|(_, item)| item.get(method.to_lowercase()));
    found.unwrap_or(&Value::Null)
}

#[track_caller]
pub fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    let (_, rest) = text
        .split_once(start)
        .unwrap_or_else(|| panic!("no {start} in:\n{text}"));
    rest.split_once(end).unwrap().0
}

/// The mistake that a page shows beside this field.
#[track_caller]
pub fn mistake_at<'a>(page: &'a str, field: &str) -> &'a str {
    between(
        page,
        &format!("id=\"about-{field}\" class=\"mistake\">"),
        "</p>",
    )
}

pub fn path_of(url: &str) -> &str {
    let rest = url.trim().strip_prefix("http://").unwrap();
    &rest[rest.find('/').unwrap()..]
}
