//! Renewing the host's table of merge keys.

use anyhow::Result;

use crate::support::cluster::Cluster;
use crate::support::open_api::{MERGE_KEYS_FILE, merge_keys};
use crate::support::tools::root;
use crate::{files, progress, tools};

/// Writes the table from the OpenAPI of a throw-away API server.
pub fn update() -> Result<()> {
    tools::install(&["etcd", "kube-apiserver", "kube-controller-manager", "kubectl"])?;
    progress::step("Starting", "a throw-away Kubernetes API server");
    let table = merge_keys(&Cluster::start()?)?;
    files::write(&root().join(MERGE_KEYS_FILE), table.as_bytes())?;
    progress::step("Updated", MERGE_KEYS_FILE);
    Ok(())
}
