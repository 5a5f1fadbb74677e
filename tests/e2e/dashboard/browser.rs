//! Headless Chromium, driven through `chromedriver`.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::http::send;
use crate::support::{Running, Team, wait_until};

pub const ENTER: &str = "\u{E007}";
pub const TAB: &str = "\u{E004}";

/// A window as wide as a phone.
pub struct Browser {
    address: String,
    session: String,
    _driver: Running,
}

/// The driver picks a port that is free on IPv6, and exits if that number is taken on IPv4.
fn start_driver() -> (Running, u16) {
    for _ in 0..10 {
        let mut command = Command::new("chromedriver");
        command.arg("--port=0");
        let mut driver = Running::start(command);
        match driver.try_wait_for("started successfully on port ") {
            Ok(port) => return (driver, port.trim_end_matches('.').parse().unwrap()),
            Err(output) => assert!(output.contains("port not available"), "{output}"),
        }
    }
    panic!("chromedriver found no free port");
}

impl Browser {
    pub fn start() -> Self {
        let (driver, port) = start_driver();
        let mut browser = Self {
            address: format!("127.0.0.1:{port}"),
            session: "/session".to_owned(),
            _driver: driver,
        };
        let wanted = json!({
            "goog:loggingPrefs": { "browser": "SEVERE" },
            "goog:chromeOptions": {
                // Chromium's own sandbox cannot start as root, which is how containers run it.
                "args": ["--headless", "--no-sandbox", "--disable-dev-shm-usage"],
                "mobileEmulation": { "deviceMetrics": { "width": 390, "height": 800 } },
            },
        });
        let opened = browser.post("", &json!({ "capabilities": { "alwaysMatch": wanted } }));
        browser.session = format!("/session/{}", opened["sessionId"].as_str().unwrap());
        browser
    }

    pub fn open(&self, team: &Team, path: &str) {
        self.visit(&format!("http://{}{path}", team.address));
    }

    pub fn visit(&self, url: &str) {
        self.post("/url", &json!({ "url": url }));
    }

    pub fn click(&self, css: &str) {
        self.drag(css, css);
    }

    /// Presses on the middle of one element, and lets go on that of another.
    pub fn drag(&self, from: &str, to: &str) {
        self.eval(&format!(
            "($('{from}').closest('svg') || $('{from}')).scrollIntoView()"
        ));
        let over = |css| {
            let middle =
                "(({ x, y, width, height }) => [x + width / 2, y + height / 2].map(Math.round))";
            let point = self.eval(&format!("{middle}($('{css}').getBoundingClientRect())"));
            json!({ "type": "pointerMove", "x": point[0], "y": point[1] })
        };
        let [down, up] =
            ["pointerDown", "pointerUp"].map(|kind| json!({ "type": kind, "button": 0 }));
        let mouse = json!({ "type": "pointer", "id": "mouse", "actions": [over(from), down, over(to), up] });
        self.post("/actions", &json!({ "actions": [mouse] }));
    }

    /// Opens a page, which must not be wider than the window.
    pub fn assert_fits(&self, team: &Team, path: &str) {
        self.open(team, path);
        let width = self.eval("document.documentElement.scrollWidth");
        assert_eq!(width, 390, "{path}");
    }

    /// The value of a JavaScript expression, in which `$` finds an element.
    pub fn eval(&self, expression: &str) -> Value {
        let script = format!("const $ = (css) => document.querySelector(css); return {expression}");
        self.post("/execute/sync", &json!({ "script": script, "args": [] }))
    }

    pub fn wait_until(&self, condition: &str) {
        wait_until(condition, || {
            self.eval(&format!("Boolean({condition})")) == true
        });
    }

    /// Types into the element that `css` finds, in place of what it holds.
    pub fn fill(&self, css: &str, keys: &str) {
        self.wait_until(&format!("document.readyState === 'complete' && $('{css}')"));
        self.eval(&format!("($('{css}').focus(), $('{css}').select?.())"));
        self.press(keys);
    }

    pub fn choose_file(&self, css: &str, file: &Path) {
        let found = self.post(
            "/element",
            &json!({ "using": "css selector", "value": css }),
        );
        let id = found.as_object().unwrap().values().next().unwrap();
        let path = format!("/element/{}/value", id.as_str().unwrap());
        self.post(&path, &json!({ "text": file }));
    }

    /// Presses each key in turn.
    pub fn press(&self, keys: &str) {
        let stroke = |key| ["keyDown", "keyUp"].map(|kind| json!({ "type": kind, "value": key }));
        let actions: Vec<_> = keys.chars().flat_map(stroke).collect();
        let keyboard = json!({ "type": "key", "id": "keyboard", "actions": actions });
        self.post("/actions", &json!({ "actions": [keyboard] }));
    }

    /// Presses the button that `css` finds, and answers the question that it must ask.
    pub fn answer(&self, css: &str, is_sure: bool) {
        self.wait_until(&format!(
            "document.readyState === 'complete' && $('{css}')?.checkVisibility()"
        ));
        self.eval(&format!("void setTimeout(() => $('{css}').click())"));
        let head = format!(
            "POST {}/alert/{} HTTP/1.1\r\nHost: localhost",
            self.session,
            if is_sure { "accept" } else { "dismiss" }
        );
        wait_until("it asks", || send(&self.address, &head, "{}").status == 200);
    }

    /// Script errors, failed requests and breaches of the content security policy.
    pub fn errors(&self) -> Value {
        self.post("/se/log", &json!({ "type": "browser" }))
    }

    fn post(&self, path: &str, body: &Value) -> Value {
        let head = format!("POST {}{path} HTTP/1.1\r\nHost: localhost", self.session);
        let reply = send(&self.address, &head, &body.to_string());
        let (status, mut answer) = (reply.status, reply.json());
        assert_eq!(status, 200, "{body}: {answer}");
        answer["value"].take()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let head = format!("DELETE {} HTTP/1.1\r\nHost: localhost", self.session);
        send(&self.address, &head, "");
    }
}
