//! What a transform can ask to have in its context. Each is also the key under which it gets that.

/// Where a cloud resource has its tags.
pub const TAGS: &str = "tags";
/// The resources that it sees beside the one that it judges.
pub const RELATED: &str = "related";
/// The resource's provider.
pub const PROVIDER: &str = "provider";
/// The tags of the stack.
pub const STACK_TAGS: &str = "stack-tags";
/// The resource's outputs.
pub const OUTPUTS: &str = "outputs";

/// All that this version can give.
pub const ALL: [&str; 5] = [TAGS, RELATED, PROVIDER, STACK_TAGS, OUTPUTS];
