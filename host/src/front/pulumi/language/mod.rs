//! `runtime: inlay`: a language plugin that stands in front of the real one.
//!
//! Calls are forwarded to the `wrapped` host as HTTP/2 requests, undecoded, so methods and fields that Pulumi adds
//! later pass through too. On `Run`, inlay first loads the project's steps and registers its stack transform
//! (`program`), and afterwards fails a run that did not pass. The calls that start a policy pack it answers itself,
//! since the program may then be in any language.

mod grpc;
mod program;
mod service;
mod wrapped;

pub use self::service::serve;
