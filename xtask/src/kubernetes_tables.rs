//! Renewing the host's tables of Kubernetes' fields and merge keys.

use anyhow::Result;

use crate::support::cluster::Cluster;
use crate::support::open_api::tables;
use crate::support::tools::root;
use crate::{files, progress, tools};

/// Writes the tables from the OpenAPI of a throw-away API server.
pub fn update() -> Result<()> {
    tools::install(&["etcd", "kube-apiserver", "kube-controller-manager", "kubectl"])?;
    progress::step("Starting", "a throw-away Kubernetes API server");
    for (file, table) in tables(&Cluster::start()?)? {
        files::write(&root().join(file), table.as_bytes())?;
        progress::step("Updated", file);
    }
    Ok(())
}
