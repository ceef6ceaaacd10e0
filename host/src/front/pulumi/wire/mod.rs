//! Pulumi's protobuf messages, and the one layer that turns them into inlay's values and back.

mod fields;
pub mod options;
pub mod properties;
#[cfg(test)]
mod tests;

#[allow(missing_docs, dead_code, clippy::all, clippy::unwrap_used, reason = "generated")]
pub mod proto {
    tonic::include_proto!("pulumirpc");
}

/// The largest message that the engine sends or takes.
pub const MAX_MESSAGE_BYTES: usize = 400 << 20;
