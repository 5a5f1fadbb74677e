//! Pull requests, on a mock of GitHub and on a real Gitea.

mod corners;
mod faults;
mod gitea;
mod github;
mod journeys;
mod project;
