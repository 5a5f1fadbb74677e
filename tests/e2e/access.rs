//! Who may do what, tried from both sides of each guard.

mod accounts;
mod approval;
mod commands;
mod instance;
mod limits;
mod logins;
mod matrix;
mod network;
mod revocation;
