//! Why a call to the coordinator failed.

#[derive(Debug, thiserror::Error)]
pub enum CallError {
    #[error("the coordinator at {url} is not available: {cause}")]
    Unreachable { url: String, cause: String },
    #[error("{0}")]
    Refused(String),
}
