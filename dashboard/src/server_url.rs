//! The coordinator's own address, for the links and commands that people copy.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;

use crate::address::authority;
use crate::app::App;
use crate::error::{Error, Result};

/// The files of a release, as `.github/workflows/release.yml` names them.
const RELEASE_FILES: [(&str, &str); 5] = [
    ("Linux", "elomill-linux-x86_64"),
    ("Linux on Arm", "elomill-linux-aarch64"),
    ("Windows, in PowerShell", "elomill-windows-x86_64.exe"),
    ("macOS", "elomill-macos-aarch64"),
    ("macOS on Intel", "elomill-macos-x86_64"),
];

/// `--public-url`, or else the address that the request was sent to.
pub struct ServerUrl {
    url: String,
    download_url: Option<String>,
}

/// What a volunteer with one system downloads and pastes.
pub struct Download {
    pub system: &'static str,
    pub file: &'static str,
    pub url: String,
    pub line: String,
    pub has_sandbox: bool,
}

impl ServerUrl {
    /// The whole address of `path`.
    pub fn of(&self, path: &str) -> String {
        format!("{}{path}", self.url)
    }

    pub fn command(&self, words: &str) -> String {
        self.command_with(words, "TOKEN")
    }

    pub fn command_with(&self, words: &str, token: &str) -> String {
        format!("elomill {words} --server {} --token {token}", self.url)
    }

    /// One for each system, if the admin has said where the files are.
    pub fn downloads(&self, token: &str) -> Vec<Download> {
        let worker = self.command_with("worker", token);
        let download = |(system, file): (&'static str, &'static str)| {
            let url = format!("{}/{file}", self.download_url.as_ref()?);
            let has_sandbox = file.contains("linux");
            let flag = if has_sandbox { "" } else { " --no-sandbox" };
            let line = if file.contains("windows") {
                format!("curl.exe -fLo elomill.exe {url}; if ($?) {{ .\\{worker}{flag} }}")
            } else {
                format!("curl -fLo elomill {url} && chmod +x elomill && ./{worker}{flag}")
            };
            Some(Download {
                system,
                file,
                url,
                line,
                has_sandbox,
            })
        };
        RELEASE_FILES.into_iter().filter_map(download).collect()
    }
}

impl FromRequestParts<App> for ServerUrl {
    type Rejection = Error;

    async fn from_request_parts(request: &mut Parts, app: &App) -> Result<Self> {
        let site = app.coordinator.site();
        // People paste the host into a shell, so one with special characters is not used.
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._:[]".contains(c);
        let host = authority(&request.uri, &request.headers)
            .map(|host| host.to_string())
            .filter(|host| host.chars().all(is_plain))
            .unwrap_or_else(|| app.coordinator.address().to_string());
        let public = site.public_url.as_ref().map(ToString::to_string);
        Ok(Self {
            url: public.unwrap_or_else(|| format!("{}://{host}", site.scheme())),
            download_url: site.download_url.clone(),
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_release_workflow_builds_every_file_that_is_offered() {
        let workflow = include_str!("../../.github/workflows/release.yml");
        for (_, file) in super::RELEASE_FILES {
            assert!(workflow.contains(&format!("file: {file}\n")), "{file}");
        }
    }
}
