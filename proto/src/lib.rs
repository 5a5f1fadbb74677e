//! The gRPC protocol between Elomill's coordinator, workers and clients.
