//! Kubernetes objects and charts.

pub mod chart;
pub mod filter;
