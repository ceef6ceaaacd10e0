//! Write a pack for inlay: a function from a [`Resource`] and your settings to [`Outputs`].
//!
//! ```
//! use inlay_sdk::{JsonSchema, Outputs, Resource, Result, Transform, testing::Case};
//! use serde::Deserialize;
//! use serde_json::json;
//!
//! #[derive(Deserialize, JsonSchema)]
//! struct Settings {
//!     image: String,
//! }
//!
//! fn transform(resource: &Resource, settings: &Settings) -> Result<Outputs> {
//!     let instance = resource.prop::<Option<String>>(r#"metadata.labels["app.kubernetes.io/instance"]"#)?;
//!     let image = instance.map(|it| (it.as_deref() == Some("ingresscontroller")).then(|| settings.image.clone()));
//!     Ok(Outputs::new().set_if_some("spec.template.spec.containers[0].image", image))
//! }
//!
//! inlay_sdk::pack!("ingress", [Transform::new("image", transform).types(["kubernetes:apps/v1:Deployment"])]);
//!
//! // While the labels are unknown, so is the image.
//! let props = json!({
//!     "metadata": {"labels": {"fn::unknown": null}},
//!     "spec": {"template": {"spec": {"containers": [{"image": "nginx"}]}}},
//! });
//! let case = Case::new("kubernetes:apps/v1:Deployment", props).settings(json!({"image": "nginx:patched"}));
//! assert_eq!(case.run(&pack())?.at("$pod.containers[0].image"), json!({"fn::unknown": null}));
//! # Ok::<(), inlay_sdk::Error>(())
//! ```

mod decode;
mod encode;
#[cfg(target_arch = "wasm32")]
mod exports;
mod host;
mod kind;
mod output;
mod outputs;
mod pack;
mod path;
pub mod print;
mod resource;
mod rule;
mod unknown;
mod value;

// The host's own modules, so that `cargo test` applies the same rules as a deployment.
#[cfg(not(target_arch = "wasm32"))]
#[allow(dead_code, unused_imports, reason = "the host uses more of it than the test harness does")]
mod model;
#[cfg(not(target_arch = "wasm32"))]
pub mod testing;

pub use anyhow::{Error, Result, bail};
pub use host::log;
pub use kind::Kind;
pub use output::Output;
pub use outputs::Outputs;
pub use pack::{KUBERNETES_OBJECTS, Need, Pack, Transform, rule};
pub use path::Path;
pub use resource::{Ancestor, CONTAINER_LISTS, Context, ObjectType, Place, Places, Resource, TagShape, Tags};
pub use rule::{Check, NoSettings, Severity};
pub use schemars::JsonSchema;
/// Writes the match of [`Transform::related`].
pub use serde_json::json as matching;
pub use unknown::Unknown;
pub use value::Value;

/// Declares the crate's pack, with its name and its [`Transform`]s in the order in which they run.
///
/// This defines `pub fn pack() -> Pack`, for tests, and the component's exports.
#[macro_export]
macro_rules! pack {
    ($name:expr, [$($transform:expr),+ $(,)?]) => {
        /// This crate's pack.
        pub fn pack() -> $crate::Pack {
            $crate::Pack::new($name, env!("CARGO_PKG_VERSION"), vec![$($transform),+])
        }

        #[cfg(target_arch = "wasm32")]
        #[allow(unsafe_code)]
        #[unsafe(no_mangle)]
        fn __inlay_pack() -> $crate::Pack {
            pack()
        }
    };
}
